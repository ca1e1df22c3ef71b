"""The Naive Bayes formula: from weighted counts to log likelihoods, and from their sums to probabilities.

For a feature in group g, P(feature | class) is in proportion to count / total[g, class] + smoothing / mean total[g].
Dividing by the last term changes no verdict, and leaves a feature that was never counted at exactly 0:

    log likelihood = log(1 + count * mean total[g] / (total[g, class] * smoothing))

What a chat taught is a second table whose log likelihoods are added on. Its smoothing grows with the base's count of
the feature, most where the base finds the feature bland, so a few corrections settle a chat's own jargon, move
"terrible" a little and barely move "the". Its class totals give a small prior instead of dividing the counts.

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
CHAT_GAIN = 0.7
CHAT_CAUTION = 0.03
CHAT_CAUTION_POWER = 0.73
CHAT_CAUTION_LOST_PER_SPREAD, WIDEST_SPREAD = 1.35, 2.0
CHAT_TOTAL_SMOOTHING = 2500.0 * UNIT
# Corrections spill onto texts that only share common words with them. A row says how a class's corrections make up for
# that in the prior: against that class, and towards neutral, which has few words of its own to win by.
_SPILL = 0.3 * (np.array(SENTIMENTS) == "neutral") - 0.6 * np.eye(len(SENTIMENTS))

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


def chat_likelihoods(counts: NDArray[np.number], base_counts: NDArray[np.number], base: Floats) -> Floats:
    """The log likelihoods of a chat's counts, for features with these counts and log likelihoods in the base."""
    by_class = np.ascontiguousarray(base.T)
    spread = np.minimum(np.maximum.reduce(by_class) - np.minimum.reduce(by_class), WIDEST_SPREAD)
    caution = CHAT_CAUTION * (overall(base_counts) / UNIT) ** CHAT_CAUTION_POWER
    caution *= np.exp(-CHAT_CAUTION_LOST_PER_SPREAD * spread)
    logs: Floats = CHAT_GAIN * np.log1p(counts / (SMOOTHING * (1 + caution[:, None])))
    return logs


def chat_priors(totals: Ints | Floats) -> Floats:
    """Log priors from rows of a chat's class totals. However much is taught, none passes 0.6 either way."""
    priors: Floats = totals.dot(_SPILL) / (overall(totals) + CHAT_TOTAL_SMOOTHING)[:, None]
    return priors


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
