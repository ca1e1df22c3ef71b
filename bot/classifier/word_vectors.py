"""The shipped table of word vectors, which `moodbayes.starter.build_vectors` writes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.tuned.characters import HAN_RANGES

VECTORS_FILE = Path(__file__).with_name("word_vectors.npz")
DIMENSIONS = 128

Vectors = NDArray[np.float32]
Number = TypeVar("Number", bound=np.number[Any])

_ENDING = re.compile(r"(?:'s|es|ed|ing)$")
_DRAWN_OUT = re.compile(r"(.)\1+")
_LONGEST_PIECE = 4
_HAN = re.compile(f"[{HAN_RANGES}]")
_BLOCK = 2048
_LEVELS, _STEPS_PER_DEVIATION = 16, 3


class Kind(IntEnum):
    """What a word can do in a theme. From `QUALITY` on, it can say what a message is about."""

    FILLER = 0
    SENTIMENT = 1
    GENERIC = 2
    """Such as "today" and "problem"."""
    QUALITY = 3
    """Such as "slow" and "tasty", which point to a subject without naming it."""
    OTHER = 4
    NOUN = 5


@dataclass(frozen=True)
class VectorTable:
    places: dict[str, int]
    directions: NDArray[np.uint8]
    """Four bits a dimension."""
    lengths: NDArray[np.float16]
    kinds: NDArray[np.uint8]

    @classmethod
    def of(cls, words: Sequence[str], vectors: Vectors, kinds: NDArray[np.uint8]) -> "VectorTable":
        steps = unit(vectors) * DIMENSIONS**0.5 * _STEPS_PER_DEVIATION + _LEVELS / 2
        levels = steps.clip(0, _LEVELS - 1).astype(np.uint8)
        packed = levels[:, : DIMENSIONS // 2] * _LEVELS + levels[:, DIMENSIONS // 2 :]
        return cls(_places(words), packed, np.linalg.norm(vectors, axis=1).astype(np.float16), kinds)

    def steps(self, places: NDArray[np.integer]) -> NDArray[np.int8]:
        """The directions, in odd whole numbers."""
        levels = np.hstack(np.divmod(self.directions[places], _LEVELS)).astype(np.int8)
        steps: NDArray[np.int8] = 2 * levels - np.int8(_LEVELS - 1)
        return steps

    def vectors(self, places: NDArray[np.integer]) -> Vectors:
        found = self.steps(places).astype(np.float32)
        unit(found, out=found)
        found *= self.lengths[places, None]
        return found

    def pieces(self, word: str) -> list[int]:
        """The places of what a word that the table lacks is made of."""
        if not _HAN.search(word):
            spellings = (
                word.removesuffix("s"),
                _ENDING.sub("", word),
                _DRAWN_OUT.sub(r"\1\1", word),
                _DRAWN_OUT.sub(r"\1", word),
                word.lstrip("0123456789"),
            )
            return [self.places[each] for each in spellings if len(each) > 1 and each in self.places][:1]
        found, start = [], 0
        while start < len(word):
            ends = range(min(start + _LONGEST_PIECE, len(word)), start, -1)
            if end := next((end for end in ends if word[start:end] in self.places), 0):
                found.append(self.places[word[start:end]])
            start = end or start + 1
        return found

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.places).encode(), np.uint8)
        np.savez(path, words=words, directions=self.directions, lengths=self.lengths, kinds=self.kinds)


@cache
def shipped_table() -> VectorTable:
    with np.load(VECTORS_FILE) as saved:
        words = saved["words"].tobytes().decode().split("\n")
        return VectorTable(_places(words), saved["directions"], saved["lengths"], saved["kinds"])


def unit(vectors: Vectors, out: Vectors | None = None) -> Vectors:
    """Of length 1, or still 0."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Vectors = np.divide(vectors, np.maximum(lengths, 1e-9)[..., None], out=out)
    return scaled


def sums(vectors: NDArray[Number], words: Ints, groups: Ints, number_of_groups: int) -> NDArray[Number]:
    """The sum of the `words`' vectors for each group. `groups` is sorted."""
    total = np.zeros((number_of_groups, vectors.shape[1]), vectors.dtype)
    sizes = np.bincount(groups, minlength=number_of_groups)
    starts, longest_first = sizes.cumsum() - sizes, (-sizes).argsort(kind="stable")
    for at in range(0, np.count_nonzero(sizes), _BLOCK):
        block = longest_first[at : at + _BLOCK]
        block_starts, block_total = starts[block], total[block]
        for place, number in enumerate((-sizes[block]).searchsorted(-np.arange(sizes[block[0]])).tolist()):
            block_total[:number] += vectors.take(words[block_starts[:number] + place], axis=0)
        total[block] = block_total
    return total


def _places(words: Sequence[str]) -> dict[str, int]:
    return dict(zip(words, range(len(words)), strict=True))
