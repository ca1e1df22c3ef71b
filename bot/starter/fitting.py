"""Chooses each example's weight so that Naive Bayes over the weighted counts predicts the labels best.

The model stays a table of counts; only the weights are fitted, by gradient descent on their logarithms.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.features import GROUPS, HASH_BITS
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.likelihood import TOTAL_SMOOTHING, UNIT, count_scales, softmax, text_scales
from moodbayes.classifier.tuned.recipe import Tuned


@dataclass(frozen=True)
class Descent:
    steps: int = 20
    rate: float = 0.3
    pull: float = 0.15
    """Draws each weight back to its example's importance."""
    penalty: float = 0.2
    """Draws each feature's log likelihoods together."""


@dataclass(frozen=True)
class Presence:
    """Which texts have which features, with each text's number of features before any were dropped."""

    matrix: sparse.csr_array
    ids: Ints
    sizes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Presence":
        parts = [Tuned().features(texts[part]) for part in batches(texts)]
        ids = np.unique(np.concatenate([part.ids for part in parts]))
        blocks = [
            sparse.csr_array(
                (np.ones(len(part.rows), np.float32), (part.rows, ids.searchsorted(part.ids)[part.columns])),
                (part.size, len(ids)),
            )
            for part in parts
        ]
        matrix = sparse.vstack(blocks, format="csr")
        return cls(matrix, ids, np.diff(matrix.indptr))

    def keeping(self, kept: np.ndarray) -> "Presence":
        return Presence(self.matrix[:, np.flatnonzero(kept)], self.ids[kept], self.sizes)

    def texts_with_each(self) -> Ints:
        return np.bincount(self.matrix.indices, minlength=len(self.ids))

    def count(self, classes: Ints, weights: np.ndarray) -> Floats:
        counts: Floats = self.matrix.T @ (np.eye(len(SENTIMENTS))[classes] * weights[:, None])
        return counts

    def influence(self, classes: Ints, weights: Ints) -> Floats:
        """How far each feature moves a verdict, times the number of texts that it moves."""
        groups, counts = self.ids >> HASH_BITS, self.count(classes, weights)
        logs = np.log1p(counts * count_scales(_by_group(groups, counts))[groups])
        influence: Floats = np.ptp(logs, axis=1) * self.texts_with_each()
        return influence


def fit_weights(presence: Presence, classes: Ints, importance: Floats, offsets: Floats, descent: Descent) -> Ints:
    """`offsets` are added to each example's log scores, so the counts need not explain what they do."""
    start = np.log(importance * UNIT)
    logs = start.copy()
    drift = np.zeros(len(logs))
    spread = np.zeros(len(logs))
    for step in range(1, descent.steps + 1):
        slope = _slope(presence, classes, importance, offsets, np.exp(logs), descent.penalty)
        # Adam, but damped for examples whose slope is slight.
        drift = 0.7 * drift + 0.3 * slope
        spread = 0.9 * spread + 0.1 * slope**2
        size = np.sqrt(spread / (1 - 0.9**step))
        rate = descent.rate * np.sqrt(1 - step / (descent.steps + 1))
        logs -= rate * (drift / (size + 0.1 * size.mean()) + descent.pull * (logs - start))
    weights: Ints = np.rint(np.exp(logs)).astype(np.int64)
    return weights


def _slope(
    presence: Presence, classes: Ints, importance: Floats, offsets: Floats, weights: Floats, penalty: float
) -> Floats:
    """The gradient of the penalised log loss with respect to the log of each weight."""
    groups = presence.ids >> HASH_BITS
    counts = presence.count(classes, weights)
    totals = _by_group(groups, counts)
    scales = count_scales(totals)[groups]
    scaled = counts * scales
    logs = np.log1p(scaled)
    text_scale = text_scales(presence.sizes)[:, None]
    errors = softmax((presence.matrix @ logs * text_scale + offsets).T).T - np.eye(len(SENTIMENTS))[classes]

    by_log = presence.matrix.T @ (errors * text_scale * importance[:, None])
    by_scaled = (by_log + penalty * (logs - logs.mean(axis=1, keepdims=True))) / (1 + scaled)
    by_total = -_by_group(groups, by_scaled * scaled) / (totals + TOTAL_SMOOTHING)
    by_weight = presence.matrix @ (by_scaled * scales + by_total[groups])
    slope: Floats = by_weight[np.arange(len(classes)), classes] * weights
    return slope


def _by_group(groups: Ints, rows: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, column, GROUPS) for column in rows.T])
