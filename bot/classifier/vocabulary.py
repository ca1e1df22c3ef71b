"""The sum of a few `WordCounts`, with the totals that ranking and the classic recipes need.

A vocabulary is immutable and shares the one below it. Adding a correction to a large one therefore costs the size of
the correction, totals included.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.table import Count, TableSum
from moodbayes.classifier.words import WordCounts, names_in


class Vocabulary:
    """`Vocabulary(number_of_classes)` is empty; `plus` adds to it."""

    def __init__(self, width: int, top: WordCounts | None = None, below: "Vocabulary | None" = None) -> None:
        self.width = width
        self.top = WordCounts.empty(width) if top is None else top
        self.below = below
        self.parts: tuple[WordCounts, ...] = (*below.parts, self.top) if below else ()

    def plus(self, *parts: WordCounts) -> "Vocabulary":
        vocabulary = self
        for part in parts:
            vocabulary = Vocabulary(self.width, part, vocabulary)
        return vocabulary

    def with_parts(self, parts: Sequence[WordCounts]) -> "Vocabulary":
        """The sum of `parts`, reusing what has been worked out for the leading parts that it shares with this."""
        kept = self
        while kept.below and not _starts_with(parts, kept.parts):
            kept = kept.below
        return kept.plus(*parts[len(kept.parts) :])

    @cached_property
    def occurrences(self) -> TableSum:
        return TableSum([part.occurrences for part in self.parts], self.width)

    @cached_property
    def texts(self) -> TableSum:
        return TableSum([part.texts for part in self.parts], self.width)

    @cached_property
    def totals(self) -> Ints:
        """All occurrences in each class."""
        own: Ints = self.top.occurrences.counts.sum(axis=0, dtype=np.int64)
        return own + self.below.totals if self.below else own

    @cached_property
    def size(self) -> int:
        """How many words have a count."""
        before, after = self._without_and_with_top()
        return int(after.any(axis=1).sum() - before.any(axis=1).sum()) + (self.below.size if self.below else 0)

    def names(self, sorted_ids: Ints) -> list[str]:
        names: list[str] = names_in(self.parts, sorted_ids).tolist()
        return names

    def histogram(self) -> tuple[Ints, Ints]:
        """Rows of counts, and how many words have each. A row may recur, and be taken back by a negative number.

        Most words are rare, so this is far shorter than the vocabulary and ranks a word far faster.
        """
        # Laid out by column, which makes arithmetic on so narrow an array several times faster.
        columns = np.concatenate(self._histogram_parts, axis=1)
        return columns[:-1].T, columns[-1]

    @cached_property
    def _histogram_parts(self) -> tuple[Ints, ...]:
        rows = np.concatenate(self._without_and_with_top(), dtype=np.int64)
        order = np.lexsort(rows.T)
        rows, signs = rows[order], np.where(order < len(self.top), -1, 1)
        # Comparing with a row of zeros, which would sort first, leaves out the words that have no counts.
        starts = np.flatnonzero(np.diff(rows, axis=0, prepend=0).any(axis=1))
        numbers = np.add.reduceat(signs, starts)
        own = np.ascontiguousarray(np.vstack((rows[starts].T, numbers))[:, numbers != 0])
        return (*self.below._histogram_parts, own) if self.below else (own,)

    def _without_and_with_top(self) -> tuple[NDArray[Count], NDArray[Count]]:
        top = self.top.occurrences
        before = self.below.occurrences.lookup(top.ids) if self.below else np.zeros_like(top.counts)
        return before, before + top.counts


def _starts_with(parts: Sequence[WordCounts], prefix: Sequence[WordCounts]) -> bool:
    return len(prefix) <= len(parts) and all(a is b for a, b in zip(prefix, parts, strict=False))
