"""What some examples add to a model. Segments add up, and negate exactly, which is all that undo needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from moodbayes.classifier.labels import LABELS, Ints
from moodbayes.classifier.table import Table


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    features: Table = field(default_factory=Table.empty)
    """Weighted counts: what Naive Bayes scores with."""
    terms: Table = field(default_factory=Table.empty)
    """Plain counts of readable words and phrases: what chi-square ranks."""
    names: Sequence[str] = ()
    """The spelling of each of `terms.ids`."""
    pins: Table = field(default_factory=Table.empty)
    """Fingerprints of whole texts that keep the label they were taught."""
    examples: Ints = field(default_factory=lambda: np.zeros(len(LABELS), np.int64))
    """The number of examples in each class."""

    @staticmethod
    def merge(segments: Sequence["Segment"]) -> "Segment":
        if len(segments) < 2:
            return segments[0] if segments else Segment()
        terms = Table.merge([s.terms for s in segments])
        spellings = dict(chain.from_iterable(zip(s.terms.ids.tolist(), s.names, strict=True) for s in segments))
        return Segment(
            Table.merge([s.features for s in segments]),
            terms,
            [spellings[term] for term in terms.ids.tolist()],
            Table.merge([s.pins for s in segments]),
            np.sum([s.examples for s in segments], axis=0),
        )

    def __neg__(self) -> "Segment":
        return Segment(-self.features, -self.terms, self.names, -self.pins, -self.examples)

    def __len__(self) -> int:
        return len(self.features) + len(self.terms) + len(self.pins)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Segment)
            and (self.features, self.terms, self.pins) == (other.features, other.terms, other.pins)
            and list(self.names) == list(other.names)
            and np.array_equal(self.examples, other.examples)
        )
