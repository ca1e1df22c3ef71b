"""A recipe and its counts: everything needed to judge a text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.counting import count_words, segment_of
from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label, Labels, class_numbers
from moodbayes.classifier.layers import Change, Destination, Layers
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.recipe import Evidence, Recipe, Scores
from moodbayes.classifier.table import Table
from moodbayes.classifier.words import WordCounts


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
        self.labels = recipe.labels
        self.layers = layers or Layers.empty(len(self.labels))
        self._scorer = recipe.scorer(self.layers)
        self._pins = [counts.pins for counts in (*self.layers.shared, *self.layers.chat) if counts.pins]

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        """The one scoring path, for one text or many."""
        verdicts: list[Verdict] = []
        for part in batches(texts):
            verdicts += self._verdicts(self._scorer.score(texts[part]))
        return self._with_taught_labels(texts, verdicts)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """A row for each text, by the counts alone."""
        parts = [self._scorer.score(texts[part]).probabilities for part in batches(texts)]
        return np.concatenate(parts) if parts else np.empty((0, len(self.labels)))

    def score(self, text: str) -> Verdict:
        """By the counts alone, even if the text itself was taught."""
        return self._verdicts(self._scorer.score([text]))[0]

    def explain(self, text: str) -> Explained:
        return self.explain_many([text])[0]

    def explain_many(self, texts: Sequence[str]) -> list[Explained]:
        explained: list[Explained] = []
        for part in batches(texts):
            scores, evidence = self._scorer.explain(texts[part])
            scored = self._verdicts(scores)
            explained += map(Explained, self._with_taught_labels(texts[part], scored[:]), scored, evidence)
        return explained

    def evaluate(self, texts: Sequence[str], labels: Sequence[Label], among: Labels = ()) -> Report:
        """`among` may add labels that the model lacks."""
        verdicts = self.classify(texts)
        unsure = sum(verdict.unsure for verdict in verdicts)
        return Report.of(among or self.labels, labels, (verdict.label for verdict in verdicts), unsure)

    def plus(self, change: Change, *, into_chat: bool) -> "Model":
        if not self.recipe.scores_with_words:
            change = replace(change, words=WordCounts.empty(len(self.labels)))
        return Model(self.recipe, self.layers.plus(change, into_chat=into_chat))

    def learned(self, texts: Sequence[str], labels: Sequence[Label], *, into_chat: bool = False) -> "Model":
        """Learn in memory alone, with no exact matching. One text is a correction, and more are an import."""
        classes, destination = class_numbers(self.labels, labels), Destination(into_chat, imported=len(texts) > 1)
        features = Table.empty(len(self.labels))
        for block in self.recipe.weigh(texts, classes, self.layers, destination):
            features = block.features_so_far
        words = count_words(self.recipe, texts if self.recipe.scores_with_words else [], classes)
        change = Change.of(segment_of(features, classes), words, imported=destination.imported)
        return self.plus(change, into_chat=into_chat)

    def _verdicts(self, scores: Scores) -> list[Verdict]:
        """A tie goes to the earlier label."""
        likeliest = map(self.labels.__getitem__, scores.probabilities.argmax(axis=1).tolist())
        probabilities = map(dict, map(zip, repeat(self.labels), scores.probabilities.tolist()))
        return list(map(Verdict, likeliest, probabilities, scores.unsure.tolist(), repeat(False)))

    def _with_taught_labels(self, texts: Sequence[str], verdicts: list[Verdict]) -> list[Verdict]:
        """No weighting flips every corrected text, so taught texts get their label by exact match. A chat's wins."""
        if not self._pins:
            return verdicts
        fingerprints: Ints = np.fromiter(map(fingerprint, texts), np.int64, len(texts))
        for pins in self._pins:
            for row, number in zip(*pins.lookup(fingerprints).nonzero(), strict=True):
                label = self.labels[number]
                verdicts[row] = Verdict(label, {other: float(other == label) for other in self.labels}, False, True)
        return verdicts
