"""Terms ranked by how well they separate the classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import name_ids
from moodbayes.classifier.labels import LABELS, Floats, Ints, Label
from moodbayes.classifier.recipe import Recipe
from moodbayes.classifier.table import Table

# Scores that are equal on paper may differ in their last bits.
_TIE_DECIMALS = 9


class RankedTerm(NamedTuple):
    term: str
    score: float
    counts: tuple[int, ...]
    leans: Label


class Ranking:
    def __init__(self, recipe: Recipe, counts: Counts) -> None:
        self._recipe = recipe
        self._counts = recipe.rankable(counts)
        self._totals: Ints = self._counts.terms.totals.sum(axis=0)

    def top(self, number: int, label: Label | None = None) -> list[RankedTerm]:
        """The best terms, or the best that lean to `label`. Ties go to the more frequent, then the alphabet."""
        whole = Table.merge(self._counts.terms.tables)
        counts = whole.counts.astype(np.int64)
        scores = self._scores(counts)
        leanings = (counts / np.maximum(self._totals, 1)).argmax(axis=1)
        places = np.flatnonzero(leanings == LABELS.index(label)) if label else np.arange(len(counts))
        if len(places) > number:
            places = places[scores[places] >= np.sort(scores[places])[-number]]
        names = self._counts.names(whole.ids[places])
        terms = [
            RankedTerm(name, float(scores[place]), tuple(counts[place].tolist()), LABELS[leanings[place]])
            for name, place in zip(names, places.tolist(), strict=True)
        ]
        return sorted(terms, key=lambda term: (-term.score, -sum(term.counts), term.term))[:number]

    def scores(self, terms: Sequence[str]) -> Floats:
        """NaN for a term that has no counts."""
        counts = self._counts.terms.lookup(name_ids(terms)).astype(np.int64)
        return np.where(counts.any(axis=1), self._scores(counts), np.nan)

    def places(self, scores: Floats) -> list[int | None]:
        """The place of each of a few `scores`, from 1. Ties share a place."""
        rows, numbers = self._counts.terms.histogram()
        others = self._scores(rows)
        return [None if np.isnan(score) else 1 + int(numbers.dot(others > score)) for score in scores]

    def _scores(self, counts: Ints) -> Floats:
        return self._recipe.term_scores(counts, self._totals).round(_TIE_DECIMALS)
