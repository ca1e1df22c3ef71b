"""Multinomial Naive Bayes with add-one smoothing."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.certainty import NEAR_TIE
from moodbayes.classifier.classic.tokens import WordFeatures
from moodbayes.classifier.recipe import Scores
from moodbayes.classifier.table import Table, TableSum

# A tie on paper must not be decided by the order in which its logarithms were added.
_TIE_GAP = 1e-10


class Likelihoods(NamedTuple):
    """The counts of the words that classify, their sum in each class, and how many words that is."""

    counts: TableSum
    totals: Ints
    size: int

    @classmethod
    def selecting(cls, ids: Ints, counts: TableSum) -> Self:
        table = Table.summing(ids, counts.lookup(ids))
        return cls(TableSum([table], table.width), table.counts.sum(axis=0), len(table))


class Multinomial:
    """Scores with the words that have a count in `likelihoods`, and skips all others."""

    def __init__(self, likelihoods: Likelihoods, examples: Ints) -> None:
        self._counts = likelihoods.counts
        self._examples = examples
        self._taught = examples > 0
        self._denominators = np.maximum(likelihoods.totals + likelihoods.size, 1)

    def score(self, words: WordFeatures) -> Scores:
        features, width = words.matrix, len(self._examples)
        if not self._taught.any():
            return Scores(np.full((features.size, width), 1 / width), np.ones(features.size, np.bool))
        counts = self._counts.lookup(features.ids)
        log_priors = np.log(self._examples / self._examples.sum(), out=np.full(width, -np.inf), where=self._taught)
        log_scores = features.sum_by_text(self._log_likelihoods(counts)) + log_priors
        gaps = log_scores.max(axis=1, keepdims=True) - log_scores
        probabilities = np.where(gaps < _TIE_GAP, 1.0, np.exp(-gaps))
        probabilities /= probabilities.sum(axis=1, keepdims=True)

        known_words = counts.any(axis=1) & words.is_word
        no_known_word = np.bincount(features.rows, known_words[features.columns], features.size) == 0
        second, first = np.sort(probabilities)[:, -2:].T
        return Scores(probabilities, no_known_word | (first - second < NEAR_TIE) | (self._taught.sum() < 2))

    def contributions(self, ids: Ints, base: TableSum) -> tuple[Floats, Floats]:
        """What each feature adds with the counts of `base` alone, and what the rest of its counts add to that.

        Both are relative to the mean of the classes that have examples. The other classes get 0.
        """
        counts = self._counts.lookup(ids)
        whole = self._log_likelihoods(counts)
        from_base = self._log_likelihoods(base.lookup(ids) * counts.any(axis=1, keepdims=True))
        return self._centred(from_base), self._centred(whole - from_base)

    def _log_likelihoods(self, counts: NDArray[np.integer]) -> Floats:
        likelihoods: Floats = np.log((counts + 1) / self._denominators) * counts.any(axis=1, keepdims=True)
        return likelihoods

    def _centred(self, values: Floats) -> Floats:
        mean = (values @ self._taught) / max(self._taught.sum(), 1)
        return np.where(self._taught, values - mean[:, None], 0.0)
