"""A program's columns as lists: from pandas, polars, numpy or any iterable, none of which need be installed."""

from collections.abc import Iterable, Mapping
from typing import Any

from moodbayes.errors import MoodbayesError

Table = dict[str, list[Any]]
"""Columns by name, as `pandas.DataFrame` and `polars.DataFrame` take them."""


class InputError(MoodbayesError, ValueError):
    """Also a ValueError, which is what scikit-learn's tools expect."""


def column(given: object, what: str) -> list[Any]:
    """With None for each missing value."""
    return [None if _is_missing(value) else value for value in _listed(given, what)]


def text(given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"Expected one text, as a string, but got {_described(given)}.")
    return given


def texts(given: object) -> list[str]:
    values = _listed(given, "texts")
    if not set(map(type, values)) <= {str}:
        for at, value in enumerate(values):
            if not isinstance(value, str):
                advice = " Drop or fill the missing ones first." if _is_missing(value) else ""
                raise InputError(f"The text at position {at} is {_described(value)}, not a string.{advice}")
    return values


def pairs(given: Any) -> tuple[list[str], list[str]]:
    """The texts and the labels, from pairs or from a table of those two columns."""
    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[1] == 2:
        given = given.to_numpy().tolist() if hasattr(given, "to_numpy") else given.tolist()
    elif len(shape) > 1:
        raise InputError(f"Expected a table of two columns, text and label, but got {_described(given)}.")
    rows = [_pair(at, row) for at, row in enumerate(_listed(given, "pairs of text and label"))]
    return texts([row[0] for row in rows]), list(map(str, labels([row[1] for row in rows])))


def labels(given: object) -> list[Any]:
    values = column(given, "labels")
    if None in values:
        raise InputError(f"The label at position {values.index(None)} is missing.")
    return values


def _pair(at: int, row: object) -> tuple[object, ...]:
    cells = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes | Mapping) else ()
    if len(cells) != 2:
        raise InputError(f"The example at position {at} is {_described(row)}, not a pair of text and label.")
    return cells


def _listed(given: Any, what: str) -> list[Any]:
    dimensions = len(getattr(given, "shape", (0,)))
    if isinstance(given, str | bytes | Mapping) or dimensions != 1 or not isinstance(given, Iterable):
        advice = ' Pass one column, as in df["text"].' if dimensions > 1 else ""
        raise InputError(f"Expected a list or column of {what}, but got {_described(given)}.{advice}")
    return list(given.tolist() if hasattr(given, "tolist") else given)


def _is_missing(value: object) -> bool:
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value)
    )


def _described(value: object) -> str:
    """Never the value itself, which may be someone's message."""
    if _is_missing(value):
        return f"a missing value ({value})"
    if isinstance(value, str):
        return "a lone string"
    shape = getattr(value, "shape", None)
    return f"a {type(value).__name__} of shape {shape}" if shape else f"a value of type {type(value).__name__}"
