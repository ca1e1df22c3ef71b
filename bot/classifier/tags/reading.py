"""A text's features and its vector. Both are whole numbers, so that they add and subtract exactly on any machine."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Ints, is_first
from moodbayes.classifier.features import HASH_BITS, ROW_BITS, Features, name_ids
from moodbayes.classifier.tuned.characters import APOSTROPHE, EDGE_CHARACTER, MODIFIER, fold, spell
from moodbayes.classifier.tuned.words import words
from moodbayes.classifier.word_vectors import DIMENSIONS, Kind, shipped_table
from moodbayes.classifier.words import MAX_WORD_LENGTH

VECTOR_LENGTH = 1000
_STEM_LENGTH = 4
_STEPS_OF_LENGTH, _SENTIMENT_WEIGHT = 32, 0.3
_PAIR_FACTOR = 1_000_003


class Read(NamedTuple):
    features: Features
    vectors: Ints
    """A row for each text, `VECTOR_LENGTH` long, or 0 if none of its words is known."""


class Word(NamedTuple):
    ids: list[int]
    """Its own, and that of its stem or of each of its characters."""
    pieces: list[int]
    """Its places in the table of vectors."""
    weights: list[int]
    is_telling: bool


def split(texts: Sequence[str]) -> list[list[str]]:
    """
    >>> split(["Can't LOG in", "快递太慢"])
    [["can't", 'log', 'in'], ['快递', '太慢']]
    """
    folded = spell(fold(texts)).replace(MODIFIER, "").split(EDGE_CHARACTER)[1:-2]
    return [" ".join(words(text)).replace(APOSTROPHE, "'").split() for text in folded]


def read(texts: Sequence[str]) -> Read:
    """One batch."""
    each_text = split(texts)
    places = {spelling: at for at, spelling in enumerate(dict.fromkeys(chain.from_iterable(each_text)))}
    known = [word(spelling[:MAX_WORD_LENGTH]) for spelling in places]
    tokens = np.fromiter(map(places.__getitem__, chain.from_iterable(each_text)), np.int64)
    rows = np.arange(len(texts)).repeat(list(map(len, each_text)))
    return Read(_features(known, tokens, rows, len(texts)), _vectors(known, tokens, rows, len(texts)))


@lru_cache(30_000)
def word(spelling: str) -> Word:
    table, parts = shipped_table(), [spelling[:_STEM_LENGTH]] if spelling.isascii() else spelling[: 2 * _STEM_LENGTH]
    pieces = [table.places[spelling]] if spelling in table.places else table.pieces(spelling)
    kinds = [table.kinds.item(at) for at in pieces]
    weights = [
        round(_STEPS_OF_LENGTH * table.lengths.item(at) * (_SENTIMENT_WEIGHT if kind == Kind.SENTIMENT else 1))
        for at, kind in zip(pieces, kinds, strict=True)
    ]
    is_telling = len(spelling) > 1 and max(kinds, default=Kind.NOUN) >= Kind.QUALITY
    return Word(
        name_ids([spelling, *(f"{part}-" for part in parts)]).tolist(), pieces or [0], weights or [0], is_telling
    )


def _features(known: Sequence[Word], tokens: Ints, rows: Ints, size: int) -> Features:
    ids = np.fromiter(chain.from_iterable(each.ids for each in known), np.int64)
    sizes = np.array([len(each.ids) for each in known], np.int64)
    firsts, numbers = (sizes.cumsum() - sizes)[tokens], sizes[tokens]
    singles = ids[np.arange(numbers.sum()) + (firsts - numbers.cumsum() + numbers).repeat(numbers)]
    follows = rows[1:] == rows[:-1]
    pairs = (ids[firsts[:-1]] * _PAIR_FACTOR + ids[firsts[1:]])[follows] & ((1 << HASH_BITS) - 1)
    return Features.from_keys(
        np.append(singles << ROW_BITS | rows.repeat(numbers), pairs << ROW_BITS | rows[1:][follows]), size
    )


def _vectors(known: Sequence[Word], tokens: Ints, rows: Ints, size: int) -> Ints:
    pairs, totals = np.sort(rows * len(known) + tokens), np.zeros((size, DIMENSIONS), np.int64)
    owners, distinct = np.divmod(pairs[is_first(pairs)], max(len(known), 1))
    if len(starts := is_first(owners).nonzero()[0]):
        totals[owners[starts]] = np.add.reduceat(_word_vectors(known)[distinct], starts, dtype=np.int32)
    lengths = np.sqrt(np.maximum((totals * totals).sum(axis=1, keepdims=True), 1))
    scaled: Ints = np.rint(VECTOR_LENGTH * totals / lengths).astype(np.int64)
    return scaled


def _word_vectors(known: Sequence[Word]) -> Ints:
    pieces = np.fromiter(chain.from_iterable(each.pieces for each in known), np.int64)
    weights = np.fromiter(chain.from_iterable(each.weights for each in known), np.int32)
    starts = list(accumulate((len(each.pieces) for each in known[:-1]), initial=0))
    vectors: Ints = np.add.reduceat(shipped_table().steps(pieces) * weights[:, None], starts, dtype=np.int32)
    return vectors
