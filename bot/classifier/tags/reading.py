"""A text's features and its vector. Both are whole numbers, so that they add and subtract exactly on any machine."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.features import HASH_BITS, ROW_BITS, Features, name_ids
from moodbayes.classifier.tuned.characters import APOSTROPHE, EDGE_CHARACTER, MODIFIER, fold, spell
from moodbayes.classifier.tuned.words import words
from moodbayes.classifier.word_vectors import DIMENSIONS, Kind, shipped_table, sums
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
    vector: Ints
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


@lru_cache(20_000)
def word(spelling: str) -> Word:
    table, parts = shipped_table(), [spelling[:_STEM_LENGTH]] if spelling.isascii() else spelling[: 2 * _STEM_LENGTH]
    pieces = np.array([table.places[spelling]] if spelling in table.places else table.pieces(spelling), np.int64)
    weights = np.where(table.kinds[pieces] == Kind.SENTIMENT, _SENTIMENT_WEIGHT, 1) * table.lengths[pieces]
    vector = np.rint(_STEPS_OF_LENGTH * weights).astype(np.int32) @ table.steps(pieces)
    is_telling = len(spelling) > 1 and (not len(pieces) or table.kinds[pieces].max() >= Kind.QUALITY)
    return Word(name_ids([spelling, *(f"{part}-" for part in parts)]).tolist(), vector, bool(is_telling))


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
    owners, distinct = np.divmod(np.unique(rows * len(known) + tokens), max(len(known), 1))
    totals = sums(np.array([each.vector for each in known], np.int64).reshape(-1, DIMENSIONS), distinct, owners, size)
    lengths = np.sqrt(np.maximum((totals * totals).sum(axis=1, keepdims=True), 1))
    scaled: Ints = np.rint(VECTOR_LENGTH * totals / lengths).astype(np.int64)
    return scaled
