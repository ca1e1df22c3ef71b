"""Naive Bayes as the textbooks give it: every token, repeats counted, add-one smoothing."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.association import chi_square
from moodbayes.classifier.classic.multinomial import Likelihoods
from moodbayes.classifier.classic.recipe import Classic
from moodbayes.classifier.classic.tokens import Cutter, cut
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.vocabulary import Vocabulary


class Textbook(Classic):
    """The vocabulary below is 好 and 差, so 好 has a likelihood of 3/4 if good and 1/3 if bad.

    >>> from moodbayes.classifier.model import Model
    >>> model = Model(Textbook(("bad", "good"))).learned(["好", "好", "差"], ["good", "good", "bad"])
    >>> round(model.classify(["好"])[0].confidence, 3), round((2 / 3 * 3 / 4) / (2 / 3 * 3 / 4 + 1 / 3 * 1 / 3), 3)
    (0.818, 0.818)
    """

    counts_repeated_texts = True

    def __init__(self, labels: Labels, cutter: Cutter = cut) -> None:
        super().__init__(labels, singles=True, pairs=False, repeats=True, cutter=cutter)

    def likelihoods(self, words: Vocabulary) -> Likelihoods:
        return Likelihoods(words.occurrences, words.totals, words.size)

    def rankable(self, words: Vocabulary) -> Vocabulary:
        return words

    def word_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)
