"""Applies the counts to texts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from moodbayes.classifier.features import HASH_BITS, Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.recipe import Evidence, Layers, Scores
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.doubt import NEUTRAL_LEAN, SURE_FROM, WELL_READ_FROM, trust, understanding
from moodbayes.classifier.tuned.explaining import explain
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.likelihood import chat_scales, class_floors, count_scales, softmax, text_scales

# The arrays of a larger batch outgrow the processor's cache, which costs a quarter of the speed.
_TEXTS_IN_CACHE = 512
_HASH_BITS, _ZERO = np.array(HASH_BITS), np.array(0.0)


class Judge:
    """Turns the log likelihoods of features into verdicts, for a model with so many examples in each class."""

    def __init__(self, in_base: Ints, in_all: Ints) -> None:
        self._floors = class_floors(in_all)
        self.well_read = in_base.sum() >= WELL_READ_FROM
        # A model that knows a single class is certain of everything, and so is never sure.
        self._sure_from = np.array(SURE_FROM if np.count_nonzero(in_all) > 1 else np.inf)

    def __call__(self, features: Features, groups: Ints, base: Floats, chat: Floats | None) -> Scores:
        lengths = features.lengths()
        scale = text_scales(lengths)
        scores = features.sum_by_text(base).T * scale
        points = understanding(features, groups, base)
        strange = points <= _ZERO
        if self.well_read and np.count_nonzero(strange):
            trusted = trust(points, lengths)
            scores = scores * trusted + NEUTRAL_LEAN * (1 - trusted)
        if chat is not None:
            scores += features.sum_by_text(chat).T * scale
            if np.count_nonzero(strange):
                strange = understanding(features, groups, base, chat) <= _ZERO
        probabilities = softmax(scores + self._floors)
        return Scores(probabilities.T, (np.maximum.reduce(probabilities) < self._sure_from) | strange)


class TunedScorer:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers

    def score(self, texts: Sequence[str]) -> Scores:
        if len(texts) > _TEXTS_IN_CACHE:
            halves = self.score(texts[: len(texts) // 2]), self.score(texts[len(texts) // 2 :])
            probabilities, unsure = zip(*halves, strict=True)
            return Scores(np.concatenate(probabilities), np.concatenate(unsure))
        features = extract(fold(texts)).features()
        return self._judge(features, *self._look_up(features.ids))

    def explain(self, text: str) -> list[Evidence]:
        codes = fold([text])
        extraction = extract(codes)
        features = extraction.features()
        groups, base, chat = self._look_up(features.ids)
        points = understanding(features, groups, base)
        if self._judge.well_read and points[0] < 0:
            base *= trust(points, features.lengths())
        return explain(codes, extraction, features.ids, base, np.zeros(base.shape) if chat is None else chat)

    def _look_up(self, ids: Ints) -> tuple[Ints, Floats, Floats | None]:
        """Each feature's group, and its log likelihoods in the base and in the chat, if that taught any."""
        groups = ids >> _HASH_BITS
        counts = self._layers.base.features.lookup(ids).astype(np.float64)
        base = np.log1p(counts * self._scales.take(groups, axis=0))
        chat = self._layers.chat.features
        return groups, base, np.log1p(chat.lookup(ids) * chat_scales(counts)) if chat.tables else None

    @cached_property
    def _scales(self) -> Floats:
        return count_scales(self._layers.base.features.totals)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._layers.base.examples, self._layers.whole.examples)
