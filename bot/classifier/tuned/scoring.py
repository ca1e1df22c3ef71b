"""Applies the counts to texts: first the base, then each body of lessons on top of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.certainty import sure_from
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import HASH_BITS, Features
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Evidence, Scores
from moodbayes.classifier.tuned import lessons
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.confidence import LARGE_BASE_EXAMPLES, NEUTRAL_LEAN, trust, understanding
from moodbayes.classifier.tuned.explaining import explain
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.likelihood import class_floors, count_scales, overall, softmax, text_scales

# The arrays of a larger batch outgrow the processor's cache, which costs a quarter of the speed.
_TEXTS_IN_CACHE = 512
# The starter has no counts for other scripts.
_SMALLEST_GROUP_TOTAL = 1e6
_HASH_BITS, _ZERO = np.array(HASH_BITS), np.array(0.0)


class Batch:
    """Some texts' features, and what the base says of them."""

    def __init__(self, features: Features, summary_ids: Ints, counts: Floats, scales: Floats, is_large: bool) -> None:
        self.features, self.summary_ids, self.counts, self.has_large_base = features, summary_ids, counts, is_large
        self.groups = features.ids >> _HASH_BITS
        self.logs: Floats = np.log1p(counts * scales.take(self.groups, axis=0))
        self.lengths = features.lengths()
        self.scale = text_scales(self.lengths)
        self.scores = features.sum_by_text(self.logs).T * self.scale
        """A row for each class."""
        points = understanding(features, self.groups, self.logs)
        self.is_unknown = points <= _ZERO
        self.trust: Floats | float = 1.0
        if is_large and np.count_nonzero(self.is_unknown):
            self.trust = trust(points, self.lengths)
            self.scores = self.scores * self.trust + NEUTRAL_LEAN * (1 - self.trust)

    @cached_property
    def _caution(self) -> Floats:
        return lessons.caution(self.counts, self.logs)

    def lesson_logs(self, counts: Floats, summary: lessons.Summary) -> Floats:
        logs: Floats = np.log1p(counts / self._caution)
        if not self.has_large_base:
            return logs * lessons.GAIN
        logs *= summary.gain
        logs[self.features.ids.searchsorted(self.summary_ids)] *= summary.summary_share
        return logs

    def shift(self, logs: Floats, summary: lessons.Summary) -> Floats:
        """What lessons with these log likelihoods add to the scores of texts that resemble them."""
        # A summary's group tells Chinese from the rest, so teaching one language leaves the other's prior alone.
        priors = summary.priors.take(self.summary_ids[0] >> _HASH_BITS, axis=0)
        shifts = self.features.sum_by_text(logs) * self.scale[:, None] + priors
        return (lessons.among_covered(shifts, summary.coverage) + summary.lean if self.has_large_base else shifts).T


class Effect(NamedTuple):
    """Of one body of lessons on a batch."""

    source: "Lessons"
    logs: Floats
    strength: Floats | float
    """For each text, from its resemblance to the lessons."""


@dataclass(frozen=True)
class Lessons:
    place: Destination
    counts: Counts

    @cached_property
    def summary(self) -> lessons.Summary:
        return lessons.Summary.of(self.counts.totals, self.counts.examples, imported=self.place.imported)


class TunedScorer:
    """The base is the starter. Without one, it is what the shared model was taught."""

    def __init__(self, layers: Layers) -> None:
        self.has_starter = bool(layers.starter.segments)
        self.base = layers.starter if self.has_starter else layers.starter.plus(*layers.shared.segments)
        self.has_large_base = bool(self.base.examples.sum() >= LARGE_BASE_EXAMPLES)
        scopes = [(False, layers.shared), (True, layers.chat)] if self.has_starter else [(True, layers.chat)]
        self.lessons = [
            Lessons(Destination(in_chat, imported), counts)
            for in_chat, layer in scopes
            for imported, counts in ((True, layer.imported), (False, layer.corrected))
            if counts.segments
        ]
        self._floors = class_floors(layers.examples)
        self._sure_from = np.array(sure_from(int(np.count_nonzero(layers.examples))))

    def score(self, texts: Sequence[str]) -> Scores:
        if len(texts) > _TEXTS_IN_CACHE:
            halves = self.score(texts[: len(texts) // 2]), self.score(texts[len(texts) // 2 :])
            probabilities, unsure = zip(*halves, strict=True)
            return Scores(np.concatenate(probabilities), np.concatenate(unsure))
        extraction = extract(fold(texts))
        batch = self.batch(extraction.features(), extraction.summary_ids)
        return self._scores(batch, self.effects(batch, self.lessons))

    def explain(self, texts: Sequence[str]) -> tuple[Scores, list[list[Evidence]]]:
        codes = fold(texts)
        extraction = extract(codes)
        batch = self.batch(features := extraction.features(), extraction.summary_ids)
        effects = self.effects(batch, self.lessons)

        def by_entry(logs: Floats, factors: Floats | float) -> Floats:
            scaled: Floats = logs.take(features.columns, axis=0) * (batch.scale * factors)[features.rows, None]
            return scaled

        by_scope = [by_entry(batch.logs, batch.trust), np.zeros((len(features.rows), batch.logs.shape[1]))]
        for source, logs, strength in effects:
            limited = lessons.among_covered(logs, source.summary.coverage) if self.has_large_base else logs
            by_scope[source.place.into_chat] += by_entry(limited, strength)
        return self._scores(batch, effects), explain(texts, codes, extraction, features, *by_scope)

    def batch(self, features: Features, summary_ids: Ints) -> Batch:
        counts = self.base.features.lookup(features.ids).astype(np.float64)
        return Batch(features, summary_ids, counts, self._scales, self.has_large_base)

    def effects(self, batch: Batch, sources: Sequence[Lessons]) -> list[Effect]:
        effects = []
        for source in sources:
            counts = source.counts.features.lookup(batch.features.ids).astype(np.float64)
            strength: Floats | float = 1.0
            if self.has_large_base and (least := source.summary.benefit_of_doubt) < 1:
                ratios = source.summary.group_totals / self._group_totals
                alike = lessons.resemblance(
                    batch.features, batch.groups, overall(counts), overall(batch.counts), ratios
                )
                strength = least + (1 - least) * alike
            effects.append(Effect(source, batch.lesson_logs(counts, source.summary), strength))
        return effects

    def _scores(self, batch: Batch, effects: Sequence[Effect]) -> Scores:
        probabilities, is_unknown = softmax(log_scores(batch, effects) + self._floors), batch.is_unknown
        if effects and np.count_nonzero(is_unknown):
            taught = np.sum([effect.logs for effect in effects], axis=0)
            is_unknown = understanding(batch.features, batch.groups, batch.logs, taught) <= _ZERO
        return Scores(probabilities.T, (np.maximum.reduce(probabilities) < self._sure_from) | is_unknown)

    @cached_property
    def _group_totals(self) -> Floats:
        return np.maximum(overall(self.base.totals), _SMALLEST_GROUP_TOTAL)

    @cached_property
    def _scales(self) -> Floats:
        return count_scales(self.base.totals)


def log_scores(batch: Batch, effects: Sequence[Effect]) -> Floats:
    scores = batch.scores
    for source, logs, strength in effects:
        scores = scores + batch.shift(logs, source.summary) * strength
    return scores
