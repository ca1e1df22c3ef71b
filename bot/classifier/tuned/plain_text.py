"""Undoes what hides words from a reader of tokens: invisible characters inside them, and hashtags that join them."""

import re
from functools import cache, lru_cache

from moodbayes.classifier.tuned.data_files import data_file

# Soft hyphens, zero-width spaces and joiners, marks of direction, and strike-through or underlining.
_INVISIBLE = "\xad\u0332-\u0338\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"
_INSIDE_A_WORD = re.compile(f"[{_INVISIBLE}](?<=[A-Za-z\u3400-\u9fff].)[{_INVISIBLE}]*")
_HASHTAG = re.compile(r"#([A-Za-z][A-Za-z0-9_]{3,49})(?![A-Za-z0-9_])")
_CAPITALISED_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_SHORT_WORDS = frozenset("a i am an as at be by do go he if im in is it me my no of on or so to up us we".split())  # noqa: SIM905
_LONGEST_WORD = 15


def plain_text(text: str) -> str:
    """
    >>> plain_text("won\\xadder\\u200bful #NeverAgain #lostmybag")
    'wonderful #Never Again #lost my bag'
    """
    return _HASHTAG.sub(lambda found: "#" + _spaced(found[1]), text if text.isascii() else _INSIDE_A_WORD.sub("", text))


@lru_cache(4096)
def _spaced(hashtag: str) -> str:
    return " ".join(word for part in _CAPITALISED_PART.findall(hashtag) for word in _fewest_words(part))


def _fewest_words(joined: str) -> list[str]:
    """Or itself, if it is a word or is not made of words."""
    known, lower = _english_words(), joined.lower()
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(joined) + 1):
        starts = (
            start for start in range(max(end - _LONGEST_WORD, 0), end) if start in best and lower[start:end] in known
        )
        if ways := [[*best[start], joined[start:end]] for start in starts]:
            best[end] = min(ways, key=lambda words: (len(words), -min(map(len, words))))
    words = best.get(len(joined), [joined])
    return words if len(joined) >= 2.5 * len(words) else [joined]


@cache
def _english_words() -> frozenset[str]:
    return _SHORT_WORDS.union(word for line in data_file("english_words.txt") for word in line.split())
