"""The tuned recipe as the engine sees it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.association import chi_square
from moodbayes.classifier.features import Features
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Scorer, Weighed
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Table
from moodbayes.classifier.tuned.characters import fold, spell
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.scoring import TunedScorer
from moodbayes.classifier.tuned.weighing import count_features, weigh
from moodbayes.classifier.tuned.words import distinct_words
from moodbayes.classifier.versions import tokenizer_version
from moodbayes.classifier.vocabulary import Vocabulary


class Tuned:
    """
    >>> from moodbayes.classifier.model import Model
    >>> model = Model(Tuned()).learned(["great food", "awful food"], ["positive", "negative"])
    >>> [verdict.label for verdict in model.classify(["so great", "AWFUL"])]
    ['positive', 'negative']
    """

    labels = SENTIMENTS
    version = 9
    scores_with_words = False
    repeats_words = False
    counts_repeated_texts = False
    pins_imports = True

    @property
    def tokenizer(self) -> str:
        return tokenizer_version("rjieba")

    def features(self, texts: Sequence[str]) -> Features:
        return extract(fold(texts)).features()

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        return distinct_words(spell(fold(texts)))

    def weigh(self, texts: Sequence[str], classes: Ints, layers: Layers, destination: Destination) -> Iterator[Weighed]:
        return weigh(texts, classes, layers, destination)

    def count_features(self, texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
        return count_features(texts, classes, weights)

    def scorer(self, layers: Layers) -> Scorer:
        return TunedScorer(layers)

    def rankable(self, words: Vocabulary) -> Vocabulary:
        return words

    def word_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)
