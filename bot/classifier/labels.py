"""A model's labels. Every array with a class axis follows their order."""

from collections.abc import Iterable

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.errors import MoodbayesError

Label = str
Labels = tuple[Label, ...]

MIN_LABELS, MAX_LABELS = 2, 100
MAX_LABEL_LENGTH = 64


def label_set(names: Iterable[Label]) -> Labels:
    """The distinct names in their order, checked against the limits."""
    labels = tuple(dict.fromkeys(names))
    if not MIN_LABELS <= len(labels) <= MAX_LABELS:
        raise MoodbayesError(f"A model needs {MIN_LABELS} to {MAX_LABELS} different labels, not {len(labels)}.")
    if not all(label.strip() and label.isprintable() and len(label) <= MAX_LABEL_LENGTH for label in labels):
        raise MoodbayesError(f"A label must have 1 to {MAX_LABEL_LENGTH} printable characters.")
    return labels


def class_numbers(labels: Labels, given: Iterable[Label]) -> Ints:
    """
    >>> class_numbers(("bug", "billing"), ["billing", "billing", "bug"]).tolist()
    [1, 1, 0]
    """
    numbers = {label: number for number, label in enumerate(labels)}
    try:
        return np.fromiter(map(numbers.__getitem__, given), np.int64)
    except KeyError:
        raise MoodbayesError(f"A label must be one of {', '.join(labels)}.") from None


def unused_label(place: int) -> Label:
    """Keeps the place of a label that has gone, for a new one to take."""
    return f"#{place}"


def is_unused(label: Label) -> bool:
    return label.startswith("#")
