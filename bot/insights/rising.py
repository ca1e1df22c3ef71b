"""Subjects that come up more often in some stretch of time than chance allows.

The candidates are sets of messages that could be drawn up without seeing any date: a theme's, a word's, and each
message's nearest neighbours. The bar for chance rises with how many such sets and stretches there are.
"""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Floats, Ints
from moodbayes.classifier.word_vectors import Kind, Vectors, unit
from moodbayes.insights.clustering import nearest, tie_breakers
from moodbayes.insights.periods import Periods
from moodbayes.insights.significance import surprise
from moodbayes.insights.subjects import Subjects

FALSE_ALARMS = 0.004
# Neighbourhoods overlap so much that there are far fewer independent ones than messages.
TESTS_PER_MESSAGE = 0.5
FEWEST, LEAST_RISE = 6, 2.5
NEIGHBOURHOODS = (8, 12, 16, 20, 24, 32, 48, 64)
LEAST_FIT = 0.3
MAX_RISING = 5
_LONGEST_STRETCH, _OVERLAP = 0.6, 0.4
_PAST_WEIGHT = 0.15  # A rise that is over matters less than one that lasts.
_COMPARISONS, _CANDIDATES, _MAX_WORDS = 12_000_000, 40, 5000


class Rise(NamedTuple):
    rows: Ints
    """Within the stretch."""
    usual: float
    """How many there would be at the rate outside it."""
    is_ongoing: bool
    strength: float
    centre: Vectors


class Stretches(NamedTuple):
    """Runs of slots. A slot is a period, or a side of the period that a chosen date divides."""

    slots: Ints
    members: Bools
    """A row for each stretch, a column for each slot."""
    sizes: Ints
    bars: Floats
    """What sharing the rate of false alarms among the stretches adds to the bar."""

    @classmethod
    def of(cls, slots: Ints, members: Bools) -> "Stretches":
        """Those that are neither too small nor nearly everything."""
        sizes = members @ np.bincount(slots, minlength=members.shape[1])
        is_kept = (sizes >= FEWEST) & (sizes <= _LONGEST_STRETCH * len(slots))
        return cls(slots, members[is_kept], sizes[is_kept], np.zeros(is_kept.sum()))


def find_rising(subjects: Subjects, terms: Ints, themes: Ints, periods: Periods, since: datetime | None) -> list[Rise]:
    """The strongest first."""
    stretches = _stretches(periods, since)
    if not len(stretches.sizes):
        return []
    search = _Search(subjects, periods.rows, stretches, FALSE_ALARMS)
    by_word, seeds = search.by_word(terms)
    return search.distinct([*by_word, *search.by_neighbours(seeds), *search.by_theme(themes[periods.rows])])


def rises_in(
    subjects: Subjects, terms: Ints, stretches: Stretches, is_recent: Bools, false_alarms: float
) -> list[Rise]:
    """Without themes, and around recent messages only, which makes it quick."""
    if not len(stretches.sizes):
        return []
    search = _Search(subjects, np.arange(subjects.size), stretches, false_alarms)
    by_word, seeds = search.by_word(terms)
    return search.distinct([*by_word, *search.by_neighbours(seeds[is_recent[seeds]])])


def _stretches(periods: Periods, since: datetime | None) -> Stretches:
    """The time from the chosen date on, or else each run up to the end; and each slot alone."""
    is_after = periods.is_from(since) if since else np.ones(len(periods.rows), np.bool)
    keys, slots = np.unique(2 * periods.numbers + is_after, return_inverse=True)
    after, order = keys % 2 == 1, np.arange(len(keys))
    singles, runs = order[after, None] == order, order[after, None] <= order
    members = np.unique(np.vstack((singles, runs)), axis=0)
    sizes = members @ np.bincount(slots)
    last_day = periods.starts[-2].replace(hour=0)
    # Most of the allowance goes to the stretch that people ask about.
    is_chosen = (members == (after if since else order >= slots[periods.is_from(last_day)].min())).all(axis=1)
    is_kept = (sizes >= FEWEST) & (sizes < len(slots)) & (is_chosen | (sizes <= _LONGEST_STRETCH * len(slots)))
    is_chosen, others = is_chosen[is_kept], max(int((is_kept & ~is_chosen).sum()), 1)
    shares = np.where(is_chosen, 0.75, (0.25 if is_chosen.any() else 1) / others)
    return Stretches(slots, members[is_kept], sizes[is_kept], -np.log(shares))


class _Candidate(NamedTuple):
    members: Ints
    stretch: int
    strength: float


class _Search:
    """Among the dated messages, which go by their places in `rows`."""

    def __init__(self, subjects: Subjects, rows: Ints, stretches: Stretches, false_alarms: float) -> None:
        self._subjects, self._rows, self._stretches = subjects, rows, stretches
        self._vectors = subjects.messages.vectors if len(rows) == subjects.size else subjects.messages.vectors[rows]
        self._bar = math.log((TESTS_PER_MESSAGE * len(rows) + 20) / false_alarms)

    def is_in(self, stretch: int) -> Bools:
        found: Bools = self._stretches.members[stretch][self._stretches.slots]
        return found

    def by_theme(self, themes: Ints) -> list[_Candidate]:
        places = np.flatnonzero(themes >= 0)
        return self._best(themes[places], places)[0]

    def by_word(self, terms: Ints) -> tuple[list[_Candidate], Ints]:
        """And the messages whose words stand out most, the likeliest centres of a neighbourhood that does."""
        subjects, places = self._subjects, np.full(self._subjects.size, -1, np.int32)
        places[self._rows] = np.arange(len(self._rows))
        owners, words = places[subjects.messages.owners], subjects.messages.words
        uses = np.bincount(terms, subjects.uses * (subjects.kinds >= Kind.QUALITY), len(terms))
        # The rarest say the most about a small subject.
        counted = np.flatnonzero(uses >= min(max(3, len(self._rows) // 10_000), FEWEST))
        numbers = np.full(len(terms), -1, np.int32)
        numbers[counted] = np.arange(len(counted))
        is_in = (owners >= 0) & (numbers[terms] >= 0)[words]
        owners, sets = subjects.distinct(owners[is_in], numbers[terms][words[is_in]])
        candidates, strengths, best = self._best(sets, owners)
        is_hit = self._stretches.members[best[sets], self._stretches.slots[owners]]
        hints = np.bincount(owners, np.maximum(strengths + self._bar, 0)[sets] ** 2 * is_hit, len(self._rows))
        seeds = (-hints).argsort(kind="stable")[: _COMPARISONS // len(self._rows)]
        return candidates, seeds[subjects.has_subject[self._rows[seeds]]]

    def by_neighbours(self, seeds: Ints) -> list[_Candidate]:
        sizes = [size for size in NEIGHBOURHOODS if size < len(self._rows)]
        if not sizes or not len(seeds):
            return []
        neighbours = nearest(self._vectors[seeds], self._vectors, sizes[-1])
        is_near = np.einsum("sd,snd->sn", self._vectors[seeds], self._vectors[neighbours]) >= LEAST_FIT
        sets = np.hstack([np.arange(len(seeds)).repeat(size) * len(sizes) + at for at, size in enumerate(sizes)])
        members, is_kept = (np.hstack([each[:, :size].ravel() for size in sizes]) for each in (neighbours, is_near))
        return self._best(sets[is_kept], members[is_kept])[0]

    def distinct(self, candidates: list[_Candidate]) -> list[Rise]:
        """The strongest first, without those that mostly repeat an earlier one."""
        is_ongoing, found, taken = self._stretches.members[:, -1], list[Rise](), np.zeros(self._subjects.size, np.bool)
        for candidate in sorted(
            candidates, key=lambda each: -each.strength * (1 if is_ongoing[each.stretch] else _PAST_WEIGHT)
        ):
            inside = self._rows[candidate.members[self.is_in(candidate.stretch)[candidate.members]]]
            if len(found) < 2 * MAX_RISING and taken[inside].mean() < _OVERLAP:
                rise = self._widened(candidate)
                if taken[rise.rows].mean() < _OVERLAP:
                    found.append(rise)
                taken[rise.rows] = taken[inside] = True
        return sorted(found, key=lambda rise: -rise.strength * (1 if rise.is_ongoing else _PAST_WEIGHT))

    def _widened(self, candidate: _Candidate) -> Rise:
        """Moved to the middle of its messages in the stretch, with the radius at which it stands out most."""
        members, stretch, strength = candidate
        is_in, total = self.is_in(stretch), len(self._rows)
        for _ in range(2):
            fits = self._vectors @ unit(self._vectors[members[is_in[members]]].sum(axis=0)) - tie_breakers(total)
            near = np.flatnonzero(fits >= LEAST_FIT)
            near = near[(-fits[near]).argsort(kind="stable")]
            strengths = self._strengths(is_in[near].cumsum(), np.arange(1, len(near) + 1), stretch)
            if len(near) and strengths.max() > strength:
                members, strength = near[: strengths.argmax() + 1], float(strengths.max())
        inside, size = np.sort(members[is_in[members]]), self._stretches.sizes[stretch]
        usual = (len(members) - len(inside)) * size / (total - size)
        centre = unit(self._vectors[inside].sum(axis=0))
        return Rise(self._rows[inside], float(usual), bool(self._stretches.members[stretch, -1]), strength, centre)

    def _best(self, sets: Ints, members: Ints) -> tuple[list[_Candidate], Floats, Ints]:
        """Of numbered sets, those that stand out; and every set's strength in its best stretch, and that stretch."""
        stretches, number = self._stretches, int(sets.max(initial=-1)) + 1
        width = stretches.members.shape[1]
        counts = np.bincount(
            sets.astype(np.int64) * width + stretches.slots[members], minlength=number * width
        ).reshape(number, width)
        hits = (counts.astype(np.float32) @ stretches.members.T.astype(np.float32)).astype(np.int64)
        sizes = counts.sum(axis=1, keepdims=True)
        # Most pairs of set and stretch are plainly nothing, and the exact test is slow.
        cells = np.nonzero((hits >= 3) & self._has_risen(hits, sizes, stretches.sizes))
        strengths = np.full(hits.shape, -self._bar)
        strengths[cells] = self._strengths(hits[cells], sizes[cells[0], 0], cells[1])
        best, strongest = strengths.argmax(axis=1), strengths.max(axis=1)
        passing = np.flatnonzero((strongest > 0) & (hits[np.arange(number), best] >= FEWEST))
        passing = passing[(-strongest[passing]).argsort(kind="stable")]
        is_ongoing = stretches.members[best[passing], -1]
        chosen = [*passing[is_ongoing][:_CANDIDATES], *passing[~is_ongoing][:_CANDIDATES]]
        return [_Candidate(members[sets == at], int(best[at]), float(strongest[at])) for at in chosen], strongest, best

    def _strengths(self, hits: Ints, sizes: Ints, stretch: Ints | int) -> Floats:
        """Above 0 for what is more than chance."""
        marked = self._stretches.sizes[stretch]
        found = surprise(hits, sizes, marked, len(self._rows)) * self._has_risen(hits, sizes, marked)
        strengths: Floats = found - self._bar - self._stretches.bars[stretch]
        return strengths

    def _has_risen(self, hits: Ints, sizes: Ints, marked: Ints) -> Bools:
        risen: Bools = hits * (len(self._rows) - marked) >= LEAST_RISE * (sizes - hits) * marked
        return risen
