"""The worked examples in docstrings."""

import doctest
import pkgutil
from importlib import import_module

from moodbayes import classifier


def test_the_classifiers_examples_hold():
    modules = pkgutil.walk_packages(classifier.__path__, "moodbayes.classifier.")
    failed, tried = map(sum, zip(*(doctest.testmod(import_module(module.name)) for module in modules), strict=True))
    assert (failed, tried > 0) == (0, True)
