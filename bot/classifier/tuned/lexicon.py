"""What is known of words before any learning: their valence, and their part in negation and contrast."""

from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.labels import Ints
from moodbayes.classifier.tuned.characters import EDGE, data_file, fold
from moodbayes.classifier.tuned.tokens import Hashes, Tokens, tokenize

ROLES = ("plain", "intensifier", "question", "negator", "stop", "contrast")
PLAIN, INTENSIFIER, QUESTION, NEGATOR, STOP, CONTRAST = range(len(ROLES))

_SLOT_BITS = 21
_TO_SLOT = np.array(64 - _SLOT_BITS, np.uint64)


class Entry(NamedTuple):
    phrase: str
    role: int
    valence: int


class Lexicon:
    def __init__(self, entries):
        tokens = tokenize(fold([entry.phrase for entry in entries]))
        edges = np.flatnonzero(tokens.kinds == EDGE)
        lengths = np.diff(edges) - 1
        keys = tokens.grams[lengths - 1, edges[1:] - 1]
        order = lengths.argsort(kind="stable")
        self.keys = np.append(np.uint64(0), keys[order])
        self.lengths = np.append(0, lengths[order])
        self.roles = np.append(0, np.array([e.role for e in entries])[order])
        self.valences = np.append(0, np.array([e.valence for e in entries])[order])
        self.slots = np.zeros(1 << _SLOT_BITS, np.uint16)
        self.slots[keys >> _TO_SLOT] = order.argsort() + 1

    def find(self, tokens: Tokens) -> Ints:
        found = self.slots.take((tokens.grams >> _TO_SLOT).view(np.int64))
        found *= self.keys.take(found) == tokens.grams
        found = np.maximum.reduce(found).astype(np.int64)
        lengths = self.lengths.take(found)
        found[:-1] *= lengths[1:] < 2
        found[:-2] *= lengths[2:] < 3
        return found


def grammar():
    rows = [line.split("\t") for line in data_file("grammar.tsv")]
    return [Entry(w.replace("_", " "), ROLES.index(role), 0) for role, words in rows for w in words.split()]


@cache
def lexicon() -> Lexicon:
    valences = [Entry(w, PLAIN, int(v)) for w, v in (line.split("\t") for line in data_file("valence.tsv"))]
    return Lexicon([*valences, *grammar()])
