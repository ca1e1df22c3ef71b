"""What is known of words before any learning: how they feel, and their part in negation and contrast."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from moodbayes.classifier.labels import Ints
from moodbayes.classifier.tuned.characters import data_file, fold
from moodbayes.classifier.tuned.tokens import LONGEST_GRAM, Hashes, Tokens, tokenize

# Any role from NEGATOR on ends the reach of a negator or a concession.
ROLES = ("plain", "question", "negator", "concession", "stop", "contrast", "edge")
PLAIN, QUESTION, NEGATOR, CONCESSION, STOP, CONTRAST, TEXT_EDGE = range(len(ROLES))

SLOT_BITS = 21
_TO_SLOT = np.array(64 - SLOT_BITS, np.uint64)
_ONE, _TWO = np.array(1, np.uint8), np.array(2, np.uint8)


class Lexicon:
    """Entries of up to three tokens, in a table with one slot for each hash. Entry 0 stands for no entry.

    An entry's `valence` is how far it leans to positive, and its `feeling` how far it leans from neutral.
    """

    def __init__(self, phrases: Sequence[str], roles: Ints, valences: Ints, feelings: Ints) -> None:
        keys, lengths = phrase_keys(phrases)
        # Shortest first, so that of the entries that end at a token the longest has the highest number.
        order = lengths.argsort(kind="stable")
        self.roles, self.valences, self.feelings, lengths = (
            np.append([0, 0], column[order]) for column in (roles, valences, feelings, lengths)
        )
        self.roles[1] = TEXT_EDGE
        self._lengths = lengths.astype(np.uint8)
        edge = tokenize(fold([])).grams[0, 0]
        self._keys = np.append(np.array([0, edge], np.uint64), keys[order])
        self._slots = np.zeros(1 << SLOT_BITS, np.uint16)
        self._slots[slots_of(self._keys)] = np.arange(len(self._keys))

    def find(self, tokens: Tokens) -> Ints:
        """The entry that ends at each token. Of two that overlap, the later wins."""
        found = self._slots.take(slots_of(tokens.grams))
        found *= self._keys.take(found) == tokens.grams
        longest = np.maximum(np.maximum(found[0], found[1]), found[2])
        lengths = self._lengths.take(longest)
        # An entry that is itself covered covers nothing: 但是非常 holds 但是 and 非常, though 是非 is a word.
        return np.multiply(longest, _uncovered(lengths * _uncovered(lengths)), dtype=np.int64)


def phrase_keys(phrases: Sequence[str]) -> tuple[Hashes, Ints]:
    """Each phrase's hash and number of tokens. A long phrase goes by its first three."""
    tokens = tokenize(fold(phrases))
    lengths = np.minimum(np.diff(tokens.edges) - 1, LONGEST_GRAM)
    return tokens.grams[lengths - 1, tokens.edges[:-1] + lengths], lengths


def slots_of(keys: Hashes) -> Ints:
    return (keys >> _TO_SLOT).view(np.int64)


@cache
def shipped_lexicon() -> Lexicon:
    rows = [line.split("\t") for line in data_file("lexicon.tsv")]
    columns = np.array([(ROLES.index(role), int(valence), int(feeling)) for role, valence, feeling, *_ in rows])
    roles, valences, feelings = columns.repeat([len(row) - 3 for row in rows], axis=0).T
    return Lexicon([phrase for row in rows for phrase in row[3:]], roles, valences, feelings)


def _uncovered(lengths: np.ndarray) -> np.ndarray:
    free = np.ones(len(lengths), np.bool)
    np.less_equal(lengths[1:], _ONE, out=free[:-1])
    free[:-2] &= lengths[2:] <= _TWO
    return free
