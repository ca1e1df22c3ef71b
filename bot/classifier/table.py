"""An immutable map from integer ids to one count per class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.labels import LABELS, Ints

Count = np.int32

_INDEXED_SIZES = range(50_000, 1 << 22)
# Seen as one item, a row is cleared several times faster.
_ROW = np.dtype((np.void, len(LABELS) * Count().itemsize))
_ZERO = np.array(0)
_NO_COUNTS = np.zeros(1, _ROW)


def is_first(values: Ints) -> NDArray[np.bool]:
    """Which of the sorted values differ from the one before."""
    first = np.empty(len(values), np.bool)
    first[:1] = True
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


@dataclass(frozen=True, eq=False)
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
        ends = np.append(is_first(ids)[1:].nonzero()[0], len(ids) - 1)
        # A running sum may wrap around, but its differences are still exact.
        running = counts.take(order, axis=0).astype(Count, copy=False)
        running = np.add.accumulate(running, dtype=Count, out=running).take(ends, axis=0)
        running[1:] -= running[:-1].copy()
        return cls.of_sorted(ids.take(ends), running)

    @classmethod
    def of_sorted(cls, ids: Ints, counts: NDArray[Count]) -> Self:
        """The table of ids that are already sorted and distinct."""
        kept = reduce(np.bitwise_or, counts.T).astype(np.bool).nonzero()[0]
        return cls(ids.take(kept), counts.take(kept, axis=0))

    @classmethod
    def merge(cls, tables: Sequence["Table"]) -> "Table":
        if len(tables) < 2:
            return tables[0] if tables else cls.empty()
        return cls.summing(np.concatenate([t.ids for t in tables]), np.concatenate([t.counts for t in tables]))

    def lookup(self, ids: Ints) -> NDArray[Count]:
        """The counts of `ids`, zero for strangers. Fastest when `ids` are sorted."""
        if not len(self.ids):
            return np.zeros((len(ids), len(LABELS)), Count)
        places = self._places(ids) if len(self.ids) in _INDEXED_SIZES else self.ids.searchsorted(ids)
        counts = self.counts.take(places, axis=0, mode="clip")
        counts.view(_ROW).put((self.ids.take(places, mode="clip") != ids).nonzero()[0], _NO_COUNTS)
        return counts

    def _places(self, ids: Ints) -> Ints:
        """Where `ids` are, if anywhere. Searching a large table misses the cache at each step, so most ids skip it."""
        slots, mask = self._index
        places: Ints = slots[ids & mask].astype(np.int64)
        crowded = (places < _ZERO).nonzero()[0]
        places[crowded] = self.ids.searchsorted(ids[crowded])
        return places

    @cached_property
    def _index(self) -> tuple[NDArray[np.int32], Ints]:
        """The place of the id with each value of the low bits, or -1 where several share it."""
        slots = np.zeros(2 << len(self.ids).bit_length(), np.int32)
        mask = np.array(len(slots) - 1)
        low, places = self.ids & mask, np.arange(len(self.ids), dtype=np.int32)
        slots[low] = places
        slots[low[slots[low] != places]] = -1
        return slots, mask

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
