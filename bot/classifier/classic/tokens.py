"""jieba's tokens, and the names and ids of the features made from them."""

import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

import numpy as np

from moodbayes.classifier.features import HASH_BITS, Features, name_ids
from moodbayes.classifier.labels import Ints

Tokens = Sequence[str]
Cutter = Callable[[Sequence[str]], Sequence[Tokens]]

# Features with no word in them count like any other, but a verdict that rests on them alone is unsure.
WORDLESS = 1 << HASH_BITS


def cut(texts: Sequence[str]) -> Sequence[Tokens]:
    """Every token of each stripped text, punctuation and spaces included.

    >>> cut([" 售后很差, sorry "])
    [('售后', '很差', ',', ' ', 'sorry')]
    """
    return _cut_batch(tuple(texts))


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


def feature_ids(names: Sequence[str]) -> Ints:
    return np.where(np.fromiter(map(has_word, names), np.bool, len(names)), 0, WORDLESS) | name_ids(names)


def named_features(names_by_text: Sequence[Sequence[str]], *, repeats: bool) -> Features:
    names = list(chain.from_iterable(names_by_text))
    distinct = list(set(names))
    ids = dict(zip(distinct, feature_ids(distinct).tolist(), strict=True))
    rows = np.arange(len(names_by_text)).repeat(list(map(len, names_by_text)))
    return Features.collect(rows, np.fromiter(map(ids.get, names), np.int64), len(names_by_text), repeats=repeats)


# Counting asks for a batch's features and then for its terms, and cutting is most of the cost of each.
@lru_cache(maxsize=2)
def _cut_batch(texts: tuple[str, ...]) -> Sequence[Tokens]:
    return [tuple(_jieba_cut()(text.strip().replace("\0", "\ufffd"))) for text in texts]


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
