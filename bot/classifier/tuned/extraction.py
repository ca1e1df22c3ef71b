"""Turns folded texts into feature ids, with a fixed number of array operations however many texts there are."""

from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.features import HASH_BITS, ROW_BITS, Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.tuned.characters import HAN, Codes
from moodbayes.classifier.tuned.context import read_context
from moodbayes.classifier.tuned.families import SITUATIONS, tag_table
from moodbayes.classifier.tuned.lexicon import QUESTION, shipped_lexicon
from moodbayes.classifier.tuned.summaries import summarise
from moodbayes.classifier.tuned.tokens import Hashes, Tokens, tokenize

ENDING_TOKENS = 8
STRONG_VALENCE = 4
# What a valence is multiplied by. Both are exact in binary, so sums are too.
NEGATED, CONCEDED = -0.625, 0.25

_STRIDES = np.cumprod((1, *SITUATIONS[:0:-1]))[::-1].astype(np.int16)
_, _, _, _negated, _conceded, _, _ = np.indices(SITUATIONS).reshape(len(SITUATIONS), -1)
_TURNS = np.where(_negated, NEGATED, 1) * np.where(_conceded, CONCEDED, 1)
_TO_ID = np.array(64 - HASH_BITS, np.uint64)
_ROW_BITS, _ZERO = np.array(ROW_BITS), np.array(0)
_HAN = np.array(HAN, np.uint8)


class Extraction(NamedTuple):
    tokens: Tokens
    token_ids: Ints
    """A row for each family and a column for each token; negative where there is no feature."""
    summary_ids: Ints
    """A row for each summary and a column for each text."""
    valences: Floats
    """Each token's valence in its context."""

    def features(self) -> Features:
        size = self.summary_ids.shape[1]
        keys = (self.token_ids << _ROW_BITS | self.tokens.rows).ravel()
        summaries = self.summary_ids << _ROW_BITS | np.arange(size)
        return Features.from_keys(np.concatenate((keys.compress(keys >= _ZERO), summaries.ravel())), size)


def extract(codes: Codes) -> Extraction:
    tokens = tokenize(codes)
    lexicon = shipped_lexicon()
    entry_traits, strengths, valence_hashes = _entry_tables()
    entries = lexicon.find(tokens)
    traits = entry_traits.take(entries, axis=1)
    traits[:, -1] = 0  # The last edge closes the batch, and is no part of the last text's length.
    starts = tokens.edges[:-1]
    chinese = np.logical_or.reduceat(tokens.kinds == _HAN, starts)

    facts = np.zeros((len(SITUATIONS), len(entries)), np.int16)
    facts[0, 1:] = tokens.kinds[:-1]
    facts[1] = tokens.kinds
    facts[2] = strengths.take(entries)
    facts[3], facts[4] = read_context(lexicon.roles.take(entries))
    facts[5] = chinese.take(tokens.rows)
    facts[6, :-ENDING_TOKENS] = tokens.rows[ENDING_TOKENS:] == tokens.rows[:-ENDING_TOKENS]
    situations = _STRIDES.dot(facts)

    hashes = np.concatenate((tokens.grams, (tokens.stems, tokens.grams[0], valence_hashes.take(entries))))
    token_ids = (hashes >> _TO_ID).view(np.int64) ^ tag_table().take(situations, axis=1)
    token_ids[:, 0] = -1
    traits[:2] *= _TURNS.take(situations)
    return Extraction(tokens, token_ids, summarise(traits, starts, chinese), traits[0])


@cache
def _entry_tables() -> tuple[Floats, Ints, Hashes]:
    """Each lexicon entry's traits, and the strength and hash of its valence."""
    lexicon = shipped_lexicon()
    valences = lexicon.valences
    traits = np.array([valences, -valences, lexicon.feelings, lexicon.roles == QUESTION, np.ones(len(valences))])
    strengths = np.digitize(abs(valences), (1, STRONG_VALENCE))
    return traits, strengths, valences.astype(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
