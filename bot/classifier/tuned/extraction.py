"""Turns folded texts into feature ids, with a fixed number of array operations however many texts there are."""

from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.features import HASH_BITS, ROW_BITS, Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.tuned.characters import HAN
from moodbayes.classifier.tuned.context import NEGATED, read_context
from moodbayes.classifier.tuned.families import SITUATIONS, tag_table
from moodbayes.classifier.tuned.lexicon import QUESTION, shipped_lexicon
from moodbayes.classifier.tuned.summaries import summarise
from moodbayes.classifier.tuned.tokens import Hashes, Tokens, tokenize

ENDING_TOKENS = 8
STRONG_VALENCE = 4
VALENCE_FACTORS = np.array([1, -0.625, 0.25, -0.625 * 0.25])
"""For a word that is plain, negated, conceded, or both. They are exact in binary, so their sums are too."""

_CONTEXTS = np.array(len(VALENCE_FACTORS))
_STRIDES = np.cumprod((1, *SITUATIONS[:0:-1]))[::-1]
_BY_KIND_BEFORE, _BY_KIND, _BY_STRENGTH, _BY_CHINESE, _BY_EARLY, _ = map(np.array, _STRIDES)
_TO_ID, _ROW_BITS = np.array(64 - HASH_BITS, np.uint64), np.array(ROW_BITS)
_HAN, _ZERO = np.array(HAN), np.array(0)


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
        keys = self.token_ids << _ROW_BITS
        keys |= self.tokens.rows
        summaries = self.summary_ids << _ROW_BITS | np.arange(size)
        return Features.from_keys(np.concatenate((keys[keys >= _ZERO], summaries.ravel())), size)


def extract(codes: Ints) -> Extraction:
    tokens = tokenize(codes)
    kinds, rows = tokens.kinds, tokens.rows
    lexicon = shipped_lexicon()
    meanings = lexicon.find(tokens)
    context = read_context(lexicon.roles[meanings])
    chinese = np.logical_or.reduceat(kinds == _HAN, tokens.edges)
    all_traits, strengths, valence_hashes = _meaning_tables()

    situations = kinds * _BY_KIND + strengths[meanings] + (chinese * _BY_CHINESE)[rows] + context
    later, early = situations[1:], situations[:-ENDING_TOKENS]
    later += kinds[:-1] * _BY_KIND_BEFORE
    early += (rows[ENDING_TOKENS:] == rows[:-ENDING_TOKENS]) * _BY_EARLY
    hashes = np.concatenate((tokens.grams, tokens.stems[None], valence_hashes[meanings][None]))
    hashes >>= _TO_ID
    token_ids = hashes.view(np.int64)
    token_ids ^= tag_table().take(situations, axis=1)
    # The first edge ends no text, and the last starts none.
    token_ids[:, 0] = -1
    traits = all_traits.take((meanings * _CONTEXTS + context)[:-1], axis=0).T
    return Extraction(tokens, token_ids, summarise(traits, tokens.edges[:-1], chinese[:-1]), traits[0])


@cache
def _meaning_tables() -> tuple[Floats, Ints, Hashes]:
    """Each of the lexicon's meanings: its traits in each context, and the strength and hash of its valence."""
    lexicon = shipped_lexicon()
    valences = np.outer(lexicon.valences, VALENCE_FACTORS)
    # "Stable" is a plain fact, but "not stable" is a complaint.
    negated = np.arange(len(VALENCE_FACTORS)) & NEGATED
    feelings = np.where(negated, np.maximum(lexicon.feelings, lexicon.valences)[:, None], lexicon.feelings[:, None])
    traits = np.broadcast_arrays(valences, -valences, feelings, (lexicon.roles == QUESTION)[:, None], 1)
    strengths = np.digitize(abs(lexicon.valences), (1, STRONG_VALENCE)) * _BY_STRENGTH
    hashes = lexicon.valences.astype(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
    return np.stack(traits, axis=-1).reshape(valences.size, -1), strengths, hashes
