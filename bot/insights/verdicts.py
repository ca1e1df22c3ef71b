"""Verdicts on many texts, as arrays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Floats, Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.sentiment import SENTIMENTS

Classify = Callable[[Sequence[str]], list[Verdict]]

_NUMBERS = {label: number for number, label in enumerate(SENTIMENTS)}


class Verdicts(NamedTuple):
    classes: Ints
    confidences: Floats
    unsure: Bools

    @classmethod
    def on(cls, texts: Sequence[str], classify: Classify) -> "Verdicts":
        found = cls(np.zeros(len(texts), np.int64), np.zeros(len(texts)), np.zeros(len(texts), np.bool))
        for part in batches(texts):
            verdicts = classify(texts[part])
            found.classes[part] = [_NUMBERS[each.label] for each in verdicts]
            found.confidences[part] = [each.probabilities[each.label] for each in verdicts]
            found.unsure[part] = [each.unsure for each in verdicts]
        return found
