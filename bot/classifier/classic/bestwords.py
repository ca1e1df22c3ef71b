"""Naive Bayes over the presence of the N words or pairs that best tell the classes apart."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.association import chi_square
from moodbayes.classifier.classic.collocations import with_collocations
from moodbayes.classifier.classic.multinomial import Likelihoods
from moodbayes.classifier.classic.options import FeatureKind, ScoreName
from moodbayes.classifier.classic.recipe import Classic
from moodbayes.classifier.classic.tokens import Cutter, cut
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.errors import MoodbayesError


class BestWords(Classic):
    """Every candidate is counted and the choice made when scoring, so the chosen set follows each correction."""

    counts_repeated_texts = False

    def __init__(
        self, labels: Labels, kind: FeatureKind, score: ScoreName, best: int, collocations: int, cutter: Cutter = cut
    ) -> None:
        if min(best, collocations) < 1:
            raise MoodbayesError("The numbers of best features and of collocations must be 1 or more.")
        super().__init__(labels, singles=kind != "collocations", pairs=kind != "words", repeats=False, cutter=cutter)
        self._score = score
        self._best = best
        self._collocations = collocations

    def likelihoods(self, words: Vocabulary) -> Likelihoods:
        return Likelihoods.selecting(self.best_ids(words), words.texts)

    def best_ids(self, words: Vocabulary) -> Ints:
        """The features at the top of the ranking, best first."""
        return word_ids(ranked.term for ranked in Ranking(self, words).top(self._best))

    def rankable(self, words: Vocabulary) -> Vocabulary:
        return with_collocations(words, self._score, self._collocations, self.singles) if self.pairs else words

    def word_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals) if self._score == "chi2" else summed_pmi(counts, totals)


def summed_pmi(counts: NDArray[np.integer], totals: Ints) -> Floats:
    """For each row of `counts`, nltk's `BigramAssocMeasures.pmi` with each class, times its count in that class.

    Unweighted, every word seen once in the smallest class would outrank all the others.

    >>> summed_pmi(np.array([[8, 0, 0], [1, 0, 0], [5, 0, 5]]), np.array([50, 0, 50])).tolist()
    [8.0, 1.0, 0.0]
    """
    expected = counts.sum(axis=1, keepdims=True) * (totals / max(totals.sum(), 1))
    lift = np.divide(counts, expected, out=np.ones(counts.shape), where=(counts > 0) & (expected > 0))
    scores: Floats = (counts * np.log2(lift)).sum(axis=1)
    return scores
