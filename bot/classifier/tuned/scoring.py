"""Applies the counts to texts."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.certainty import sure_from
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import HASH_BITS, Features
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.recipe import Evidence, Scores
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.confidence import LARGE_BASE_EXAMPLES, NEUTRAL_LEAN, trust, understanding
from moodbayes.classifier.tuned.explaining import explain
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.likelihood import (
    chat_likelihoods,
    chat_priors,
    class_floors,
    count_scales,
    softmax,
    text_scales,
)

# The arrays of a larger batch outgrow the processor's cache, which costs a quarter of the speed.
_TEXTS_IN_CACHE = 512
_HASH_BITS, _ZERO = np.array(HASH_BITS), np.array(0.0)


class Taught(NamedTuple):
    """What a chat's counts say of some texts."""

    logs: Floats
    """A row for each feature."""
    priors: Floats
    """A row for each text."""


class Judge:
    """Turns the log likelihoods of features into verdicts, for a model with so many examples in each class."""

    def __init__(self, in_base: Ints, in_all: Ints) -> None:
        self._floors = class_floors(in_all)
        self.has_large_base = in_base.sum() >= LARGE_BASE_EXAMPLES
        self._sure_from = np.array(sure_from(int(np.count_nonzero(in_all))))

    def taught(self, logs: Floats, totals: Ints | Floats, ids: Ints, summary_ids: Ints) -> Taught:
        """From the chat's log likelihoods of `ids`, which this changes, and its class totals."""
        if self.has_large_base:
            # Most texts share a summary with some correction, so a few corrections would only add noise to them.
            logs[ids.searchsorted(summary_ids)] = 0
        # A summary's group tells Chinese from the rest, so teaching one language leaves the other's prior alone.
        return Taught(logs, chat_priors(totals).take(summary_ids[0] >> _HASH_BITS, axis=0))

    def __call__(self, features: Features, groups: Ints, base: Floats, chat: Taught | None) -> Scores:
        lengths = features.lengths()
        scale = text_scales(lengths)
        scores = features.sum_by_text(base).T * scale
        points = understanding(features, groups, base)
        strange = points <= _ZERO
        if self.has_large_base and np.count_nonzero(strange):
            trusted = trust(points, lengths)
            scores = scores * trusted + NEUTRAL_LEAN * (1 - trusted)
        if chat is not None:
            scores += features.sum_by_text(chat.logs).T * scale + chat.priors.T
            if np.count_nonzero(strange):
                strange = understanding(features, groups, base, chat.logs) <= _ZERO
        probabilities = softmax(scores + self._floors)
        return Scores(probabilities.T, (np.maximum.reduce(probabilities) < self._sure_from) | strange)


def base_and_chat(layers: Layers) -> tuple[Counts, Counts]:
    return layers.starter.plus(*layers.shared.segments), Counts(layers.starter.width, layers.chat.segments)


class TunedScorer:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._base, self._chat = base_and_chat(layers)

    def score(self, texts: Sequence[str]) -> Scores:
        if len(texts) > _TEXTS_IN_CACHE:
            halves = self.score(texts[: len(texts) // 2]), self.score(texts[len(texts) // 2 :])
            probabilities, unsure = zip(*halves, strict=True)
            return Scores(np.concatenate(probabilities), np.concatenate(unsure))
        extraction = extract(fold(texts))
        features = extraction.features()
        return self._judge(features, *self._look_up(features.ids, extraction.summary_ids))

    def explain(self, text: str) -> tuple[Scores, list[Evidence]]:
        codes = fold([text])
        extraction = extract(codes)
        features = extraction.features()
        groups, base, chat = self._look_up(features.ids, extraction.summary_ids)
        scores = self._judge(features, groups, base, chat)
        points = understanding(features, groups, base)
        if self._judge.has_large_base and points[0] < 0:
            base *= trust(points, features.lengths())
        chat_logs = np.zeros(base.shape) if chat is None else chat.logs
        return scores, explain(codes, extraction, features.ids, base, chat_logs)

    def _look_up(self, ids: Ints, summary_ids: Ints) -> tuple[Ints, Floats, Taught | None]:
        """Each feature's group, and its log likelihoods in the base and in the chat, if that taught any."""
        groups = ids >> _HASH_BITS
        counts = self._base.features.lookup(ids).astype(np.float64)
        base = np.log1p(counts * self._scales.take(groups, axis=0))
        chat = self._chat
        if not chat.features:
            return groups, base, None
        logs = chat_likelihoods(chat.features.lookup(ids), counts, base)
        return groups, base, self._judge.taught(logs, chat.totals, ids, summary_ids)

    @cached_property
    def _scales(self) -> Floats:
        return count_scales(self._base.totals)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._base.examples, self._layers.examples)
