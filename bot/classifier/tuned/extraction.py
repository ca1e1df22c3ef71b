"""Derives feature ids from tokens."""

import numpy as np

from moodbayes.classifier.features import HASH_BITS
from moodbayes.classifier.tuned.characters import EDGE, HAN, fold
from moodbayes.classifier.tuned.lexicon import NEGATOR, STOP, lexicon
from moodbayes.classifier.tuned.tokens import tokenize

_GROUP = np.array([0, 0, 0, 0, 1, 2, 0, 3, 2], np.int64) << HASH_BITS
_MIX = np.uint64(0xBF58476D1CE4E5B9)


def extract(codes, size):
    tokens = tokenize(codes)
    words = lexicon()
    found = words.find(tokens)
    roles = words.roles.take(found)
    edge = tokens.kinds == EDGE
    roles[edge] = STOP
    index = np.arange(len(roles))
    last = np.maximum.accumulate(index * (roles >= NEGATOR))
    negated = (roles[last] == NEGATOR) & (index - last <= 3) & (index > last)
    valence = words.valences.take(found) * np.where(negated, -0.5, 1)
    total = np.bincount(tokens.rows, valence, size).clip(-12, 12).astype(np.int64) // 2
    han = tokens.kinds == HAN
    chinese = np.bincount(tokens.rows, han, size) > 0
    group = _GROUP.take(tokens.kinds)
    hashes = np.concatenate((tokens.grams[0, 1:] + negated[1:], tokens.grams[1, 1:], tokens.grams[2, 1:][han[:-1]], (total * 2 + chinese).view(np.uint64)))
    groups = np.concatenate((group[1:], np.maximum(group[1:], group[:-1]), group[:-1][han[:-1]], np.full(size, 4 << HASH_BITS)))
    owners = np.concatenate((index[1:], index[1:], index[1:][han[:-1]]))
    ids = (hashes * _MIX >> np.uint64(64 - HASH_BITS)).view(np.int64) | groups
    return np.concatenate((tokens.rows[owners], np.arange(size))), ids, tokens.places[owners]
