"""An immutable map from integer ids to one count per class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.labels import LABELS, Ints

Count = np.int32


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """Sorted distinct `ids` and their `counts`, which are negative where the table takes something back.

    >>> first = Table.summing(np.array([7, 3, 7]), np.array([[1, 0, 0], [0, 0, 2], [1, 0, 0]]))
    >>> first.lookup(np.array([3, 5, 7])).tolist()
    [[0, 0, 2], [0, 0, 0], [2, 0, 0]]
    >>> len(Table.merge([first, -first]))
    0
    """

    ids: Ints
    counts: NDArray[Count]

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty((0, len(LABELS)), Count))

    @classmethod
    def summing(cls, ids: Ints, counts: NDArray[np.integer]) -> Self:
        """Add up the rows of each id. Ids that come to zero leave no trace."""
        if not len(ids):
            return cls.empty()
        order = ids.argsort(kind="stable")
        ids = ids[order]
        starts = np.flatnonzero(np.concatenate(([True], ids[1:] != ids[:-1])))
        sums = np.add.reduceat(counts.take(order, axis=0), starts, dtype=Count)
        kept = sums.any(axis=1)
        return cls(ids[starts[kept]], sums[kept])

    @classmethod
    def merge(cls, tables: Sequence["Table"]) -> Self:
        if not tables:
            return cls.empty()
        return cls.summing(np.concatenate([t.ids for t in tables]), np.concatenate([t.counts for t in tables]))

    def lookup(self, ids: Ints) -> NDArray[Count]:
        """The counts of `ids`, zero for strangers. Fastest when `ids` are sorted."""
        if not len(self.ids):
            return np.zeros((len(ids), len(LABELS)), Count)
        places = self.ids.searchsorted(ids)
        counts = self.counts.take(places, axis=0, mode="clip")
        counts[self.ids.take(places, mode="clip") != ids] = 0
        return counts

    def __neg__(self) -> "Table":
        return Table(self.ids, -self.counts)

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and np.array_equal(self.ids, other.ids)
            and np.array_equal(self.counts, other.counts)
        )
