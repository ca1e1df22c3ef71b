"""The worked examples in docstrings."""

import doctest
import pkgutil
from importlib import import_module

import pytest


@pytest.mark.parametrize("package", ["chat", "classifier", "storage", "store"])
def test_the_examples_hold(package):
    modules = pkgutil.walk_packages(import_module(f"moodbayes.{package}").__path__, f"moodbayes.{package}.")
    failed, tried = map(sum, zip(*(doctest.testmod(import_module(module.name)) for module in modules), strict=True))
    assert (failed, tried > 0) == (0, True)
