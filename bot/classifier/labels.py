"""The three classes. Every array with a class axis follows the order of `LABELS`."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Label = Literal["negative", "neutral", "positive"]
LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_SPELLINGS: dict[Label, str] = {
    "negative": "negative neg bad - − 👎 😞 😡 😢 😠 ☹ 🙁 负面 負面 负 負 负向 負向 差评 差評 消极 消極 差 坏 壞",
    "neutral": "neutral neu neut = 😐 😶 中性 中立 中 中评 中評 一般",
    "positive": "positive pos good + 👍 😊 🙂 😀 😁 ❤ 正面 正 正向 好评 好評 积极 積極 好",
}
_BY_SPELLING = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_DECORATION = "\ufe0f🏻🏼🏽🏾🏿.,:;!。，：；！\"'“”"


def parse_label(typed: str) -> Label | None:
    """Read a label as people type it. Numbers are not labels here: 0 and 1 mean different things in different files.

    >>> parse_label("Pos"), parse_label("差评"), parse_label("👍🏽"), parse_label("1")
    ('positive', 'negative', 'positive', None)
    """
    return _BY_SPELLING.get(unicodedata.normalize("NFKC", typed).strip().strip(_DECORATION).casefold())


def class_numbers(labels: Iterable[Label]) -> Ints:
    return np.fromiter(map(LABELS.index, labels), np.int64)
