"""Figures computed from a confusion matrix."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from moodbayes.classifier.labels import Label, Labels, class_numbers


class ClassFigures(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Report:
    labels: Labels
    confusion: list[list[int]]
    """Rows are actual classes and columns predicted ones, in the order of `labels`."""
    unsure: int = 0
    learned: int = 0
    """How many of the texts offered were also taught to the model."""

    @classmethod
    def of(cls, labels: Labels, actual: Iterable[Label], predicted: Iterable[Label], unsure: int = 0) -> "Report":
        cells = class_numbers(labels, actual) * len(labels) + class_numbers(labels, predicted)
        return cls(labels, np.bincount(cells, minlength=len(labels) ** 2).reshape(len(labels), -1).tolist(), unsure)

    @classmethod
    def empty(cls, labels: Labels) -> "Report":
        return cls.of(labels, [], [])

    def __add__(self, other: "Report") -> "Report":
        confusion = np.add(self.confusion, other.confusion).tolist()
        return Report(self.labels, confusion, self.unsure + other.unsure, self.learned + other.learned)

    def number(self, actual: Label, predicted: Label) -> int:
        return self.confusion[self.labels.index(actual)][self.labels.index(predicted)]

    @property
    def total(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def accuracy(self) -> float:
        return _share(self.right, self.total)

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """The 95% Wilson interval, which stays honest on a handful of examples."""
        n, p, z = self.total, self.accuracy, 1.96
        if not n:
            return 0.0, 1.0
        centre, margin = p + z * z / (2 * n), z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))
        return max(0.0, (centre - margin) / (1 + z * z / n)), min(1.0, (centre + margin) / (1 + z * z / n))

    @property
    def unsure_share(self) -> float:
        return _share(self.unsure, self.total)

    @property
    def per_class(self) -> dict[Label, ClassFigures]:
        """Figures for the classes that occur, as actual or as predicted labels."""
        figures = {}
        for index, label in enumerate(self.labels):
            right, actual = self.confusion[index][index], sum(self.confusion[index])
            predicted = sum(row[index] for row in self.confusion)
            if actual or predicted:
                f1 = _share(2 * right, actual + predicted)
                figures[label] = ClassFigures(_share(right, predicted), _share(right, actual), f1, actual)
        return figures

    @property
    def macro_f1(self) -> float:
        """The mean F over the labels that the data holds."""
        return fmean([figures.f1 for figures in self.per_class.values() if figures.support] or [0.0])

    def as_json(self) -> dict[str, Any]:
        per_class = self.per_class
        return {
            "accuracy": self.accuracy,
            "accuracy_interval": self.accuracy_interval,
            "macro_f1": self.macro_f1,
            "per_class": {label: figures._asdict() for label, figures in per_class.items()},
            "confusion": {actual: {guess: self.number(actual, guess) for guess in per_class} for actual in per_class},
            "examples": self.total,
            "unsure_share": self.unsure_share,
            "also_learned": self.learned,
        }


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
