"""What each word and message is about, as a vector."""

from itertools import pairwise

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints, is_first
from moodbayes.classifier.word_vectors import DIMENSIONS, Kind, Vectors, sums, unit
from moodbayes.insights.clauses import Clauses
from moodbayes.insights.clustering import Passages
from moodbayes.insights.lookup import look_up

SENTIMENT_WEIGHT = 0.3
COMMON_WORD_PENALTY = 3
JARGON_WEIGHT, JARGON_OWN_SHARE = 0.9, 0.6
_CONTEXTS_OF_JARGON = 30
_BLOCK, _PAIRS_AT_ONCE = 8192, 200_000


class Subjects:
    def __init__(self, clauses: Clauses, size: int) -> None:
        self.clauses = clauses
        self.size = size
        self.vocabulary_size = len(clauses.vocabulary)
        self.word_rows: Ints = clauses.rows[clauses.word_clauses]
        self.vectors, self.kinds, is_known = look_up(clauses.vocabulary)
        rows, words = self.distinct(self.word_rows, clauses.words)
        self.uses = np.bincount(words, minlength=self.vocabulary_size)
        """How many messages hold each word."""
        self.vectors[self.kinds == Kind.SENTIMENT] *= SENTIMENT_WEIGHT
        self._guess(np.flatnonzero(~is_known & (self.kinds >= Kind.QUALITY) & (self.uses > 1)), rows, words)
        # What every message says tells nothing apart.
        self.vectors /= (1 + COMMON_WORD_PENALTY * self.uses / max(size, 100))[:, None]
        self.has_subject: Bools = np.bincount(rows[self.kinds[words] >= Kind.QUALITY], minlength=size) > 0
        self.messages = self.passages(rows, words, size)
        vectors = self.messages.vectors
        mean = self.has_subject.astype(np.float32) @ vectors / np.float32(self.has_subject.sum() + 5)
        self.distances = np.zeros(size, np.float32)
        """Of each message from the mean, before its vector was scaled to length 1."""
        for start in range(0, size, _BLOCK):
            block = slice(start, start + _BLOCK)
            centred = (vectors[block] - mean) * self.has_subject[block, None]
            vectors[block], self.distances[block] = unit(centred), np.linalg.norm(centred, axis=1)

    def distinct(self, owners: Ints, words: Ints) -> tuple[Ints, Ints]:
        """Each pair once, sorted."""
        width = max(self.vocabulary_size, 1)
        found = [(np.empty(0, np.int32), np.empty(0, np.int32))]
        is_sorted = bool((owners[1:] >= owners[:-1]).all())
        # In pieces, to save memory.
        starts = owners.searchsorted(owners[::_PAIRS_AT_ONCE]).tolist() if is_sorted else [0]
        for start, end in pairwise([*starts, len(owners)]):
            pairs = np.sort(owners[start:end].astype(np.int64) * width + words[start:end])
            pairs = pairs[is_first(pairs)]
            found.append(((pairs // width).astype(np.int32), (pairs % width).astype(np.int32)))
        return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])

    def passages(self, owners: Ints, words: Ints, number: int) -> Passages:
        """From `distinct` pairs."""
        counts = (self.kinds != Kind.SENTIMENT)[words]
        vectors = sums(self.vectors, words, owners, number)
        return Passages(unit(vectors, out=vectors), words[counts], owners[counts])

    def _guess(self, jargon: Ints, rows: Ints, words: Ints) -> None:
        """Jargon means what is said around it, and has a direction of its own, so that it can be a theme by itself."""
        numbers = np.full(self.vocabulary_size, -1)
        numbers[jargon] = np.arange(len(jargon))
        places = np.flatnonzero((numbers >= 0)[words])
        places = places[words[places].argsort(kind="stable")]
        owners = numbers[words[places]]
        is_early = np.arange(len(places)) - owners.searchsorted(owners) < _CONTEXTS_OF_JARGON
        contexts, is_context = rows[places[is_early]], np.zeros(self.size, np.bool)
        is_context[contexts] = True
        renumbered, is_in = is_context.cumsum() - 1, is_context[rows]
        around = unit(sums(self.vectors, words[is_in], renumbered[rows[is_in]], int(is_context.sum())))
        context: Vectors = sums(around, renumbered[contexts], owners[is_early], len(jargon))
        context /= np.minimum(self.uses[jargon], _CONTEXTS_OF_JARGON)[:, None]
        own = unit(np.random.default_rng(0).standard_normal((len(jargon), DIMENSIONS), np.float32))
        self.vectors[jargon] = JARGON_WEIGHT * unit(context + JARGON_OWN_SHARE * own)
