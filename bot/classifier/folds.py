"""Divides labelled texts for cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.errors import MoodbayesError


@dataclass(frozen=True)
class Sample:
    texts: Sequence[str]
    labels: Sequence[Label]

    @staticmethod
    def joining(samples: Sequence["Sample"]) -> "Sample":
        return Sample([text for s in samples for text in s.texts], [label for s in samples for label in s.labels])


@dataclass(frozen=True)
class Fold:
    rows: Sample
    distinct: Sample
    """Each text of `rows` once, with its most frequent label."""


def split(texts: Sequence[str], labels: Sequence[Label], folds: int) -> list[Fold]:
    """Folds with about the same number of each label. Repeats stay together, or a model would be tested on its lessons.

    Texts are dealt in the order of their fingerprints: a fixed shuffle, whatever the order of the rows.
    """
    if folds < 2:
        raise MoodbayesError("Cross-validation needs 2 folds or more.")
    repeats: dict[int, list[tuple[str, Label]]] = {}
    for identity, text, label in sorted(zip(map(fingerprint, texts), texts, labels, strict=True)):
        repeats.setdefault(identity, []).append((text, label))
    groups = sorted(repeats.values(), key=len, reverse=True)
    usual = [Counter(label for _, label in group).most_common(1)[0][0] for group in groups]
    _require_enough(Counter(usual), folds)

    sizes = {label: np.zeros(folds, np.int64) for label in set(usual)}
    dealt: list[tuple[list[tuple[str, Label]], list[tuple[str, Label]]]] = [([], []) for _ in range(folds)]
    for group, label in zip(groups, usual, strict=True):
        emptiest = sizes[label].argmin()
        sizes[label][emptiest] += len(group)
        rows, distinct = dealt[emptiest]
        rows += group
        distinct.append((group[0][0], label))
    return [Fold(_sample(rows), _sample(distinct)) for rows, distinct in dealt]


def _sample(rows: Sequence[tuple[str, Label]]) -> Sample:
    return Sample([text for text, _ in rows], [label for _, label in rows])


def _require_enough(texts_by_label: Counter[Label], folds: int) -> None:
    if sum(number >= folds for number in texts_by_label.values()) < 2:
        found = ", ".join(f"{number} {label}" for label, number in sorted(texts_by_label.items()))
        raise MoodbayesError(
            f"Comparing needs at least two labels with {folds} different texts each; found {found or 'none'}."
        )
