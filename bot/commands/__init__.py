"""A module for each feature: what it declares, its handlers and its wording. Any module here is found by itself."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from moodbayes.chat.declarations import Declaration


@cache
def declarations() -> tuple[Declaration, ...]:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return tuple(
        {value: None for module in modules for value in vars(module).values() if isinstance(value, Declaration)}
    )
