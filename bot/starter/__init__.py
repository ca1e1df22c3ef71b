"""The model that ships with the package: counts alone, built by `python -m moodbayes.starter.build`."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from moodbayes.classifier.counts import Segment
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Count, Table
from moodbayes.classifier.words import WordCounts

FOLDER = Path(__file__).parent
COUNTS_FILE = "starter.npz"
CARD_FILE = "starter.json"


class Starter(NamedTuple):
    segment: Segment
    words: WordCounts


def starter_card(folder: Path = FOLDER) -> dict[str, Any]:
    """The starter's `id`, `recipe_version`, `settings`, `credits` and `test` figures."""
    card: dict[str, Any] = json.loads((folder / CARD_FILE).read_bytes())
    return card


def load_starter(folder: Path = FOLDER) -> Starter:
    with np.load(folder / COUNTS_FILE) as arrays:
        features = Table(_from_planes(arrays["id_steps"], "<i8").cumsum(), _counts(arrays["feature_counts"]))
        names, word_counts = arrays["names"].tobytes().decode().split("\0"), _counts(arrays["term_counts"])
        segment = Segment(features, Table.empty(features.width), arrays["examples"])
    return Starter(segment, WordCounts.of(names, word_counts, word_counts))


def save_counts(starter: Starter, folder: Path) -> None:
    segment, words = starter
    np.savez_compressed(
        folder / COUNTS_FILE,
        id_steps=_to_planes(np.diff(segment.features.ids, prepend=0), "<i8"),
        feature_counts=_to_planes(segment.features.counts, "<i4"),
        term_counts=_to_planes(words.occurrences.counts, "<i4"),
        names=np.frombuffer("\0".join(words.names).encode(), np.uint8),
        examples=segment.examples,
    )


def _to_planes(numbers: np.ndarray, dtype: str) -> np.ndarray:
    """All the first bytes, then all the second bytes and so on, which compresses small numbers far better."""
    return numbers.astype(dtype).reshape(-1, 1).view(np.uint8).T.copy()


def _from_planes(planes: np.ndarray, dtype: str) -> np.ndarray:
    return planes.T.copy().view(dtype).ravel()


def _counts(planes: np.ndarray) -> np.ndarray:
    return _from_planes(planes, "<i4").astype(Count, copy=False).reshape(-1, len(SENTIMENTS))
