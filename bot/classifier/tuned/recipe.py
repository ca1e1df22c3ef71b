"""The tuned recipe as the engine sees it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.association import chi_square
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.recipe import Layers, Progress, Scorer, Weighed
from moodbayes.classifier.tuned.characters import fold, spell
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.scoring import TunedScorer
from moodbayes.classifier.tuned.weighing import weigh
from moodbayes.classifier.tuned.words import terms


class Tuned:
    """
    >>> from moodbayes.classifier.model import Model
    >>> model = Model(Tuned()).learned(["great food", "awful food"], ["positive", "negative"])
    >>> [verdict.label for verdict in model.classify(["so great", "AWFUL"])]
    ['positive', 'negative']
    """

    version = 6
    counts_repeats = False
    pins_imports = True

    def features(self, texts: Sequence[str]) -> Features:
        return extract(fold(texts)).features()

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        return terms(spell(fold(texts)))

    def weigh(
        self, texts: Sequence[str], classes: Ints, layers: Layers, *, into_chat: bool, progress: Progress
    ) -> Weighed:
        return weigh(texts, classes, layers, into_chat=into_chat, progress=progress)

    def scorer(self, layers: Layers) -> Scorer:
        return TunedScorer(layers)

    def rankable(self, counts: Counts) -> Counts:
        return counts

    def term_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)
