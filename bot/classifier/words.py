"""Plain counts of readable words: what chi-square ranks, and what the classic recipes score with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.table import Table

MAX_WORD_LENGTH = 300
"""Longer runs of letters are cut, so that a pair of words still fits a database's index."""

Names = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class WordCounts:
    """For each word and class, how often the word occurred, and in how many texts.

    >>> slow = WordCounts.of(["slow"], np.array([[3, 0]]), np.array([[2, 0]]))
    >>> list(WordCounts.merge([slow, slow]).cells())
    [('slow', 0, 6, 4)]
    """

    table: Table
    """The columns of `occurrences`, then those of `texts`."""
    names: Names
    """The spelling of each of `table.ids`."""

    @classmethod
    def of(cls, names: Sequence[str], occurrences: NDArray[np.integer], texts: NDArray[np.integer]) -> Self:
        """A row for each name. Rows of the same name add up."""
        ids = word_ids(names)
        table = Table.summing(ids, np.hstack((occurrences, texts)))
        return cls(table, _names_of(table.ids, [(ids, np.array(names, object))]))

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls(Table.empty(2 * width), np.empty(0, object))

    @staticmethod
    def merge(parts: Sequence["WordCounts"]) -> "WordCounts":
        """The sum of one part or more."""
        if len(filled := [part for part in parts if len(part)]) < 2:
            return (filled or parts)[0]
        table = Table.merge([part.table for part in parts])
        return WordCounts(table, names_in(parts, table.ids))

    @cached_property
    def occurrences(self) -> Table:
        return Table(self.table.ids, np.hsplit(self.table.counts, 2)[0].copy())

    @cached_property
    def texts(self) -> Table:
        return Table(self.table.ids, np.hsplit(self.table.counts, 2)[1].copy())

    def cells(self) -> Iterator[tuple[str, int, int, int]]:
        """Word, class number, occurrences and texts, wherever one of the last two is not zero."""
        occurrences, texts = np.hsplit(self.table.counts, 2)
        cells = rows, classes = (occurrences | texts).nonzero()
        columns = self.names[rows], classes, occurrences[cells], texts[cells]
        return zip(*(column.tolist() for column in columns), strict=True)

    def __neg__(self) -> "WordCounts":
        return WordCounts(-self.table, self.names)

    def __len__(self) -> int:
        return len(self.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordCounts) and self.table == other.table and np.array_equal(self.names, other.names)


def names_in(parts: Sequence[WordCounts], sorted_ids: Ints) -> Names:
    return _names_of(sorted_ids, [(part.table.ids, part.names) for part in parts])


def _names_of(sorted_ids: Ints, spellings: Sequence[tuple[Ints, Names]]) -> Names:
    found = np.empty(len(sorted_ids), object)
    for ids, names in spellings if len(sorted_ids) else ():
        places = sorted_ids.searchsorted(ids)
        wanted = sorted_ids.take(places, mode="clip") == ids
        found[places[wanted]] = names[wanted]
    return found
