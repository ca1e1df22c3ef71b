"""A recipe and its counts: everything needed to judge a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moodbayes.classifier.counting import batches, count, fingerprint
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.labels import LABELS, Ints, Label, class_numbers
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.recipe import Evidence, Layers, Recipe, no_progress
from moodbayes.classifier.segment import Segment


@dataclass(slots=True)
class Verdict:
    label: Label
    """The likeliest class, even when unsure."""
    probabilities: dict[Label, float]
    unsure: bool
    taught: bool
    """This very text was taught with this label."""

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]


class Model:
    """Immutable: learning makes a new model that shares the old one's counts."""

    def __init__(self, recipe: Recipe, layers: Layers | None = None) -> None:
        self.recipe = recipe
        self.layers = layers or Layers.of(Counts())
        self._scorer = recipe.scorer(self.layers)

    def classify(self, texts: Sequence[str], *, recall: bool = True) -> list[Verdict]:
        """The one scoring path, for one text or many. A tie goes to the earlier of `LABELS`.

        Without `recall`, taught texts are scored like any other.
        """
        verdicts: list[Verdict] = []
        for part in batches(texts):
            probabilities, unsure = self._scorer.score(texts[part])
            verdicts += [
                Verdict(LABELS[best], {"negative": low, "neutral": middle, "positive": high}, doubt, False)
                for best, (low, middle, high), doubt in zip(
                    probabilities.argmax(axis=1).tolist(), probabilities.tolist(), unsure.tolist(), strict=True
                )
            ]
        if recall and self.layers.whole.pins.tables:
            self._recall_taught(texts, verdicts)
        return verdicts

    def explain(self, text: str) -> list[Evidence]:
        return self._scorer.explain(text)

    def evaluate(self, texts: Sequence[str], labels: Sequence[Label]) -> Report:
        verdicts = self.classify(texts)
        predicted = class_numbers(verdict.label for verdict in verdicts)
        return Report.of(class_numbers(labels), predicted, sum(verdict.unsure for verdict in verdicts))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.recipe, self.layers.whole)

    @cached_property
    def chat_ranking(self) -> Ranking:
        return Ranking(self.recipe, self.layers.chat)

    def plus(self, segment: Segment, *, into_chat: bool) -> "Model":
        return Model(self.recipe, self.layers.plus(segment, into_chat=into_chat))

    def learned(self, texts: Sequence[str], labels: Sequence[Label], *, into_chat: bool = False) -> "Model":
        """Learn in memory alone, with no exact matching: for cross-validation and experiments."""
        classes = class_numbers(labels)
        weights, features = self.recipe.weigh(texts, classes, self.layers, into_chat=into_chat, progress=no_progress)
        return self.plus(count(self.recipe, texts, classes, weights, features=features), into_chat=into_chat)

    def _recall_taught(self, texts: Sequence[str], verdicts: list[Verdict]) -> None:
        """No weighting flips every corrected text, so taught texts get their label by exact match."""
        prints: Ints = np.fromiter(map(fingerprint, texts), np.int64, len(texts))
        for layer in (self.layers.base, self.layers.chat):
            if layer.pins.tables:
                for row, taught in zip(*layer.pins.lookup(prints).nonzero(), strict=True):
                    label = LABELS[taught]
                    verdicts[row] = Verdict(label, {other: float(other == label) for other in LABELS}, False, True)
