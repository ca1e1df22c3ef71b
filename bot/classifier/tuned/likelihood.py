"""The Naive Bayes formula: from weighted counts to log likelihoods, and from their sums to probabilities.

For a feature in group g, P(feature | class) is in proportion to count / total[g, class] + smoothing / mean total[g].
Dividing by the last term changes no verdict, and leaves a feature that was never counted at exactly 0:

    log likelihood = log(1 + count * mean total[g] / (total[g, class] * smoothing))

Overlapping features repeat one another's evidence, so a text's sum is divided by the root of their number.
"""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.sentiment import SENTIMENTS

UNIT = 16
"""The weight of an ordinary example. Weights are integers so that undo is exact."""
SMOOTHING = 8.0 * UNIT
GAIN = 2.2
TOTAL_SMOOTHING = 1000.0 * UNIT
"""Keeps the totals of a handful of examples from mattering."""
_ACROSS_CLASSES = np.ones(len(SENTIMENTS))


def count_scales(totals: Ints | Floats) -> Floats:
    """What a count is multiplied by, for each group and class."""
    taught = np.maximum(np.count_nonzero(totals.any(axis=0)), 1)
    means = totals.sum(axis=1, keepdims=True) / taught
    scales: Floats = (means + TOTAL_SMOOTHING) / (totals + TOTAL_SMOOTHING) / SMOOTHING
    return scales


def overall(counts: NDArray[np.number]) -> Floats:
    """Each feature's count in all classes together."""
    sums: Floats = counts.dot(_ACROSS_CLASSES)
    return sums


def class_floors(examples: Ints) -> Floats:
    """A column to add to log scores. The classes that have examples are equally likely, and the rest impossible."""
    return np.where((examples > 0) | (not examples.any()), 0.0, -np.inf)[:, None]


def text_scales(sizes: NDArray[np.number]) -> Floats:
    """What the summed log likelihoods of texts with so many features are multiplied by."""
    scales: Floats = GAIN / np.sqrt(sizes)
    return scales


def softmax(scores: Floats) -> Floats:
    """Probabilities from log scores, with a row for each class."""
    odds = np.exp(scores - np.maximum.reduce(scores))
    probabilities: Floats = odds / np.add.reduce(odds)
    return probabilities
