"""Applies the counts to texts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from moodbayes.classifier.features import GROUPS, HASH_BITS
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.recipe import Evidence, Layers, Scores
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.doubt import SURE_FROM, UNDERSTANDING
from moodbayes.classifier.tuned.explaining import explain
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.likelihood import chat_scales, class_floors, count_scales, overall, softmax, text_scales

_TEXTS_IN_CACHE = 512
"""The arrays of a larger batch outgrow the processor's cache, which costs a quarter of the speed."""
_HASH_BITS, _GROUPS, _ZERO = np.array(HASH_BITS), np.array(GROUPS), np.array(0.0)


class TunedScorer:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers

    def score(self, texts: Sequence[str]) -> Scores:
        if len(texts) > _TEXTS_IN_CACHE:
            halves = self.score(texts[: len(texts) // 2]), self.score(texts[len(texts) // 2 :])
            return Scores(*map(np.concatenate, zip(*halves, strict=True)))
        features = extract(fold(texts)).features()
        base, chat, points = self._look_up(features.ids)
        logs = base if chat is None else base + chat
        scores = features.sum_by_text(logs).T * text_scales(features.lengths()) + self._floors
        probabilities = softmax(scores)
        understanding = np.bincount(features.rows, points[features.columns], features.size)
        return Scores(probabilities.T, (np.maximum.reduce(probabilities) < self._sure_from) | (understanding <= _ZERO))

    def explain(self, text: str) -> list[Evidence]:
        codes = fold([text])
        extraction = extract(codes)
        features = extraction.features()
        base, chat, _ = self._look_up(features.ids)
        return explain(codes, extraction, features.ids, base, np.zeros_like(base) if chat is None else chat)

    def _look_up(self, ids: Ints) -> tuple[Floats, Floats | None, Floats]:
        """Each feature's log likelihoods in the base and in the chat, if it taught any, and its `UNDERSTANDING`."""
        groups = ids >> _HASH_BITS
        counts = self._layers.base.features.lookup(ids)
        base = np.log1p(counts.astype(np.float64) * self._scales.take(groups, axis=0))
        cells = overall(base).astype(np.bool) * _GROUPS + groups
        chat = None
        if self._layers.chat.features.tables:
            chat = np.log1p(self._layers.chat.features.lookup(ids) * chat_scales(counts))
            np.putmask(cells, overall(chat), groups + 2 * GROUPS)
        return base, chat, UNDERSTANDING[cells]

    @cached_property
    def _scales(self) -> Floats:
        return count_scales(self._layers.base.features.totals)

    @cached_property
    def _floors(self) -> Floats:
        return class_floors(self._layers.whole.examples)

    @cached_property
    def _sure_from(self) -> Floats:
        """A model that knows a single class is certain of everything, and so is never sure."""
        return np.array(SURE_FROM if np.count_nonzero(self._layers.whole.examples) > 1 else np.inf)
