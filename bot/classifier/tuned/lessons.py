"""How one body of lessons, such as a chat's imports, shifts the log scores of the base that it was taught on.

Its counts are a second table whose log likelihoods are added on. Their smoothing grows with the base's count of the
feature, most where the base finds the feature bland, so a few corrections settle a chat's own jargon, move "terrible" a
little and barely move "the".

On a large base, two limits keep true but one-sided lessons from spoiling other verdicts. Lessons say nothing about a
class that they lack (`coverage`), and little about a text unlike their own (`resemblance`). Both set in only once there
are more lessons than a person types in a few sittings.
"""

from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.features import Features
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.likelihood import SMOOTHING, UNIT, overall

GAIN = 0.7
LARGE_IMPORT_GAIN = 2.0
"""How many times more imports count once there are many. By then `resemblance` keeps them to their own kind of text."""
CAUTION, CAUTION_POWER = 0.03, 0.73
CAUTION_LOST_PER_SPREAD, WIDEST_SPREAD = 1.35, 2.0

_IS_NEUTRAL = np.array(SENTIMENTS) == "neutral"
PRIOR_SMOOTHING = 2500.0 * UNIT
# Corrections spill onto texts that only share common words with them. A row says how a class's corrections make up for
# that in the prior: against that class, and towards neutral, which has few words of its own to win by.
_SPILL = 0.3 * _IS_NEUTRAL - 0.6 * np.eye(len(SENTIMENTS))
UNCOVERED_NEUTRAL_LEAN = 0.4
"""A push towards either pole takes from neutral, which lessons of the two poles alone would never give back."""

COVERED_FROM_SHARE = 0.15
"""A class is fully covered with this share of the examples that the most taught class has."""
FEW_IMPORTED = 40
"""Up to so many imported examples in the most taught class, every class counts as covered."""

FEW = 100
"""So many corrections to one class cover every class, and every text counts as resembling so many examples."""
RESEMBLANCE_SLOPE, RESEMBLANCE_OFFSET = 2.0, 2.0
RESEMBLANCE_SMOOTHING, UNSEEN_IN_BASE = 60.0, 8.0


class Summary(NamedTuple):
    """What scoring needs of a body of lessons besides its counts."""

    group_totals: Floats
    priors: Floats
    """A row for each group."""
    coverage: Floats
    benefit_of_doubt: float
    """How far the lessons count for a text that does not resemble them at all."""
    gain: float
    summary_share: float
    """How far the counts of summaries apply. Most texts share one, so that takes many lessons of every class."""
    lean: Floats
    """Added to the log scores whatever the coverage."""

    @classmethod
    def of(cls, totals: Ints | Floats, examples: Ints, *, imported: bool) -> "Summary":
        covered, few = coverage(examples, imported=imported), _while_few(examples.sum())
        bulk = (1 - few) * imported
        lean = UNCOVERED_NEUTRAL_LEAN * _IS_NEUTRAL * (1 - covered) * covered[~_IS_NEUTRAL].prod()
        gain = GAIN * LARGE_IMPORT_GAIN**bulk
        return cls(overall(totals), priors(totals), covered, few, gain, bulk * covered.min(), lean)


def caution(base_counts: Floats, base_logs: Floats) -> Floats:
    """What a lesson's count of each feature is divided by, as a column."""
    by_class = np.ascontiguousarray(base_logs.T)
    spread = np.minimum(np.maximum.reduce(by_class) - np.minimum.reduce(by_class), WIDEST_SPREAD)
    extra = CAUTION * (overall(base_counts) / UNIT) ** CAUTION_POWER * np.exp(-CAUTION_LOST_PER_SPREAD * spread)
    column: Floats = SMOOTHING * (1 + extra[:, None])
    return column


def priors(totals: Ints | Floats) -> Floats:
    """Log priors from rows of class totals. However much is taught, none passes 0.6 either way."""
    logs: Floats = totals.dot(_SPILL) / (overall(totals) + PRIOR_SMOOTHING)[:, None]
    return logs


def coverage(examples: Ints, *, imported: bool) -> Floats:
    """From 0 to 1, how far lessons with so many examples in each class speak for it.

    >>> coverage(np.array([4000, 0, 2000]), imported=True).tolist()
    [1.0, 0.01, 1.0]
    """
    most = max(examples.max(), 1)
    while_few = FEW_IMPORTED / most if imported else _while_few(most)
    shares: Floats = np.minimum(examples / (COVERED_FROM_SHARE * most) + while_few, 1)
    return shares


def among_covered(shifts: Floats, covered: Floats) -> Floats:
    """Rows of shifts to the log scores, made to leave an uncovered class where it is against the others' mean."""
    limited: Floats = (shifts - shifts.dot(covered / covered.sum())[:, None]) * covered
    return limited


def resemblance(features: Features, groups: Ints, counts: Floats, base_counts: Floats, size_ratios: Floats) -> Floats:
    """From 0 to 1, how much likelier each text is among the lessons than in the base, by Naive Bayes over the two.

    `counts` and `base_counts` are over all classes, and `size_ratios` hold each group's total against the base's.
    """
    expected = (base_counts + UNSEEN_IN_BASE) * size_ratios[groups]
    log_ratios = np.log((counts + RESEMBLANCE_SMOOTHING) / (expected + RESEMBLANCE_SMOOTHING))
    log_odds = np.bincount(features.rows, log_ratios[features.columns], features.size) / np.sqrt(features.lengths())
    shares: Floats = 0.5 + 0.5 * np.tanh((RESEMBLANCE_SLOPE * log_odds + RESEMBLANCE_OFFSET) / 2)
    return shares


def _while_few(examples: int) -> float:
    """1 up to `FEW`, and an eighth at twice that."""
    return float(min((FEW / max(examples, 1)) ** 3, 1))
