"""The weighted counts of hashed features, in segments that add up and negate exactly, which is all that undo needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.features import GROUPS, HASH_BITS
from moodbayes.classifier.table import Table, TableSum


@dataclass(frozen=True, eq=False)
class Segment:
    """What some examples add to a model."""

    features: Table
    pins: Table
    """Fingerprints of whole texts that keep the label they were taught."""
    examples: Ints
    """The number of examples in each class."""

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls.of_features(Table.empty(width))

    @classmethod
    def of_features(cls, features: Table) -> Self:
        return cls(features, Table.empty(features.width), np.zeros(features.width, np.int64))

    @staticmethod
    def merge(segments: Sequence["Segment"]) -> "Segment":
        """The sum of one segment or more."""
        return Segment(
            Table.merge([segment.features for segment in segments]),
            Table.merge([segment.pins for segment in segments]),
            np.sum([segment.examples for segment in segments], axis=0),
        )

    @cached_property
    def totals(self) -> Ints:
        """The sum of the feature counts, by group and class."""
        group_starts = self.features.ids.searchsorted(np.arange(1, GROUPS) << HASH_BITS)
        return np.array([group.sum(axis=0) for group in np.split(self.features.counts, group_starts)], np.int64)

    def __neg__(self) -> "Segment":
        return Segment(-self.features, -self.pins, -self.examples)

    def __len__(self) -> int:
        return len(self.features) + len(self.pins)

    def __bool__(self) -> bool:
        return bool(len(self) or self.examples.any())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Segment)
            and (self.features, self.pins) == (other.features, other.pins)
            and np.array_equal(self.examples, other.examples)
        )


class Counts:
    """The sum of a few segments. Immutable, so a correction costs only its own size and readers need no lock."""

    def __init__(self, width: int, segments: Sequence[Segment] = ()) -> None:
        self.width = width
        self.segments = tuple(segments)
        self.features = TableSum([segment.features for segment in segments], width)
        self.pins = TableSum([segment.pins for segment in segments], width)
        self.examples: Ints = sum((segment.examples for segment in segments), np.zeros(width, np.int64))

    @cached_property
    def totals(self) -> Ints:
        return sum((segment.totals for segment in self.segments), np.zeros((GROUPS, self.width), np.int64))

    def plus(self, *segments: Segment) -> "Counts":
        return Counts(self.width, [*self.segments, *filter(None, segments)]) if any(segments) else self

    def merged(self) -> Segment:
        return Segment(self.features.merged(), self.pins.merged(), self.examples)
