"""Scores a text by its words' counts and by how near its vector lies to each label's mean."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.features import HASH_BITS
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.recipe import Evidence, Scores
from moodbayes.classifier.tags.reading import VECTOR_LENGTH, read
from moodbayes.classifier.word_vectors import DIMENSIONS

DIMENSION_IDS: Ints = np.arange(DIMENSIONS) | 1 << HASH_BITS
"""Each label's sum of vectors is stored as the counts of these features, which are a group of their own."""

_VECTOR_GAIN, _WORD_GAIN, _SMOOTHING = 10, 1.2, 0.5
_COMMON_PART_REMOVED = 0.75
_LEAST_FIT = 0.4  # The cosine with a label's mean from which a text is about that subject at all.
_LEAST_WORDS_SHARED = 0.5


class TagScorer:
    def __init__(self, layers: Layers) -> None:
        self._counts = layers.starter.plus(*layers.shared.segments, *layers.chat.segments)
        self._is_taught = self._counts.examples > 0

    def score(self, texts: Sequence[str]) -> Scores:
        """Unsure means that even the likeliest label does not fit."""
        if not self._is_taught.any():
            width = self._counts.width
            return Scores(np.full((len(texts), width), 1 / width), np.ones(len(texts), np.bool))
        features, whole_vectors = read(texts)
        vectors, (means, contrasts, common) = whole_vectors / VECTOR_LENGTH, self._directions
        counts, lengths = self._counts.features.lookup(features.ids), np.maximum(features.lengths(), 1)[:, None]
        by_words = features.sum_by_text(np.log1p(counts * self._scales / _SMOOTHING)) / np.sqrt(lengths)
        scores = _VECTOR_GAIN * (vectors - common) @ contrasts.T + _WORD_GAIN * by_words
        odds = np.exp(
            scores - scores[:, self._is_taught].max(axis=1, keepdims=True), where=self._is_taught, out=0 * scores
        )
        likeliest = odds.argmax(axis=1)
        fits = np.einsum("td,td->t", vectors, means[likeliest]) >= _LEAST_FIT
        # Jargon and other languages have no vectors, so there the words alone must tell.
        is_shared = counts[features.columns, likeliest[features.rows]] > 0
        shared = np.bincount(features.rows, is_shared, len(texts)) / lengths[:, 0]
        fits |= (shared >= _LEAST_WORDS_SHARED) & ~whole_vectors.any(axis=1)
        return Scores(odds / odds.sum(axis=1, keepdims=True), ~fits)

    def explain(self, texts: Sequence[str]) -> tuple[Scores, list[list[Evidence]]]:
        return self.score(texts), [[] for _ in texts]

    @cached_property
    def _scales(self) -> Floats:
        """As if each label had been taught equally many words."""
        totals = self._counts.totals[0]
        scales: Floats = totals[self._is_taught].mean() / np.maximum(totals, 1)
        return scales

    @cached_property
    def _directions(self) -> tuple[Floats, Floats, Floats]:
        """Of each label's mean, the same without what the labels have in common, and that common part."""
        means = (
            self._counts.features.lookup(DIMENSION_IDS).T
            / np.maximum(self._counts.examples, 1)[:, None]
            / VECTOR_LENGTH
        )
        common = _COMMON_PART_REMOVED * means[self._is_taught].mean(axis=0)
        return _unit(means), _unit(means - common), common


def _unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return scaled
