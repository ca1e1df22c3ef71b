"""The words that people read in explanations and rankings. Scoring needs none of them."""

import re
from collections.abc import Callable
from functools import cache

from moodbayes.classifier.tuned.characters import (
    APOSTROPHE,
    EDGE_CHARACTER,
    EMOJI_RANGES,
    HAN_RANGES,
    MODIFIER,
)
from moodbayes.classifier.words import MAX_WORD_LENGTH

_HAN_NEGATORS = frozenset(
    ["不", "没", "没有", "不是", "不太", "不够", "不会", "不怎么", "并不", "毫不", "毫无", "从不", "从未"]
)
_NEGATOR = (
    f"(?:not|no|never|[a-z]{{,6}}n{APOSTROPHE}t|(?:do|does|did|is|was|ca)nt) (?:(?:an?|the|so|very|too|really) )?"
)
# Python's \w leaves out the combining marks that Arabic, Indic and Thai words are spelled with.
_WORD = f"(?:[^\\W_{HAN_RANGES}]++|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u0eff])++"
_EMOTICON = r"[:;=]['-]?(?:\)+|\(+|[dp/](?!\w))|</?3(?!\w)|\^_*\^|-_+-"
_PIECE = re.compile(f"[{HAN_RANGES}]+|(?:{_NEGATOR})?{_WORD}|[{EMOJI_RANGES}]{MODIFIER}*|{_EMOTICON}")
_HAN = re.compile(f"[{HAN_RANGES}]")


def words(folded: str) -> list[str]:
    """A folded text's words in order. A negator is joined to the word after it.

    >>> words("not very good, 今天不开心 :(")
    ['not very good', '今天', '不开心', ':(']
    """
    pieces: list[str] = _PIECE.findall(folded)
    if not _HAN.search(folded):
        return pieces
    found = []
    cut = segmenter()
    for piece in pieces:
        if not _HAN.match(piece):
            found.append(piece)
        elif _HAN_NEGATORS.isdisjoint(parts := cut(piece)):
            found += parts
        else:
            found += _join_negators(parts)
    return found


def word_spans(folded: str) -> list[int]:
    """Where each word starts and ends, in turn."""
    spans: list[int] = []
    end = 0
    for word in words(folded):
        start = folded.index(word, end)
        end = start + len(word)
        spans += (start, end)
    return spans


def distinct_words(folded_batch: str) -> list[list[str]]:
    """Each text's distinct words, with an ordinary apostrophe and no skin tone."""
    found = []
    for text in folded_batch.replace(MODIFIER, "").split(EDGE_CHARACTER)[1:-2]:
        distinct = list(dict.fromkeys(words(text)))
        if APOSTROPHE in text or len(text) > MAX_WORD_LENGTH:
            distinct = list(dict.fromkeys(word[:MAX_WORD_LENGTH].replace(APOSTROPHE, "'") for word in distinct))
        found.append(distinct)
    return found


def _join_negators(parts: list[str]) -> list[str]:
    joined = parts[:1]
    for part in parts[1:]:
        if joined[-1] in _HAN_NEGATORS:
            joined[-1] += part
        else:
            joined.append(part)
    return joined


@cache
def segmenter() -> Callable[[str], list[str]]:
    import rjieba  # Its dictionary takes 30 MB, which an English chat never needs.

    cut: Callable[[str], list[str]] = rjieba.cut
    return cut
