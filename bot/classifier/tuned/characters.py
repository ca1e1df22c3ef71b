"""Folds texts into one array of code points, one for each character of their `plain_text`."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.tuned.data_files import data_file
from moodbayes.classifier.tuned.plain_text import plain_text

# Kinds of character. Those from DIGIT on run together into words, and any other is a token by itself.
BLANK, EDGE, MARK, EMOJI, HAN, SYLLABLE, DIGIT, LATIN, LETTER = range(9)
KINDS = 9

EDGE_CHARACTER = "\x01"
"""Stands before each text, and twice after the last."""
TEXT_OFFSET = 2
"""Where the first text starts."""
MODIFIER = "\ufe0f"
"""What skin tones and variation selectors fold to."""
APOSTROPHE = "\u02bc"
"""An apostrophe inside a word, which counts as a letter."""
HAN_RANGES = "\u3400-\u9fff\U00020000-\U000323af"
SYLLABLE_RANGES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff"
"""Other scripts that are written without spaces."""
EMOJI_RANGES = "\u2600-\u27bf\u2b50\u2b55\U0001f000-\U0001faff"

_KIND_PATTERNS = {
    EDGE: EDGE_CHARACTER,
    BLANK: f"[\\s{MODIFIER}]",
    HAN: f"[{HAN_RANGES}]",
    SYLLABLE: f"[{SYLLABLE_RANGES}]",
    EMOJI: f"[{EMOJI_RANGES}]",
    DIGIT: r"\d",
    LATIN: f"[a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff{APOSTROPHE}]",
}
_KIND = re.compile("|".join(f"({pattern})" for pattern in _KIND_PATTERNS.values()))
_LOOKALIKES = (
    dict.fromkeys("‘’`", "'")
    | dict.fromkeys("“”「」『』", '"')
    | dict.fromkeys("\ufe0e\ufe0f🏻🏼🏽🏾🏿", MODIFIER)
    | {"。": ".", "\n": ".", EDGE_CHARACTER: EDGE_CHARACTER}
)
# Those that NFKC leaves as they are.
_STYLED_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) ([A-Z])")
_LINK = re.compile(r"https?://[!-~]*")
_INNER_APOSTROPHE = re.compile("['’](?<=[A-Za-z].)(?=[A-Za-z])")
_HAN_PAUSE = re.compile(f" (?<=[{HAN_RANGES}]{{2}} )(?=[{HAN_RANGES}]{{2}})")
_NOT_EYES = re.compile(r"[:：=](?=[ \d]|[(/\\][A-Za-z]|（\w|(?<=：)[A-Za-z])")
_MENTION = re.compile(r"@[A-Za-z0-9_]+")

# Filled as characters are met; the pages that are never touched take no memory.
_folded = np.zeros(0x110000, np.int64)
_kinds = np.zeros(0x110000, np.int64)


def fold(texts: Sequence[str]) -> Ints:
    """Join the texts, each after an edge and a space, ignoring case, width, Traditional forms, links and mentions.

    >>> spell(fold(["ＧＯＯＤ @bob", "開心"])).split(EDGE_CHARACTER)
    ['', ' good @   ', ' 开心', '', '']
    """
    edgeless = [text.replace(EDGE_CHARACTER, " ") for text in texts]
    joined = f"{EDGE_CHARACTER} ".join(["", *edgeless]) + EDGE_CHARACTER * 2
    joined = _MENTION.sub(_mask, _LINK.sub(_mask, plain_text(joined)))
    # Spaces are lost with the tokens, so the colon of "plan: D" has to differ from that of ":D".
    joined = _NOT_EYES.sub("∶", joined)
    # Chinese chat ends its clauses with spaces.
    joined = _HAN_PAUSE.sub(",", _INNER_APOSTROPHE.sub(APOSTROPHE, joined))
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    folded = _folded.take(codes)
    if np.count_nonzero(folded) < len(folded):
        for code in set(codes[folded == 0].tolist()):
            character = _fold_character(chr(code))
            # The kind comes first, because another thread may read both as soon as the fold is there.
            _kinds[ord(character)] = _kind(character)
            _folded[code] = ord(character)
        return _folded.take(codes)
    return folded


def kinds_of(folded: Ints) -> Ints:
    return _kinds[folded]


def spell(folded: Ints) -> str:
    return folded.astype("<u4").tobytes().decode("utf-32-le")


def _mask(match: re.Match[str]) -> str:
    return ("@" if match[0][0] == "@" else "§").ljust(len(match[0]))


def _fold_character(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return " "
    if styled := _STYLED_LETTER.fullmatch(unicodedata.name(character, "")):
        return styled[1].lower()
    plain = unicodedata.normalize("NFKC", character).casefold()
    plain = plain if len(plain) == 1 else character.lower()[0]
    return _simplified().get(plain, _LOOKALIKES.get(plain, plain))


def _kind(character: str) -> int:
    if match := _KIND.match(character):
        return list(_KIND_PATTERNS)[match.groups().index(character)]
    return LETTER if unicodedata.category(character)[0] in "LM" else MARK


@cache
def _simplified() -> dict[str, str]:
    return {pair[0]: pair[1] for line in data_file("simplified.txt") for pair in line.split()}
