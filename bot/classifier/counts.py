"""The sum of a few segments, read without adding them up.

Counts are immutable and share what lies below them. Stacking a correction on a large model therefore costs the
size of the correction, totals included, and readers need no lock.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.features import GROUPS, HASH_BITS
from moodbayes.classifier.labels import LABELS, Ints
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Count, Table


class Stack:
    """The sum of `top` and the tables `below` it."""

    def __init__(self, top: Table, below: "Stack | None" = None) -> None:
        self.top = top
        self.below = below
        self.tables: tuple[Table, ...] = (*(below.tables if below else ()), *([top] if len(top) else []))

    def lookup(self, ids: Ints) -> NDArray[Count]:
        first, *others = self.tables or (self.top,)
        counts = first.lookup(ids)
        for table in others:
            counts += table.lookup(ids)
        return counts

    @cached_property
    def totals(self) -> Ints:
        """The sum of the counts, by group and class."""
        own = np.zeros((GROUPS, len(LABELS)), np.int64)
        for group, part in enumerate(self._by_group(self.top.counts)):
            own[group] = part.sum(axis=0)
        return own + self.below.totals if self.below else own

    @cached_property
    def sizes(self) -> Ints:
        """How many ids have a count, by group."""
        before, after = self.change()
        gained = np.subtract(after.any(axis=1), before.any(axis=1), dtype=np.int8)
        own = np.array([part.sum() for part in self._by_group(gained)], np.int64)
        return own + self.below.sizes if self.below else own

    def histogram(self) -> tuple[Ints, Ints]:
        """Rows of counts, and how many ids have each. A row may recur, and be taken back by a negative number.

        Most words are rare, so this is far shorter than the vocabulary and ranks a word far faster.
        """
        # Laid out by column, which makes arithmetic on so narrow an array several times faster.
        columns = np.concatenate(self._histogram_parts, axis=1)
        return columns[:-1].T, columns[-1]

    @cached_property
    def _histogram_parts(self) -> tuple[Ints, ...]:
        rows = np.concatenate(self.change(), dtype=np.int64)
        order = np.lexsort(rows.T)
        rows, signs = rows[order], np.where(order < len(self.top), -1, 1)
        # Comparing with a row of zeros, which would sort first, leaves out the ids that have no counts.
        starts = np.flatnonzero(np.diff(rows, axis=0, prepend=0).any(axis=1))
        numbers = np.add.reduceat(signs, starts)
        own = np.ascontiguousarray(np.vstack((rows[starts].T, numbers))[:, numbers != 0])
        return (*self.below._histogram_parts, own) if self.below else (own,)

    def change(self) -> tuple[NDArray[Count], NDArray[Count]]:
        """The counts of the top table's ids without it and with it."""
        before = self.below.lookup(self.top.ids) if self.below else np.zeros_like(self.top.counts)
        return before, before + self.top.counts

    def _by_group(self, rows: NDArray[np.integer]) -> list[NDArray[np.integer]]:
        return np.split(rows, self.top.ids.searchsorted(np.arange(1, GROUPS) << HASH_BITS))


class Counts:
    """`Counts()` is empty; `plus` stacks a segment on it."""

    def __init__(self, top: Segment | None = None, below: "Counts | None" = None) -> None:
        self.below = below
        self.segments: tuple[Segment, ...] = (
            *(below.segments if below else ()),
            *([] if top is None else [top]),
        )
        top = Segment() if top is None else top
        self.features: Stack = Stack(top.features, below.features if below else None)
        self.terms: Stack = Stack(top.terms, below.terms if below else None)
        self.pins: Stack = Stack(top.pins, below.pins if below else None)
        self.examples: Ints = top.examples + below.examples if below else top.examples

    def plus(self, *segments: Segment) -> "Counts":
        counts = self
        for segment in segments:
            counts = Counts(segment, counts)
        return counts

    def restack(self, segments: Sequence[Segment]) -> "Counts":
        """The sum of `segments`, reusing what has been worked out for those it starts with in common."""
        kept = self
        while kept.below and not _starts_with(segments, kept.segments):
            kept = kept.below
        return kept.plus(*segments[len(kept.segments) :])

    def names(self, term_ids: Ints) -> list[str]:
        spellings: dict[int, str] = {}
        for segment in self.segments:
            places = np.flatnonzero(np.isin(segment.terms.ids, term_ids))
            spellings |= {int(segment.terms.ids[place]): segment.names[place] for place in places.tolist()}
        return [spellings[term] for term in term_ids.tolist()]

    def merged(self) -> Segment:
        """Everything in one segment, at a cost that grows with the vocabulary."""
        return Segment.merge(self.segments)


def _starts_with(segments: Sequence[Segment], prefix: Sequence[Segment]) -> bool:
    return len(prefix) <= len(segments) and all(a is b for a, b in zip(prefix, segments, strict=False))
