"""The model that ships with the package: counts alone, built by `python -m moodbayes.starter.build`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from moodbayes.classifier.features import name_ids
from moodbayes.classifier.labels import LABELS
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Count, Table

FOLDER = Path(__file__).parent
COUNTS_FILE = "starter.npz"
CARD_FILE = "starter.json"


def starter_card(folder: Path = FOLDER) -> dict[str, Any]:
    """The starter's `id`, `recipe_version`, `settings`, `credits` and `test` figures."""
    card: dict[str, Any] = json.loads((folder / CARD_FILE).read_bytes())
    return card


def load_starter(folder: Path = FOLDER) -> Segment:
    with np.load(folder / COUNTS_FILE) as arrays:
        names = arrays["names"].tobytes().decode().split("\0")
        return Segment(
            Table(_from_planes(arrays["id_steps"], "<i8").cumsum(), _counts(arrays["feature_counts"])),
            Table(name_ids(names), _counts(arrays["term_counts"])),
            names,
            examples=arrays["examples"],
        )


def save_counts(segment: Segment, folder: Path) -> None:
    np.savez_compressed(
        folder / COUNTS_FILE,
        id_steps=_to_planes(np.diff(segment.features.ids, prepend=0), "<i8"),
        feature_counts=_to_planes(segment.features.counts, "<i4"),
        term_counts=_to_planes(segment.terms.counts, "<i4"),
        names=np.frombuffer("\0".join(segment.names).encode(), np.uint8),
        examples=segment.examples,
    )


def _to_planes(numbers: np.ndarray, dtype: str) -> np.ndarray:
    """All the first bytes, then all the second bytes and so on, which compresses small numbers far better."""
    return numbers.astype(dtype).reshape(-1, 1).view(np.uint8).T.copy()


def _from_planes(planes: np.ndarray, dtype: str) -> np.ndarray:
    return planes.T.copy().view(dtype).ravel()


def _counts(planes: np.ndarray) -> np.ndarray:
    return _from_planes(planes, "<i4").astype(Count, copy=False).reshape(-1, len(LABELS))
