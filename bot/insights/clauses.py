"""Texts cut into clauses and words, as arrays of numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints, is_first
from moodbayes.classifier.batches import batches
from moodbayes.classifier.tuned import characters
from moodbayes.classifier.tuned.characters import APOSTROPHE, HAN_RANGES, fold, kinds_of, spell
from moodbayes.classifier.tuned.words import segmenter

HAN = re.compile(f"[{HAN_RANGES}]")

_BREAK, _GAP = "|", "_"
_STOPS = [ord(mark) for mark in ",.;!?~…、"]
# Entities, tags, what `fold` leaves of links and mentions, and commands.
_NO_WORDS = re.compile(
    r"&#?\w{2,8};|</?[a-z]{1,6} ?/?>|"
    r"@\w{1,12}(?=[ ,:∶])|/(?<= /)[a-z_]+|\.(?:(?<=www\.)[!-~]+|(?:com|net|org|io|me)\b[!-~]*)"
)
_TURNS = re.compile(
    r" (?=but |although |though |however |except |and (?:the|my|your|their) )|但是|可是|不过|就是|只是|可惜|但"
)
_MAX_WORD_LENGTH = 30


@dataclass(frozen=True)
class Clauses:
    """Only clauses that have words."""

    vocabulary: list[str]
    words: Ints
    """The place in `vocabulary` of every word of every text, in order."""
    word_clauses: Ints
    follows: Bools
    """Whether nothing but a space stands between a word and the one before."""
    rows: Ints
    """The text of each clause."""
    starts: Ints
    """Where each clause starts in its text. It runs up to the next."""

    def with_commonest(self, most: int) -> "Clauses":
        """All other words become one, which is spelled as nothing."""
        if len(self.vocabulary) <= most:
            return self
        kept = (-np.bincount(self.words)).argsort(kind="stable")[:most]
        numbers = np.full(len(self.vocabulary), most, np.int32)
        numbers[kept] = np.arange(most)
        return replace(
            self, vocabulary=[*map(self.vocabulary.__getitem__, kept.tolist()), ""], words=numbers[self.words]
        )


def cut(texts: Sequence[str]) -> Clauses:
    """
    >>> found = cut(["@shop Nice soup but COLD", "味道很好就是送得太慢"])
    >>> [found.vocabulary[word] for word in found.words]
    ['nice', 'soup', 'but', 'cold', '味道', '很', '好', '送得', '太慢']
    >>> found.rows.tolist(), found.starts.tolist()
    ([0, 0, 1, 1], [0, 15, 0, 4])
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    _ = numbers[_BREAK], numbers[_GAP]
    tokens, rows, starts = (list[Ints]([np.empty(0, np.int32)]) for _ in range(3))
    for part in batches(texts):
        marked, part_rows, part_starts = _marked(texts[part])
        tokens.append(np.fromiter(map(numbers.__getitem__, _tokens(marked)), np.int32))
        rows.append(part_rows + part.start)
        starts.append(part_starts)
    every = np.concatenate(tokens)
    tokens.clear()
    is_word = every > 1
    clauses = np.cumsum(every == 0, dtype=np.int32)[is_word] - 1
    is_start = is_first(clauses)
    kept = clauses[is_start]
    kept_rows, kept_starts = np.concatenate(rows)[kept], np.concatenate(starts)[kept]
    kept_starts[is_first(kept_rows)] = 0
    vocabulary = [word[:_MAX_WORD_LENGTH].replace(APOSTROPHE, "'") for word in list(numbers)[2:]]
    return Clauses(
        vocabulary,
        every[is_word] - 2,
        is_start.cumsum(dtype=np.int32) - 1,
        np.roll(is_word, 1)[is_word],
        kept_rows,
        kept_starts,
    )


def _marked(texts: Sequence[str]) -> tuple[str, Ints, Ints]:
    """The folded texts with only words and our two marks left, and the text and place of each break."""
    folded = _NO_WORDS.sub(lambda found: "§".ljust(len(found[0])), spell(fold(texts)[:-2]))
    turns = [found.span() for found in _TURNS.finditer(folded)]
    codes = np.frombuffer(folded.encode("utf-32-le"), "<u4").copy()
    kinds = kinds_of(codes)
    is_edge, is_word = kinds == characters.EDGE, kinds >= characters.HAN
    is_stop = np.isin(codes, _STOPS) & ~(np.roll(kinds == characters.DIGIT, 1) & np.roll(kinds == characters.DIGIT, -1))
    is_blank = (kinds == characters.BLANK) | (codes == ord("-"))
    codes[~is_word] = ord(_GAP)
    codes[is_blank] = ord(" ")
    is_break = is_edge | is_stop
    for start, end in turns:
        codes[start:end], is_break[start] = ord(" "), True
    codes[is_break] = ord(_BREAK)
    breaks = np.flatnonzero(is_break)
    rows = is_edge[breaks].cumsum() - 1
    starts = breaks + is_stop[breaks] - np.flatnonzero(is_edge)[rows] - characters.TEXT_OFFSET
    return spell(codes).replace(_BREAK, f" {_BREAK} ").replace(_GAP, f" {_GAP} "), rows, starts


def _tokens(marked: str) -> Iterator[str] | list[str]:
    if not HAN.search(marked):
        return marked.split()
    segment = segmenter()
    return chain.from_iterable(
        segment(piece) if not piece.isascii() and HAN.search(piece) else (piece,) for piece in marked.split()
    )
