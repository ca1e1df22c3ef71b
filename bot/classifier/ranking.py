"""Words ranked by how well they separate the classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.labels import Label
from moodbayes.classifier.recipe import Recipe
from moodbayes.classifier.vocabulary import Vocabulary

# Scores that are equal on paper may differ in their last bits.
_TIE_DECIMALS = 9


class RankedTerm(NamedTuple):
    term: str
    score: float
    counts: tuple[int, ...]
    leans: Label


class Ranking:
    def __init__(self, recipe: Recipe, words: Vocabulary) -> None:
        self._recipe = recipe
        self._words = recipe.rankable(words)

    def top(self, number: int, label: Label | None = None) -> list[RankedTerm]:
        """The best words, or the best that lean to `label`. Ties go to the more frequent, then the alphabet."""
        whole, labels = self._words.occurrences.merged(), self._recipe.labels
        counts = whole.counts.astype(np.int64)
        scores = self._scores(counts)
        leanings = (counts / np.maximum(self._words.totals, 1)).argmax(axis=1)
        places = np.flatnonzero(leanings == labels.index(label)) if label else np.arange(len(counts))
        if len(places) > number:
            places = places[scores[places] >= np.sort(scores[places])[-number]]
        terms = [
            RankedTerm(name, float(scores[place]), tuple(counts[place].tolist()), labels[leanings[place]])
            for name, place in zip(self._words.names(whole.ids[places]), places.tolist(), strict=True)
        ]
        return sorted(terms, key=lambda term: (-term.score, -sum(term.counts), term.term))[:number]

    def scores(self, words: Sequence[str]) -> Floats:
        """NaN for a word that has no counts."""
        counts = self._words.occurrences.lookup(word_ids(words)).astype(np.int64)
        return np.where(counts.any(axis=1), self._scores(counts), np.nan)

    def places(self, scores: Floats) -> list[int | None]:
        """The place of each of a few `scores`, from 1. Ties share a place."""
        rows, numbers = self._words.histogram()
        others = self._scores(rows)
        return [None if np.isnan(score) else 1 + int(numbers.dot(others > score)) for score in scores]

    def _scores(self, counts: Ints) -> Floats:
        return self._recipe.word_scores(counts, self._words.totals).round(_TIE_DECIMALS)
