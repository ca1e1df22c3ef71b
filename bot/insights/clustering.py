"""Groups passages by subject: k-means on their vectors, refined by Naive Bayes on their words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.word_vectors import Vectors, sums, unit

NEIGHBOURS, SMOOTHING_PASSES = 10, 2
STARTS, K_MEANS_PASSES, BAYES_PASSES = 8, 15, 5
VECTOR_GAIN, WORD_GAIN, WORD_SMOOTHING = 10, 1.5, 0.3

_BLOCK = 512


class Passages(NamedTuple):
    """Messages or parts of them."""

    vectors: Vectors
    words: Ints
    owners: Ints
    """The passage of each of `words`, sorted."""

    def only(self, chosen: Bools) -> "Passages":
        is_in = chosen[self.owners]
        return Passages(self.vectors[chosen], self.words[is_in], (chosen.cumsum() - 1)[self.owners[is_in]])


@dataclass(frozen=True)
class Clusters:
    centres: Vectors
    log_likelihoods: Vectors
    """A row for each word, a column for each cluster."""

    @classmethod
    def of(cls, passages: Passages, memberships: Vectors, vocabulary_size: int) -> "Clusters":
        seen = np.flatnonzero(np.bincount(passages.words, minlength=vocabulary_size) > 1)
        counts = [np.bincount(passages.words, each[passages.owners], vocabulary_size)[seen] for each in memberships.T]
        smoothed, logs = np.array(counts).T + WORD_SMOOTHING, np.zeros((vocabulary_size, len(counts)), np.float32)
        logs[seen] = np.log(smoothed / np.maximum(smoothed.sum(axis=0), 1))
        return cls(unit(memberships.T @ passages.vectors), logs)

    def scores(self, passages: Passages) -> Vectors:
        """Log odds, with a row for each passage."""
        number = len(passages.vectors)
        lengths = np.sqrt(np.maximum(np.bincount(passages.owners, minlength=number), 1), dtype=np.float32)
        by_words = sums(self.log_likelihoods, passages.words, passages.owners, number) / lengths[:, None]
        return (VECTOR_GAIN * (passages.vectors @ self.centres.T) + WORD_GAIN * by_words).astype(np.float32, copy=False)


def find_clusters(passages: Passages, number: int, vocabulary_size: int) -> Clusters:
    """The same every time. There may be fewer than `number`, if there are fewer different passages."""
    chance, smoothed = np.random.default_rng(0), _smoothed(passages.vectors, number)
    tries = (_k_means(smoothed, number, chance) for _ in range(STARTS))
    similarities = max(tries, key=lambda each: float(each.max(axis=1).sum()))
    memberships = _nearest(similarities)
    for _ in range(BAYES_PASSES):
        scores = Clusters.of(passages, memberships[:, memberships.any(axis=0)], vocabulary_size).scores(passages)
        memberships = np.exp(scores - scores.max(axis=1, keepdims=True))
        memberships /= memberships.sum(axis=1, keepdims=True)
    return Clusters.of(passages, memberships, vocabulary_size)


def nearest(queries: Vectors, among: Vectors, number: int) -> Ints:
    """For each query, the places of the `number` most similar, in order."""
    found, step, ties = [], max(_BLOCK * 4000 // len(among), 1), tie_breakers(len(among))
    for start in range(0, len(queries), step):
        distances = -queries[start : start + step] @ among.T
        distances += ties
        places = distances.argpartition(number - 1, axis=1)[:, :number]
        found.append(
            np.take_along_axis(places, np.take_along_axis(distances, places, 1).argsort(axis=1, kind="stable"), 1)
        )
    return np.vstack(found)


def tie_breakers(number: int) -> Vectors:
    """Equal texts would otherwise be taken in the order of their dates, and look like a burst."""
    return np.random.default_rng(0).uniform(0, 0.001, number).astype(np.float32)


def _smoothed(vectors: Vectors, clusters: int) -> Vectors:
    """A short text's vector is noisy, and the mean of its neighbours' less so."""
    neighbours = nearest(vectors, vectors, min(NEIGHBOURS, len(vectors) // (4 * clusters)) + 1)
    for _ in range(SMOOTHING_PASSES):
        vectors = unit(vectors[neighbours].sum(axis=1))
    return vectors


def _k_means(vectors: Vectors, number: int, chance: np.random.Generator) -> Vectors:
    """The cosine of each vector with each centre, from a greedy k-means++ start."""
    centres = [vectors[chance.integers(len(vectors))]]
    distances = 1 - vectors @ centres[0]
    while len(centres) < number and distances.max() > 1e-3:
        odds = np.square(distances, dtype=np.float64)
        candidates = vectors[chance.choice(len(vectors), 4, p=odds / odds.sum())]
        with_each = np.minimum(distances, 1 - candidates @ vectors.T)
        best = with_each.sum(axis=1).argmin()
        centres.append(candidates[best])
        distances = with_each[best]
    similarities: Vectors = vectors @ np.array(centres).T
    for _ in range(K_MEANS_PASSES):
        similarities = vectors @ unit(_nearest(similarities).T @ vectors).T
    return similarities


def _nearest(similarities: Vectors) -> Vectors:
    one_hot: Vectors = np.eye(similarities.shape[1], dtype=np.float32)[similarities.argmax(axis=1)]
    return one_hot
