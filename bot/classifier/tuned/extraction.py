"""Turns folded texts into feature ids, with a fixed number of array operations however many texts there are.

Each token can give one feature of each family, and each text gives six summaries. `describe` shows them in words:

>>> from moodbayes.classifier.tuned.describing import describe
>>> describe("Not good")  # doctest: +NORMALIZE_WHITESPACE
['not', '| not', 'good (negated)', 'not good', '| not good', 'valence +10 (negated)', 'not [positive]',
 'good |', 'not good |', '[positive] |']

Chinese is read by the character, and its pairs and triples stand in for words. What comes before "but" is conceded:

>>> describe("贵但好")  # doctest: +NORMALIZE_WHITESPACE
['贵 (conceded)', '| 贵', 'ending 贵 (conceded)', 'valence -3 (conceded)', '但 (conceded)', '贵 但', '| 贵 但',
 'ending 但 (conceded)', '好', '但 好', '贵 但 好', 'ending 好', 'valence +6', '好 |', '但 好 |']
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Floats, Ints
from moodbayes.classifier.features import HASH_BITS, ROW_BITS, Features
from moodbayes.classifier.tuned.characters import BLANK, HAN
from moodbayes.classifier.tuned.context import read_context
from moodbayes.classifier.tuned.families import NO_FEATURE, UNLISTED, Situation, tags_for
from moodbayes.classifier.tuned.lexicon import shipped_lexicon
from moodbayes.classifier.tuned.summaries import summarise, token_traits
from moodbayes.classifier.tuned.tokens import Hashes, Tokens, pair_hashes, tokenize

ENDING_TOKENS = 8
STRONG_VALENCE = 4
POLAR_VALENCE = 3
"""In a valence pair, a word with this much stands for all of its sign, so "too sweet" also teaches "too cute"."""

# Arrays, because numpy takes longer to convert a Python number than to work on a short text.
_HASH_SHIFT, _ROW_BITS = np.array(64 - HASH_BITS, np.uint64), np.array(ROW_BITS)
_HAN, _ZERO = np.array(HAN), np.array(0)
_NO_KIND, _NO_HASH, _NONE_EARLY = np.array([BLANK]), np.zeros(1, np.uint64), np.zeros(ENDING_TOKENS, np.bool)


class Extraction(NamedTuple):
    tokens: Tokens
    token_ids: Ints
    """A row for each family and a column for each token; negative where there is no feature."""
    summary_ids: Ints
    """A row for each summary and a column for each text."""
    valences: Floats
    """Each token's valence in its context."""
    meanings: Ints
    context: Ints

    def features(self) -> Features:
        size = self.summary_ids.shape[1]
        token_keys = self.token_ids << _ROW_BITS | self.tokens.rows
        summary_keys = self.summary_ids << _ROW_BITS | np.arange(size)
        return Features.from_keys(np.concatenate((token_keys[token_keys >= _ZERO], summary_keys.ravel())), size)


def extract(codes: Ints) -> Extraction:
    tokens, lexicon = tokenize(codes), shipped_lexicon()
    meanings = lexicon.find(tokens)
    context = read_context(lexicon.roles[meanings])
    is_chinese = np.logical_or.reduceat(tokens.kinds == _HAN, tokens.edges)
    token_ids = _token_ids(tokens, meanings, _situation(tokens, meanings, context, is_chinese))
    # The last edge starts no text, so it is left out of the summaries.
    traits = token_traits(meanings[:-1], context[:-1])
    summary_ids = summarise(traits, tokens.edges[:-1], is_chinese[:-1])
    return Extraction(tokens, token_ids, summary_ids, traits[0], meanings, context)


def _situation(tokens: Tokens, meanings: Ints, context: Ints, is_chinese: Bools) -> Situation:
    """All that decides which features each token gives."""
    return Situation(
        kind_before=np.concatenate((_NO_KIND, tokens.kinds[:-1])),
        kind=tokens.kinds,
        strength=_valence_strengths()[meanings],
        in_chinese_text=is_chinese[tokens.rows],
        is_early=_is_early(tokens.rows),
        context=context,
    )


def _is_early(rows: Ints) -> Bools:
    """Which tokens come before the ending of their text."""
    goes_on = rows[ENDING_TOKENS:] == rows[:-ENDING_TOKENS]
    return np.concatenate((goes_on, _NONE_EARLY))[: len(rows)]


def _token_ids(tokens: Tokens, meanings: Ints, situation: Situation) -> Ints:
    """Each family's hash, combined with its tag for the token's situation."""
    signs = _sign_hashes()[meanings]
    valence_pairs = np.concatenate((_NO_HASH, pair_hashes(np.where(signs, signs, tokens.grams[0]))))
    hashes = np.concatenate((tokens.grams, tokens.stems[None], _valence_hashes()[meanings][None], valence_pairs[None]))
    ids: Ints = (hashes >> _HASH_SHIFT).view(np.int64) ^ tags_for(situation)
    np.putmask(ids[-1], valence_pairs == tokens.grams[1], NO_FEATURE)  # Neither word is polar.
    ids[:, 0] = NO_FEATURE  # The first edge ends no text.
    return ids


@cache
def _valence_strengths() -> Ints:
    """For each of the lexicon's meanings."""
    strengths: Ints = np.digitize(abs(shipped_lexicon().valences), (0, 1, STRONG_VALENCE))
    strengths[0] = UNLISTED
    return strengths


@cache
def _valence_hashes() -> Hashes:
    hashes: Hashes = shipped_lexicon().valences.astype(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
    return hashes


@cache
def _sign_hashes() -> Hashes:
    """Zero for a meaning that is not polar."""
    valences = shipped_lexicon().valences
    hashes: Hashes = (np.sign(valences) * (abs(valences) >= POLAR_VALENCE)).astype(np.uint64)
    return hashes * np.uint64(0x94D049BB133111EB)
