"""A file's words in the table of vectors. One that the table lacks is made of the pieces that it has."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.insights.aspects import ASPECTS
from moodbayes.insights.clauses import HAN
from moodbayes.insights.vectors import Kind, Vectors, VectorTable, shipped_table, sums, unit

_ENDING = re.compile(r"(?:'s|es|ed|ing)$")
_DRAWN_OUT = re.compile(r"(.)\1+")
_LONGEST_PIECE = 4


class Found(NamedTuple):
    vectors: Vectors
    kinds: Ints
    is_known: Bools


def look_up(vocabulary: list[str]) -> Found:
    table = shipped_table()
    places = np.array([table.places.get(word, -1) for word in vocabulary], np.int64)
    is_known = places >= 0
    vectors, kinds = table.vectors(places) * is_known[:, None], table.kinds[places].astype(np.int8)
    missing, owners, pieces = np.flatnonzero(~is_known), [], []
    for number, at in enumerate(missing.tolist()):
        found = _pieces(table, word := vocabulary[at])
        owners += [number] * len(found)
        pieces += found
        is_word = len(word) > 2 and not word[0].isdigit()
        kinds[at] = max(map(table.kinds.__getitem__, found), default=Kind.NOUN if is_word else Kind.FILLER)
        is_known[at] = bool(found)
    if pieces:
        totals = sums(table.vectors(np.array(pieces)), np.arange(len(pieces)), np.array(owners), len(missing))
        vectors[missing] = totals / np.sqrt(np.maximum(np.bincount(owners, minlength=len(missing)), 1))[:, None]
    for at, word in enumerate(vocabulary):
        if len(word) == 1 and word.isascii():
            kinds[at] = Kind.FILLER
        elif word in ASPECTS:
            vectors[at] = unit(unit(vectors[at]) + _centre(ASPECTS[word])) * np.linalg.norm(vectors[at])
    return Found(vectors, kinds, is_known)


@cache
def _centre(aspect: str) -> Vectors:
    table = shipped_table()
    places = [table.places[word] for word, its in ASPECTS.items() if its == aspect and word in table.places]
    return unit(unit(table.vectors(np.array(places))).mean(axis=0))


def _pieces(table: VectorTable, word: str) -> list[int]:
    if not HAN.search(word):
        spellings = (
            word.removesuffix("s"),
            _ENDING.sub("", word),
            _DRAWN_OUT.sub(r"\1\1", word),
            _DRAWN_OUT.sub(r"\1", word),
            word.lstrip("0123456789"),
        )
        return [table.places[each] for each in spellings if len(each) > 1 and each in table.places][:1]
    found, start = [], 0
    while start < len(word):
        ends = range(min(start + _LONGEST_PIECE, len(word)), start, -1)
        if end := next((end for end in ends if word[start:end] in table.places), 0):
            found.append(table.places[word[start:end]])
        start = end or start + 1
    return found
