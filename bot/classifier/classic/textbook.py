"""Naive Bayes as the textbooks give it: every token, repeats counted, add-one smoothing."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.association import chi_square
from moodbayes.classifier.classic.recipe import Classic
from moodbayes.classifier.classic.tokens import Cutter, cut
from moodbayes.classifier.counts import Counts, Stack
from moodbayes.classifier.labels import Floats, Ints


class Textbook(Classic):
    """The vocabulary below is 好 and 差, so 好 has a likelihood of 3/4 if positive and 1/3 if negative.

    >>> from moodbayes.classifier.model import Model
    >>> model = Model(Textbook()).learned(["好", "好", "差"], ["positive", "positive", "negative"])
    >>> round(model.classify(["好"])[0].confidence, 3), round((2 / 3 * 3 / 4) / (2 / 3 * 3 / 4 + 1 / 3 * 1 / 3), 3)
    (0.818, 0.818)
    """

    counts_repeats = True

    def __init__(self, cutter: Cutter = cut) -> None:
        super().__init__(words=True, pairs=False, repeats=True, cutter=cutter)

    def vocabulary(self, counts: Counts) -> Stack:
        return counts.features

    def rankable(self, counts: Counts) -> Counts:
        return counts

    def term_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)
