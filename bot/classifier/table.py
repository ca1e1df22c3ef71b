"""An immutable map from integer ids to one count per class."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Ints, is_first

Count = np.int32

# Smaller tables are searched fast enough, and an index of a larger one would take too much memory.
_INDEXED_SIZES = range(50_000, 1 << 22)
# So many sorted ids lie close enough together for a search to stay in the cache.
_MANY_IDS = 100_000
_ZERO, _SECOND_BITS_FROM = np.array(0), np.array(23)


class _Index(NamedTuple):
    """The place of the key with each value of the low bits, or -1 where several share it."""

    slots: NDArray[np.int32]
    mask: Ints

    @classmethod
    def of(cls, keys: Ints, places: Ints) -> Self:
        slots = np.zeros(2 << len(keys).bit_length(), np.int32)
        mask = np.array(len(slots) - 1)
        low = keys & mask
        slots[low] = places
        slots[low[slots[low] != places]] = -1
        return cls(slots, mask)

    def places(self, keys: Ints) -> Ints:
        places: Ints = self.slots[keys & self.mask].astype(np.int64)
        return places


@dataclass(frozen=True, eq=False)
class Table:
    """Sorted distinct `ids` and their `counts`, which are negative where the table takes something back.

    >>> first = Table.summing(np.array([7, 3, 7]), np.array([[1, 0], [0, 2], [1, 0]]))
    >>> first.lookup(np.array([3, 5, 7])).tolist()
    [[0, 2], [0, 0], [2, 0]]
    >>> len(first + -first)
    0
    """

    ids: Ints
    counts: NDArray[Count]

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls(np.empty(0, np.int64), np.empty((0, width), Count))

    @classmethod
    def summing(cls, ids: Ints, counts: NDArray[np.integer]) -> Self:
        """Add up the rows of each id."""
        order = ids.argsort(kind="stable")
        starts = is_first(ids[order]).nonzero()[0]
        return cls.of_sorted(ids[order[starts]], np.add.reduceat(counts.take(order, axis=0), starts, dtype=Count))

    @classmethod
    def of_sorted(cls, ids: Ints, counts: NDArray[Count]) -> Self:
        """From ids that are sorted and distinct. Those with no counts are left out."""
        kept = reduce(np.bitwise_or, counts.T).nonzero()[0]
        return cls(ids, counts) if len(kept) == len(ids) else cls(ids.take(kept), counts.take(kept, axis=0))

    @staticmethod
    def merge(tables: Sequence["Table"]) -> "Table":
        """The sum of one table or more."""
        by_size = sorted(tables, key=len)
        while len(by_size) > 1:  # The two smallest each time, so that no id is copied often.
            insort(by_size, by_size.pop(0) + by_size.pop(0), key=len)
        return by_size[0]

    @property
    def width(self) -> int:
        return int(self.counts.shape[1])

    def lookup(self, ids: Ints) -> NDArray[Count]:
        """The counts of `ids`, zero for unknown ones. Fastest when `ids` are sorted."""
        if not len(self.ids):
            return np.zeros((len(ids), self.width), Count)
        is_indexed = len(self.ids) in _INDEXED_SIZES and len(ids) < _MANY_IDS
        places = self._indexed_places(ids) if is_indexed else self.ids.searchsorted(ids)
        unknown = (self.ids.take(places, mode="clip") != ids).nonzero()[0]
        counts = self.counts.take(places, axis=0, mode="clip")
        counts.view(self._zero_row.dtype).put(unknown, self._zero_row)
        return counts

    def _indexed_places(self, ids: Ints) -> Ints:
        """A binary search of a large table misses the processor's cache at each step, so most ids skip it."""
        first, second = self._indexes
        places = first.places(ids)
        collided = (places < _ZERO).nonzero()[0]
        places[collided] = second.places(ids[collided] >> _SECOND_BITS_FROM)
        collided = (places < _ZERO).nonzero()[0]
        places[collided] = self.ids.searchsorted(ids[collided])
        return places

    @cached_property
    def _indexes(self) -> tuple[_Index, _Index]:
        """The second holds, by other bits, the ids that collide in the first."""
        first = _Index.of(self.ids, np.arange(len(self.ids), dtype=np.int32))
        collided = (first.places(self.ids) < 0).nonzero()[0]
        return first, _Index.of(self.ids[collided] >> _SECOND_BITS_FROM, collided)

    @cached_property
    def _zero_row(self) -> NDArray[np.void]:
        """A row as a single item, which numpy copies several times faster than a row of numbers."""
        return np.zeros(1, (np.void, self.width * Count().itemsize))

    def __add__(self, other: "Table") -> "Table":
        """Inserts the smaller into the larger, which needs little more memory than the result."""
        small, large = sorted((self, other), key=len)
        if not len(small):
            return large
        places = large.ids.searchsorted(small.ids)
        is_new = large.ids.take(places, mode="clip") != small.ids
        ids = np.insert(large.ids, places[is_new], small.ids[is_new])
        rows = np.ascontiguousarray(large.counts).view(large._zero_row.dtype).ravel()
        counts = np.insert(rows, places[is_new], large._zero_row).view(Count).reshape(len(ids), -1)
        counts[places + is_new.cumsum() - is_new] += small.counts
        return Table.of_sorted(ids, counts)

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


class TableSum:
    """The sum of a few tables, read without adding them up."""

    def __init__(self, tables: Sequence[Table], width: int) -> None:
        self.tables = [table for table in tables if len(table)]
        self._first, *self._others = self.tables or [Table.empty(width)]

    def lookup(self, ids: Ints) -> NDArray[Count]:
        counts = self._first.lookup(ids)
        for table in self._others:
            counts += table.lookup(ids)
        return counts

    def merged(self) -> Table:
        return Table.merge([self._first, *self._others])

    def __bool__(self) -> bool:
        return bool(self.tables)
