"""Features of a whole text, from what the lexicon says of its words. They carry over to words never counted."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.features import HASH_BITS, name_ids
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.tuned.families import Group, tag

TRAITS = ("valence", "gloom", "feeling", "question", "length")
"""What is known of each token. Gloom is the valence with its sign turned, and length is always 1."""
_MEASURES = [f"{way} {trait}" for way in ("sum", "max", "mean") for trait in TRAITS]

# Each summary is one feature that names a bucket of each of its measures; the number sets how fine the buckets are.
SUMMARIES = (
    {"sum valence": 2.0},
    {"mean valence": 4.0},
    {"mean valence": 1.5, "mean feeling": 1.5},
    {"max valence": 1.4, "max gloom": 1.4},
    {"max feeling": 2.5},
    {"max question": 1.0, "sum valence": 0.6, "mean length": 1.0},
)
_LARGEST_MEASURE = np.array(49.0)

_PARTS = [(row, measure, fineness) for row, parts in enumerate(SUMMARIES) for measure, fineness in parts.items()]
_SOURCES = np.array([_MEASURES.index(measure) for _, measure, _ in _PARTS])
_FINENESS = np.array([[fineness] for *_, fineness in _PARTS])
_SALTS = name_ids(map(repr, _PARTS)) * (np.arange(len(SUMMARIES))[:, None] == [row for row, *_ in _PARTS])
_TAGS = np.array([[tag(Group.GENERAL + chinese, row) for chinese in (0, 1)] for row in range(len(SUMMARIES))])
_HASH_MASK = np.array((1 << HASH_BITS) - 1)


def summarise(traits: Floats, starts: Ints, chinese: NDArray[np.bool]) -> Ints:
    """A row of feature ids for each summary, given a row of each trait and the token that starts each text."""
    sums = np.add.reduceat(traits, starts, axis=1)
    measures = np.concatenate((sums, np.maximum.reduceat(traits, starts, axis=1), sums / np.sqrt(sums[-1])))
    measures = measures.take(_SOURCES, axis=0)
    # Square roots make buckets that widen with size, and are exact on every platform, as logarithms are not.
    buckets = np.rint(np.copysign(np.sqrt(np.minimum(abs(measures), _LARGEST_MEASURE)), measures) * _FINENESS)
    ids: Ints = _SALTS.dot(buckets.astype(np.int64)) & _HASH_MASK ^ _TAGS.take(chinese, axis=1)
    return ids
