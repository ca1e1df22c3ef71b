"""The three sentiment labels, and how people spell them."""

import unicodedata

from moodbayes.classifier.labels import Label, Labels

SENTIMENTS: Labels = ("negative", "neutral", "positive")

_SPELLINGS: dict[Label, str] = {
    "negative": "negative neg bad - − 👎 😞 😡 😢 😠 ☹ 🙁 负面 負面 负 負 负向 負向 差评 差評 消极 消極 差 坏 壞",
    "neutral": "neutral neu neut = 😐 😶 中性 中立 中 中评 中評 一般",
    "positive": "positive pos good + 👍 😊 🙂 😀 😁 ❤ 正面 正 正向 好评 好評 积极 積極 好",
}
_BY_SPELLING = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_EVERYDAY_WORDS = frozenset(["good", "bad", "好", "差", "坏", "壞", "一般", "中", "正", "负", "負"])
_DECORATION = "\ufe0f🏻🏼🏽🏾🏿.,:;!。，：；！\"'“”"


def parse_sentiment(typed: str) -> Label | None:
    """Read a label as people type it. Numbers are not labels here: 0 and 1 mean different things in different files.

    >>> parse_sentiment("Pos"), parse_sentiment("差评"), parse_sentiment("👍🏽"), parse_sentiment("1")
    ('positive', 'negative', 'positive', None)
    """
    return _BY_SPELLING.get(_plain(typed))


def is_everyday_word(typed: str) -> bool:
    """Whether this spelling of a label is as likely to begin a sentence."""
    return _plain(typed) in _EVERYDAY_WORDS


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().strip(_DECORATION).casefold()
