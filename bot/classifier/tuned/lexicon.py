"""What is known of words before any learning: how they feel, and their part in negation and contrast."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.data_files import data_file
from moodbayes.classifier.tuned.tokens import LONGEST_GRAM, Hashes, Tokens, tokenize

# Any role from NEGATOR on ends the reach of what came before it, and any from DENIAL on that of what comes after.
ROLES = (
    *("plain", "question", "comparative", "negator", "cannot", "nobody", "rhetorical", "wish", "concession"),
    *("stop", "denial", "over", "contrast", "edge"),
)
PLAIN, QUESTION, COMPARATIVE, NEGATOR, CANNOT, NOBODY, RHETORICAL, WISH, CONCESSION = range(9)
STOP, DENIAL, OVER, CONTRAST, TEXT_EDGE = range(9, len(ROLES))

SLOT_BITS = 21
MAX_PHRASES = np.iinfo(np.uint16).max - 1
_TO_SLOT = np.array(64 - SLOT_BITS, np.uint64)
_PADDING = np.zeros(4, np.int64)


class Lexicon:
    """Phrases of up to three tokens, in a table with one slot for each hash.

    Many phrases share one meaning: a role, a valence (how far it leans to positive) and a feeling (how far it leans
    from neutral). Meaning 0 is that of an unknown word, 1 that of an edge, and the given ones follow.
    """

    def __init__(self, phrases: Sequence[str], meanings: Ints, roles_valences_feelings: Ints) -> None:
        self.roles, self.valences, self.feelings = np.vstack(
            ([(PLAIN, 0, 0), (TEXT_EDGE, 0, 0)], roles_valences_feelings)
        ).T.copy()
        keys, lengths = phrase_keys(phrases)
        # Shortest first, so that of the phrases that end at a token the longest has the highest number.
        order = lengths.argsort(kind="stable")
        self._keys = np.append(np.array([0, tokenize(fold([])).grams[0, 0]], np.uint64), keys[order])
        self._meanings = np.append([0, 1], meanings[order] + 2)
        self._first_pair, self._first_triple = map(np.array, lengths[order].searchsorted([2, 3]) + 2)
        self._slots = np.zeros(1 << SLOT_BITS, np.uint16)
        self._slots[slots_of(self._keys)] = np.arange(len(self._keys))

    def find(self, tokens: Tokens) -> Ints:
        """The meaning of the phrase that ends at each token. Of two that overlap, the later wins."""
        entries = self._longest_entries(tokens)
        meanings: Ints = self._meanings[entries * ~self._is_inside_a_later_phrase(entries)]
        return meanings

    def lengths(self, tokens: Tokens) -> Ints:
        """The number of tokens in the longest phrase that ends at each token, and 1 where none does."""
        entries = self._longest_entries(tokens)
        lengths: Ints = 1 + (entries >= self._first_pair) + (entries >= self._first_triple)
        return lengths

    def _longest_entries(self, tokens: Tokens) -> Ints:
        candidates = self._slots[slots_of(tokens.grams)].astype(np.int64)
        singles, pairs, triples = candidates * (self._keys[candidates] == tokens.grams)
        longest: Ints = np.maximum(np.maximum(singles, pairs), triples)
        return longest

    def _is_inside_a_later_phrase(self, entries: Ints) -> Bools:
        padded = np.concatenate((entries, _PADDING))
        ends_pair, ends_triple = padded >= self._first_pair, padded >= self._first_triple
        is_covered = ends_pair[1:-1] | ends_triple[2:]
        # A phrase that is itself covered covers nothing: 但是非常 holds 但是 and 非常, though 是非 is a word.
        is_free = ~is_covered
        inside: Bools = (ends_pair[1:-3] & is_free[1:-1]) | (ends_triple[2:-2] & is_free[2:])
        return inside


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
    return Lexicon(
        [phrase for row in rows for phrase in row[3:]],
        np.arange(len(rows)).repeat([len(row) - 3 for row in rows]),
        np.array([(ROLES.index(role), int(valence), int(feeling)) for role, valence, feeling, *_ in rows]),
    )
