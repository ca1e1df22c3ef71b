"""The negative share before and after a date."""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.insights.moods import NEGATIVE, Mood, moods_by
from moodbayes.insights.periods import Periods
from moodbayes.insights.significance import surprise

# With the rate in `rising`, under one report in a hundred on unchanging data says that anything changed.
FALSE_ALARMS_OVERALL, FALSE_ALARMS_IN_TOPICS = 0.003, 0.002
_SMALLEST_CHANGE = 0.02
_SMALLEST_SIDE = 0.05
_FEWEST_PERIODS_FOR_SWINGS = 6


class Change(NamedTuple):
    since: datetime
    before: Mood
    after: Mood
    is_real: bool
    """More than chance and the usual swings from one period to the next."""
    is_asked: bool
    """The reader chose the date."""

    @property
    def is_worse(self) -> bool:
        return self.after.shares["negative"] > self.before.shares["negative"]


def change_since(
    periods: Periods, classes: Ints, chosen: Bools, since: datetime, false_alarms: float, *, is_asked: bool = False
) -> Change:
    """Among the `chosen` of the periods' rows."""
    sides = moods_by(
        (periods.numbers + len(periods) * periods.is_from(since))[chosen], classes[chosen], 2 * len(periods)
    )
    before, after = sides[: len(periods)], sides[len(periods) :]
    is_real = is_real_change(before, after, false_alarms)
    return Change(since, Mood(*before.sum(axis=0).tolist()), Mood(*after.sum(axis=0).tolist()), is_real, is_asked)


def is_real_change(before: Ints, after: Ints, false_alarms: float) -> bool:
    """From the rows of counts of each side's periods."""
    return bool(_evidence(before, after) > -math.log(false_alarms / 2))


def clearest_change(periods: Periods, classes: Ints) -> Change | None:
    """At the start of whichever period divides the messages best; if no change is real, at the middle."""
    counts = moods_by(periods.numbers, classes, len(periods))
    shares_before = counts.sum(axis=1).cumsum() / len(classes)
    splits = [
        at
        for at in range(1, len(periods))
        if counts[at].any() and _SMALLEST_SIDE <= shares_before[at - 1] <= 1 - _SMALLEST_SIDE
    ]
    if not splits:
        return None
    every, false_alarms = np.ones(len(classes), np.bool), FALSE_ALARMS_OVERALL / len(splits)
    best = max(splits, key=lambda at: _evidence(counts[:at], counts[at:]))
    if (change := change_since(periods, classes, every, periods.starts[best], false_alarms)).is_real:
        return change
    middle = min(splits, key=lambda at: abs(shares_before[at - 1] - 0.5))
    return change_since(periods, classes, every, periods.starts[middle], false_alarms)


def _evidence(before: Ints, after: Ints) -> float:
    if not (before.any() and after.any()):
        return 0
    sizes, negatives = (np.array([side[:, part].sum() for side in (before, after)]) for part in (slice(None), NEGATIVE))
    shares = negatives / sizes
    if np.ptp(shares) < _SMALLEST_CHANGE:
        return 0
    # A few bad days are no usual swing, so the time before counts alone if it is long enough.
    is_long = np.count_nonzero(before.any(axis=1)) >= _FEWEST_PERIODS_FOR_SWINGS
    swings = min(_swings(before, after), _swings(before) if is_long else math.inf)
    higher = shares.argmax()
    return float(surprise(negatives[higher], sizes[higher], negatives.sum(), int(sizes.sum()))) / swings


def _swings(*sides: Ints) -> float:
    """How many times more the periods of a side differ than chance would have them: messages come in conversations."""
    scatter, periods = 0.0, 0
    for side in sides:
        sizes, negatives = side.sum(axis=1)[side.any(axis=1)], side[side.any(axis=1), NEGATIVE]
        share = negatives.sum() / sizes.sum()
        scatter += ((negatives - share * sizes) ** 2 / sizes).sum() / max(share * (1 - share), 1e-9)
        periods += len(sizes)
    return max(scatter / (periods - len(sides)), 1) if periods >= _FEWEST_PERIODS_FOR_SWINGS else 1
