"""A recipe and its counts: everything needed to judge a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.counting import batches, count, fingerprint
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.labels import LABELS, Ints, Label, class_numbers
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.recipe import Evidence, Layers, Recipe, Scores, no_progress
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


class Explained(NamedTuple):
    verdict: Verdict
    scored: Verdict
    """By the counts alone, which differs from `verdict` for a taught text."""
    evidence: list[Evidence]


class Model:
    """Immutable: learning makes a new model that shares the old one's counts."""

    def __init__(self, recipe: Recipe, layers: Layers | None = None) -> None:
        self.recipe = recipe
        self.layers = layers or Layers.of(Counts())
        self._scorer = recipe.scorer(self.layers)

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        """The one scoring path, for one text or many."""
        verdicts: list[Verdict] = []
        for part in batches(texts):
            verdicts += _verdicts(self._scorer.score(texts[part]))
        return self._recall_taught(texts, verdicts)

    def explain(self, text: str) -> Explained:
        scores, evidence = self._scorer.explain(text)
        [scored] = _verdicts(scores)
        return Explained(self._recall_taught([text], [scored])[0], scored, evidence)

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

    def _recall_taught(self, texts: Sequence[str], verdicts: list[Verdict]) -> list[Verdict]:
        """No weighting flips every corrected text, so taught texts get their label by exact match."""
        if not self.layers.whole.pins.tables:
            return verdicts
        prints: Ints = np.fromiter(map(fingerprint, texts), np.int64, len(texts))
        for layer in (self.layers.base, self.layers.chat):
            if layer.pins.tables:
                for row, taught in zip(*layer.pins.lookup(prints).nonzero(), strict=True):
                    label = LABELS[taught]
                    verdicts[row] = Verdict(label, {other: float(other == label) for other in LABELS}, False, True)
        return verdicts


def _verdicts(scores: Scores) -> list[Verdict]:
    """A tie goes to the earlier of `LABELS`."""
    rows = zip(
        scores.probabilities.argmax(axis=1).tolist(), scores.probabilities.tolist(), scores.unsure.tolist(), strict=True
    )
    return [
        Verdict(LABELS[best], {"negative": low, "neutral": middle, "positive": high}, unsure, False)
        for best, (low, middle, high), unsure in rows
    ]
