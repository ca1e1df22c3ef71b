"""Labels as files spell them: words, stars, and numbers whose meaning depends on the whole column."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from moodbayes.errors import Phrase
from moodbayes.files.errors import Choice, ContentError, quoted

if TYPE_CHECKING:
    from moodbayes.classifier.labels import Label

_MEANINGS: dict[str, dict[int, Label]] = {
    "binary": {0: "negative", 1: "positive"},
    "signed": {-1: "negative", 0: "neutral", 1: "positive"},
    "stars": {1: "negative", 2: "negative", 3: "neutral", 4: "positive", 5: "positive"},
    "0-2": {0: "negative", 1: "neutral", 2: "positive"},
    "1-2": {1: "negative", 2: "positive"},
    "1-3": {1: "negative", 2: "neutral", 3: "positive"},
    "0-4": {0: "negative", 1: "negative", 2: "neutral", 3: "positive", 4: "positive"},
}
SCHEMES: tuple[str, ...] = tuple(_MEANINGS)

_SPELT_OUT = str.maketrans("−–一二两三四五⭐", "--122345★", "\ufe0f '")
_NUMBER = r"([-+]?[0-9]{1,3})(?:[.,]0{1,2}|\.0+)?(?:e\+00)?"
_STARS = r"([1-5])(?:[.,]0)?(?:(?:/5|outof5)(?:stars)?|-?stars?|[颗顆]?星|★)"


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold().translate(_SPELT_OUT)


def number_in(cell: str) -> int | None:
    match = re.fullmatch(_NUMBER, _plain(cell))
    return int(match[1]) if match else None


def evident_label(cell: str) -> Label | None:
    """A label that means the same in any file: a word, or a count of stars."""
    from moodbayes.classifier.sentiment import parse_sentiment  # Brings in NumPy.

    plain = _plain(cell)
    if match := re.fullmatch(_STARS, plain):
        return _MEANINGS["stars"][int(match[1])]
    if len(plain) <= 5 and re.fullmatch("★+☆*", plain):
        return _MEANINGS["stars"][plain.count("★")]
    return parse_sentiment(cell)


def is_label_or_number(cell: str) -> bool:
    return len(cell) < 30 and (is_number(cell) or evident_label(cell) is not None)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9]+(?:[.,][0-9]+)?(?:e[-+]?[0-9]+)?", _plain(cell[:100])))


def interpret(counts: Mapping[str, int], scheme: str | None) -> tuple[dict[str, Label], list[Phrase]]:
    """The meaning of each spelling in a column, given how often it occurs, and notes. Bad ones are left out."""
    if scheme is not None and scheme not in SCHEMES:
        raise ContentError(
            "--scheme {name} is unknown; use one of {schemes}", name=quoted(scheme), schemes=", ".join(SCHEMES)
        )
    meanings = {cell: label for cell in counts if (label := evident_label(cell))}
    numbers = {cell: number for cell in counts if (number := number_in(cell)) is not None}
    if not numbers or (meanings and scheme is None):  # A number among words is more likely a slip than a scheme.
        return meanings, []
    rows: Counter[int] = Counter()
    for cell, number in numbers.items():
        rows[number] += counts[cell]
    scheme = scheme or _evident_scheme(rows)
    meanings |= {cell: _MEANINGS[scheme][number] for cell, number in numbers.items() if number in _MEANINGS[scheme]}
    return meanings, [Phrase("Labels follow the scheme {scheme}.", scheme=_described(scheme))]


def _evident_scheme(rows: Counter[int]) -> str:
    found = set(rows)
    if found == {0, 1}:
        return "binary"
    if -1 in found and found <= {-1, 0, 1}:
        return "signed"
    if found & {4, 5} and found <= {1, 2, 3, 4, 5}:
        return "stars"
    if found - {2} == {0, 4}:
        return "0-4"
    if fitting := fitting_schemes(found):
        raise ContentError(
            "the labels {found} could mean different things; choose with --scheme: {schemes}",
            found=", ".join(map(str, sorted(found))),
            schemes=" / ".join(map(_described, fitting)),
        ).settled_by(Choice("scheme", scheme) for scheme in fitting)
    # No scheme holds them all, so the reading fails; the nearest one points at the odd rows.
    return max(SCHEMES, key=lambda scheme: sum(rows[number] for number in _MEANINGS[scheme]))


def fitting_schemes(numbers: set[int]) -> list[str]:
    return [scheme for scheme in SCHEMES if numbers <= _MEANINGS[scheme].keys()]


def numbers_by_label(scheme: str) -> dict[Label, str]:
    """
    >>> numbers_by_label("stars")
    {'negative': '1/2', 'neutral': '3', 'positive': '4/5'}
    """
    numbers: dict[Label, list[str]] = {}
    for number, label in _MEANINGS[scheme].items():
        numbers.setdefault(label, []).append(str(number))
    return {label: "/".join(group) for label, group in numbers.items()}


def _described(scheme: str) -> str:
    return f"{scheme} ({', '.join(f'{numbers} {label}' for label, numbers in numbers_by_label(scheme).items())})"
