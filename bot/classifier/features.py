"""Which features each text of a batch has, as integer ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints, is_first
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.table import Count, Table

# An id and a row number share one int64, so that a single sort groups and de-duplicates a batch.
ID_BITS = 48
ROW_BITS = 15
# The top bits of an id name its group. Class totals are kept per group, for example one for each script.
GROUP_BITS = 3
GROUPS = 1 << GROUP_BITS
HASH_BITS = ID_BITS - GROUP_BITS

# Arrays, because numpy takes longer to convert a Python number than to work on a short text.
_TO_ID, _ROW_MASK = np.array(ROW_BITS), np.array((1 << ROW_BITS) - 1)


def name_ids(names: Iterable[str], group: int = 0) -> Ints:
    """Ids for features that are known by name."""
    ids: Ints = word_ids(names) & ((1 << HASH_BITS) - 1) | (group << HASH_BITS)
    return ids


@dataclass(frozen=True, slots=True)
class Features:
    """A sparse matrix of `size` texts: text `rows[i]` has feature `ids[columns[i]]`."""

    ids: Ints
    columns: Ints
    rows: Ints
    size: int

    @classmethod
    def from_keys(cls, keys: Ints, size: int) -> Self:
        """From each occurrence's `id << ROW_BITS | row`. A feature counts once in a text. Sorts `keys` in place."""
        keys.sort()
        keys = keys[is_first(keys)]
        ids = keys >> _TO_ID
        first = is_first(ids)
        columns = first.astype(np.int64)
        columns[:1] = 0
        return cls(ids[first.nonzero()[0]], np.add.accumulate(columns, out=columns), keys & _ROW_MASK, size)

    def sum_by_text(self, values: Floats) -> Floats:
        """Given a row of values for each of `ids`, each text's sum of its features' rows."""
        return np.array([np.bincount(self.rows, column[self.columns], self.size) for column in values.T], float).T

    def lengths(self) -> Ints:
        """How many features each text has."""
        return np.bincount(self.rows, minlength=self.size)

    def count(self, classes: Ints, weights: Ints, width: int) -> Table:
        """Add each text's weight to its features, in its class."""
        cells = self.columns * width + classes[self.rows]
        sums = np.bincount(cells, weights[self.rows], len(self.ids) * width)
        return Table.of_sorted(self.ids, sums.reshape(-1, width).astype(Count))
