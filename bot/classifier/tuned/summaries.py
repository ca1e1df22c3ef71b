"""Features of a whole text, from what the lexicon says of its words. They carry over to words never counted."""

from functools import cache

import numpy as np

from moodbayes.classifier.arrays import Bools, Floats, Ints
from moodbayes.classifier.features import HASH_BITS
from moodbayes.classifier.tuned.context import NEGATED
from moodbayes.classifier.tuned.families import Group, tag
from moodbayes.classifier.tuned.lexicon import QUESTION, shipped_lexicon

TRAITS = ("valence", "negative_valence", "feeling", "question", "length")
"""What is known of each token. The second is the first with its sign turned, and length is always 1."""
VALENCE_FACTORS = np.array([1, -0.625, 0.25, -0.625 * 0.25])
"""For a word that is plain, negated, conceded, or both. They are exact in binary, so their sums are too."""
_MEASURES = [f"{way} {trait}" for way in ("sum", "max", "mean") for trait in TRAITS]

# Each summary is one feature that names a bucket of each of its measures; the number sets how fine the buckets are.
SUMMARIES = (
    {"sum valence": 2.0},
    {"mean valence": 4.0},
    {"mean valence": 1.5, "mean feeling": 1.5},
    {"max valence": 1.4, "max negative_valence": 1.4},
    {"max feeling": 2.5},
    {"max question": 1.0, "sum valence": 0.6, "mean length": 1.0},
)
_LARGEST_MEASURE = np.array(49.0)

_PARTS = [(row, measure, fineness) for row, parts in enumerate(SUMMARIES) for measure, fineness in parts.items()]
_SOURCES = np.array([_MEASURES.index(measure) for _, measure, _ in _PARTS])
_FINENESS = np.array([[fineness] for *_, fineness in _PARTS])
# One for each part. Stored feature ids depend on them.
_PART_SALTS = np.array(
    [
        *(0x0254E5FA04B2, 0x179B8C56362F, 0x0966A332F43D, 0x1754CBD7A472, 0x07DA113DAAD3),
        *(0x02D86D9D1490, 0x01F59C697D9D, 0x18C991346CFB, 0x1E9F6F930C00, 0x12014727F77E),
    ]
)
_SALTS = _PART_SALTS * (np.arange(len(SUMMARIES))[:, None] == [row for row, *_ in _PARTS])
_TAGS = np.array([[tag(Group.GENERAL + chinese, row) for chinese in (0, 1)] for row in range(len(SUMMARIES))])
_CONTEXTS = np.array(len(VALENCE_FACTORS))
_HASH_MASK = np.array((1 << HASH_BITS) - 1)


def token_traits(meanings: Ints, context: Ints) -> Floats:
    """A row for each trait and a column for each token."""
    traits: Floats = _trait_table().take(meanings * _CONTEXTS + context, axis=0)
    return traits.T


def summarise(traits: Floats, starts: Ints, chinese: Bools) -> Ints:
    """A row of feature ids for each summary, given a row of each trait and the token that starts each text."""
    sums = np.add.reduceat(traits, starts, axis=1)
    measures = np.concatenate((sums, np.maximum.reduceat(traits, starts, axis=1), sums / np.sqrt(sums[-1])))
    measures = measures.take(_SOURCES, axis=0)
    # Square roots make buckets that widen with size, and are exact on every platform, as logarithms are not.
    buckets = np.rint(np.copysign(np.sqrt(np.minimum(abs(measures), _LARGEST_MEASURE)), measures) * _FINENESS)
    ids: Ints = _SALTS.dot(buckets.astype(np.int64)) & _HASH_MASK ^ _TAGS.take(chinese, axis=1)
    return ids


@cache
def _trait_table() -> Floats:
    """A row of traits for each of the lexicon's meanings in each context."""
    lexicon = shipped_lexicon()
    valences = np.outer(lexicon.valences, VALENCE_FACTORS)
    # "Stable" is a plain fact, but "not stable" is a complaint.
    negated = np.arange(len(VALENCE_FACTORS)) & NEGATED
    feelings = np.where(negated, np.maximum(lexicon.feelings, lexicon.valences)[:, None], lexicon.feelings[:, None])
    traits = np.broadcast_arrays(valences, -valences, feelings, (lexicon.roles == QUESTION)[:, None], 1)
    return np.stack(traits, axis=-1).reshape(valences.size, -1)
