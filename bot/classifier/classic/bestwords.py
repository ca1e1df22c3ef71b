"""Naive Bayes over the presence of the N terms that best tell the classes apart."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.association import chi_square
from moodbayes.classifier.choice import FeatureKind, ScoreName
from moodbayes.classifier.classic.collocations import with_collocations
from moodbayes.classifier.classic.recipe import Classic
from moodbayes.classifier.classic.tokens import Cutter, cut, feature_ids
from moodbayes.classifier.counts import Counts, Stack
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.table import Table
from moodbayes.errors import MoodbayesError


class BestWords(Classic):
    """Every candidate is counted and the choice made when scoring, so the chosen set follows each correction."""

    counts_repeats = False

    def __init__(self, kind: FeatureKind, score: ScoreName, best: int, collocations: int, cutter: Cutter = cut) -> None:
        if min(best, collocations) < 1:
            raise MoodbayesError("The numbers of best features and of collocations must be 1 or more.")
        super().__init__(words=kind != "collocations", pairs=kind != "words", repeats=False, cutter=cutter)
        self._score = score
        self._best = best
        self._collocations = collocations

    def vocabulary(self, counts: Counts) -> Stack:
        return counts_of(self.best_ids(counts), counts)

    def best_ids(self, counts: Counts) -> Ints:
        """The features at the top of the ranking, best first."""
        return feature_ids([ranked.term for ranked in Ranking(self, counts).top(self._best)])

    def rankable(self, counts: Counts) -> Counts:
        return with_collocations(counts, self._score, self._collocations, self.words) if self.pairs else counts

    def term_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals) if self._score == "chi2" else summed_pmi(counts, totals)


def counts_of(ids: Ints, counts: Counts) -> Stack:
    return Stack(Table.summing(ids, counts.features.lookup(ids)))


def summed_pmi(counts: NDArray[np.integer], totals: Ints) -> Floats:
    """For each row of `counts`, nltk's `BigramAssocMeasures.pmi` with each class, times its count in that class.

    Unweighted, every term seen once in the smallest class would outrank all the others.

    >>> summed_pmi(np.array([[8, 0, 0], [1, 0, 0], [5, 0, 5]]), np.array([50, 0, 50])).tolist()
    [8.0, 1.0, 0.0]
    """
    expected = counts.sum(axis=1, keepdims=True) * (totals / max(totals.sum(), 1))
    lift = np.divide(counts, expected, out=np.ones(counts.shape), where=(counts > 0) & (expected > 0))
    scores: Floats = (counts * np.log2(lift)).sum(axis=1)
    return scores
