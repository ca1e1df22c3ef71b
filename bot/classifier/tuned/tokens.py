"""Cuts folded text into tokens and hashes them, with no Python loop over either."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.tuned.characters import DIGIT, EDGE, kinds_of

Hashes = NDArray[np.uint64]

LONGEST_GRAM = 3
STEM_LETTERS = 4

_BASE = 0x9E3779B97F4A7C15
# Arrays, because numpy takes longer to convert a Python number than to work on a short text.
_EDGE, _DIGIT = np.array(EDGE), np.array(DIGIT)
_ONE, _STEM_LETTERS = np.array(1), np.array(STEM_LETTERS)
_TWO_TRUE, _NO_HASH = np.ones(2, np.bool), np.zeros(1, np.uint64)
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
    places = _counted_places(codes, kinds)
    bounds = _starts_token(kinds)[places].nonzero()[0]
    hashes, stems = _hashes_and_stems(codes[places], bounds[:-1], bounds[1:])
    token_places = places[bounds[:-1]]
    token_kinds = kinds[token_places]
    edges = (token_kinds == _EDGE).nonzero()[0]
    return Tokens(_grams(hashes), stems, token_kinds, _rows(edges, len(hashes)), token_places, edges)


def _counted_places(codes: Ints, kinds: Ints) -> Ints:
    """Where the characters are that count: no blanks, and no third of the same in a row."""
    changes = codes[1:] != codes[:-1]
    is_fresh = np.concatenate((_TWO_TRUE, changes[1:] | changes[:-1]))
    places: Ints = np.logical_and(kinds, is_fresh).nonzero()[0]
    return places


def _starts_token(kinds: Ints) -> Bools:
    """Letters and digits run together, and any other character is a token by itself."""
    stands_alone = kinds < _DIGIT
    return np.concatenate((stands_alone[:1], stands_alone[1:] | stands_alone[:-1]))


def _hashes_and_stems(codes: Ints, starts: Ints, ends: Ints) -> tuple[Hashes, Hashes]:
    """A polynomial hash: the difference of two running sums, shifted back to the token's start, covers any span."""
    powers, inverses = _powers(len(codes).bit_length())
    sums = np.concatenate((_NO_HASH, np.add.accumulate(codes.view(np.uint64) * powers[: len(codes)])))
    before, shifts = sums[starts], inverses[starts]
    return (sums[ends] - before) * shifts, (sums[np.minimum(ends, starts + _STEM_LETTERS)] - before) * shifts


def pair_hashes(hashes: Hashes) -> Hashes:
    """One for each token but the first, with the token before it."""
    return hashes[:-1] * _CHAIN + hashes[1:]


def _grams(hashes: Hashes) -> Hashes:
    pairs = pair_hashes(hashes)
    grams = np.zeros((LONGEST_GRAM, len(hashes)), np.uint64)
    grams[0], grams[1, 1:], grams[2, 2:] = hashes, pairs, pairs[:-1] * _CHAIN + hashes[2:]
    return grams


def _rows(edges: Ints, number_of_tokens: int) -> Ints:
    starts_text = np.zeros(number_of_tokens, np.int64)
    starts_text[edges[1:-1] + _ONE] = 1
    return np.add.accumulate(starts_text)


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    powers = np.full(1 << bits, _BASE, np.uint64).cumprod()
    inverses = np.full(1 << bits, pow(_BASE, -1, 1 << 64), np.uint64).cumprod()
    return powers, inverses * np.uint64(_BASE)
