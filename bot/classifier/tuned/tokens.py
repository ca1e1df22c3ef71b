"""Cuts folded text into tokens and hashes them, with no Python loop over either."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.labels import Ints
from moodbayes.classifier.tuned.characters import DIGIT, EDGE, kinds_of

Hashes = NDArray[np.uint64]

LONGEST_GRAM = 3
STEM_LETTERS = 4

_BASE = 0x9E3779B97F4A7C15
# Arrays, because numpy takes longer to convert a Python number than to work on a short text.
_EDGE, _DIGIT = np.array(EDGE), np.array(DIGIT)
_STEM_LETTERS = np.array(STEM_LETTERS)
_CHAIN = np.array(0xD6E8FEB86659FD93, np.uint64)


class Tokens(NamedTuple):
    """Words, Han characters, emoji and marks. Each text starts with an edge token, and one more ends the batch."""

    grams: Hashes
    """`grams[n, i]` is the hash of the n + 1 tokens that end with token i."""
    stems: Hashes
    """The hash of each token's first few letters."""
    kinds: Ints
    rows: Ints
    """The text that each token belongs to. An edge belongs to the text before it."""
    places: Ints
    """Where each token starts in the folded text."""
    edges: Ints


def tokenize(codes: Ints) -> Tokens:
    """A character repeated more than twice counts twice.

    >>> from moodbayes.classifier.tuned.characters import fold
    >>> tokens = tokenize(fold(["Goooood, good 好吃"]))
    >>> tokens.places.tolist(), bool(tokens.grams[0, 1] == tokens.grams[0, 3])
    ([0, 2, 9, 11, 16, 17, 18], True)
    """
    kinds = kinds_of(codes)
    changes = codes[1:] != codes[:-1]
    kept = kinds.astype(np.bool)
    np.logical_and(kept[2:], changes[1:] | changes[:-1], kept[2:])
    alone = kinds < _DIGIT
    begins = alone.copy()
    np.logical_or(alone[1:], alone[:-1], begins[1:])
    places = kept.nonzero()[0]
    bounds = begins[places].nonzero()[0]
    starts, ends = bounds[:-1], bounds[1:]

    # A polynomial hash: the difference of two running sums, shifted back to the token's start, covers any span.
    powers, inverses = _powers(len(places).bit_length())
    sums = np.zeros(len(places) + 1, np.uint64)
    np.add.accumulate(codes[places].view(np.uint64) * powers[: len(places)], out=sums[1:])
    before, shifts = sums[starts], inverses[starts]
    stems = (sums[np.minimum(ends, starts + _STEM_LETTERS)] - before) * shifts

    grams = np.zeros((LONGEST_GRAM, len(starts)), np.uint64)
    hashes = np.multiply(sums[ends] - before, shifts, grams[0])
    pairs = np.add(hashes[:-1] * _CHAIN, hashes[1:], grams[1, 1:])
    np.add(pairs[:-1] * _CHAIN, hashes[2:], grams[2, 2:])

    places = places[starts]
    kinds = kinds[places]
    edges = (kinds == _EDGE).nonzero()[0]
    rows = np.zeros(len(starts), np.int64)
    rows[1:][edges[1:-1]] = 1
    return Tokens(grams, stems, kinds, np.add.accumulate(rows), places, edges)


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    powers = np.full(1 << bits, _BASE, np.uint64).cumprod()
    inverses = np.full(1 << bits, pow(_BASE, -1, 1 << 64), np.uint64).cumprod()
    return powers, inverses * np.uint64(_BASE)
