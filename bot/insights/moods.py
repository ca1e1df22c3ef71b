"""How many messages have each sentiment."""

from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS

NEGATIVE, NEUTRAL, POSITIVE = map(SENTIMENTS.index, ("negative", "neutral", "positive"))


class Mood(NamedTuple):
    negative: int = 0
    neutral: int = 0
    positive: int = 0

    @classmethod
    def of(cls, classes: Ints) -> "Mood":
        return cls(*np.bincount(classes, minlength=len(SENTIMENTS)).tolist())

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def shares(self) -> dict[Label, float]:
        return {label: number / max(self.total, 1) for label, number in zip(SENTIMENTS, self, strict=True)}


def moods_by(groups: Ints, classes: Ints, number_of_groups: int) -> Ints:
    """A row of counts for each group."""
    width = len(SENTIMENTS)
    return np.bincount(groups * width + classes, minlength=number_of_groups * width).reshape(-1, width)


def moods_of(groups: Ints, classes: Ints, number_of_groups: int) -> list[Mood]:
    return [Mood(*counts) for counts in moods_by(groups, classes, number_of_groups).tolist()]
