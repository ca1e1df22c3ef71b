"""A file's words in the table of vectors. One that the table lacks is made of the pieces that it has."""

from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.word_vectors import Kind, Vectors, shipped_table, sums, unit
from moodbayes.insights.aspects import ASPECTS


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
        found = table.pieces(word := vocabulary[at])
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
