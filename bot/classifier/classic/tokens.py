"""jieba's tokens, and the features made from them."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools
from moodbayes.classifier.features import Features
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.words import MAX_WORD_LENGTH

Tokens = Sequence[str]
Cutter = Callable[[Sequence[str]], Sequence[Tokens]]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class WordFeatures(NamedTuple):
    matrix: Features
    is_word: Bools
    """For each feature. Punctuation counts like any other, but a verdict that rests on it alone is unsure."""


def cut(texts: Sequence[str]) -> Sequence[Tokens]:
    """Every token of each stripped text, punctuation and spaces included.

    >>> cut([" 售后很差, sorry "])
    [('售后', '很差', ',', ' ', 'sorry')]
    """
    return [_bounded(_jieba_cut()(_UNSTORABLE.sub("\ufffd", text.strip()))) for text in texts]


def pair_names(tokens: Tokens) -> list[str]:
    """Each two neighbouring tokens. Spaces are stepped over, or English would have no pairs of words.

    >>> pair_names(["not", " ", "good", "!"])
    ['not good', 'good !']
    """
    solid = [token for token in tokens if not token.isspace()]
    return list(map(" ".join, pairwise(solid)))


def has_word(name: str) -> bool:
    """Whether there is a letter, digit or emoji in it."""
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in name)


def word_features(names_by_text: Sequence[Sequence[str]], *, repeats: bool) -> WordFeatures:
    counted = names_by_text if repeats else [list(dict.fromkeys(names)) for names in names_by_text]
    columns: dict[str, int] = {}
    occurrences = np.array([columns.setdefault(name, len(columns)) for name in chain.from_iterable(counted)], np.int64)
    rows = np.arange(len(counted)).repeat(list(map(len, counted)))
    matrix = Features(word_ids(columns), occurrences, rows, len(counted))
    return WordFeatures(matrix, np.fromiter(map(has_word, columns), np.bool, len(columns)))


def _bounded(tokens: Tokens) -> Tokens:
    if max(map(len, tokens), default=0) <= MAX_WORD_LENGTH:
        return tuple(tokens)
    return tuple(token[at : at + MAX_WORD_LENGTH] for token in tokens for at in range(0, len(token), MAX_WORD_LENGTH))


@cache
def _jieba_cut() -> Callable[[str], list[str]]:
    # Newer Pythons and setuptools warn about jieba's source, which no user can act on.
    with warnings.catch_warnings(action="ignore"):
        import jieba

    # A tokenizer of our own, so that words a host bot adds to jieba's cannot change stored counts.
    tokenizer = jieba.Tokenizer()
    # Its `initialize` logs to stderr and trusts a cache file in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    lcut: Callable[[str], list[str]] = tokenizer.lcut
    return lcut
