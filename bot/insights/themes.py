"""Finds what the messages are about, and which theme each message and each of its parts has."""

from dataclasses import dataclass

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.word_vectors import Vectors
from moodbayes.insights.aspects import ASPECTS
from moodbayes.insights.clustering import Clusters, Passages, find_clusters
from moodbayes.insights.naming import Namer, Naming
from moodbayes.insights.parts import Parts
from moodbayes.insights.subjects import Subjects

MAX_THEMES = 50
USUAL_THEMES = 24
PARTS_CLUSTERED = 4000
# Cosines with a theme's centre, from which a part is about it, a message is, and another theme is the same.
PART_FIT, MESSAGE_FIT, SAME_THEME = 0.25, 0.12, 0.55
LEAST_COVERAGE = 0.35
_MERGING_PASSES = 2
_WORDS_NAMED_FROM = 600_000
_BLOCK = 8192


@dataclass(frozen=True)
class Assignment:
    """Themes go by their places in `namings`, and -1 is none."""

    namings: list[Naming]
    of_rows: Ints
    of_parts: Ints
    part_fits: Vectors
    row_fits: Vectors


def find_themes(subjects: Subjects, parts: Parts, namer: Namer, number: int | None) -> Assignment:
    """Without a `number`, it looks for a few too many, merges those that are alike and drops those without a focus."""
    if len(parts) < 2:
        return Assignment(
            [],
            np.full(subjects.size, -1),
            np.full(len(parts), -1),
            np.zeros(len(parts), np.float32),
            np.zeros(subjects.size, np.float32),
        )
    sample, places = parts.sample(PARTS_CLUSTERED)
    usual = int(np.clip(round(1.1 * len(parts) ** 0.36), 2, USUAL_THEMES))
    clusters = find_clusters(sample, number or usual, subjects.vocabulary_size)
    word_passages = np.append(places, -1).astype(np.int32)[parts.of_words]
    for _ in range(_MERGING_PASSES if number is None else 0):
        namings = namer.name(word_passages, clusters.scores(sample).argmax(axis=1), clusters.centres)
        clusters = _merged(clusters, sample, namings)
    of_parts, part_fits = _assign_parts(parts, clusters)
    of_rows, row_fits = _assign_rows(subjects, clusters)
    of_parts[part_fits < PART_FIT], of_rows[row_fits < MESSAGE_FIT] = -1, -1
    step = 1 + len(parts.of_words) // _WORDS_NAMED_FROM
    word_passages = np.where(parts.of_words % step == 0, parts.of_words // step, -1)
    namings = namer.name(word_passages, of_parts[::step], clusters.centres)
    is_kept = np.array(
        [bool(each.names) and (number is not None or each.coverage >= LEAST_COVERAGE) for each in namings]
    )
    renumbered = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)
    kept = [each for each, keep in zip(namings, is_kept, strict=True) if keep]
    return Assignment(kept, renumbered[of_rows], renumbered[of_parts], part_fits, row_fits)


def _merged(clusters: Clusters, sample: Passages, namings: list[Naming]) -> Clusters:
    heads, groups = np.array([each.head for each in namings]), np.arange(len(namings))
    is_same = (clusters.centres @ clusters.centres.T > SAME_THEME) | ((heads[:, None] == heads) & (heads != ""))
    # Passages that mostly hold one word are one theme, unless some are about an aspect of it.
    commonest = [{each.head} if each.head in ASPECTS else each.commonest for each in namings]
    is_same |= [[not one.isdisjoint(other) for other in commonest] for one in commonest]
    for later in range(len(groups)):
        # Only into the first of a group, so that a chain of resemblances cannot swallow everything.
        groups[later] = next(
            (first for first in range(later) if groups[first] == first and is_same[first, later]), later
        )
    if len(set(groups)) == len(groups):
        return clusters
    members = groups[clusters.scores(sample).argmax(axis=1)]
    memberships = (members[:, None] == np.unique(members)).astype(np.float32)
    return Clusters.of(sample, memberships, len(clusters.log_likelihoods))


def _assign_parts(parts: Parts, clusters: Clusters) -> tuple[Ints, Vectors]:
    themes, fits = [], []
    for start in range(0, len(parts), _BLOCK):
        passages, own = parts.block(start, start + _BLOCK)
        themes.append(clusters.scores(passages).argmax(axis=1))
        fits.append(_fits(own, clusters, themes[-1]))
    return np.concatenate(themes), np.concatenate(fits)


def _assign_rows(subjects: Subjects, clusters: Clusters) -> tuple[Ints, Vectors]:
    themes = clusters.scores(subjects.messages).argmax(axis=1)
    return themes, _fits(subjects.messages.vectors, clusters, themes)


def _fits(vectors: Vectors, clusters: Clusters, themes: Ints) -> Vectors:
    return np.take_along_axis(vectors @ clusters.centres.T, themes[:, None], 1)[:, 0]
