"""fastText's training format: `__label__positive The text`."""

import re
from collections.abc import Iterable, Iterator

from moodbayes.files.source import Lines
from moodbayes.files.table import Table, numbered

_LINE = re.compile(r"\s*((?:__label__\S*(?:\s+|$))*)(?:, )?(.*)", re.DOTALL)


def is_fasttext(lines: Lines) -> bool:
    return lines.start(4096).lstrip().startswith("__label__")


def read_fasttext(lines: Lines) -> Table:
    return Table(numbered(_rows(lines)), header=["label", "text"])


def _rows(lines: Iterable[str]) -> Iterator[list[str]]:
    for found in filter(None, map(_LINE.match, lines)):
        yield [" ".join(found[1].replace("__label__", "").split()), found[2].rstrip("\r\n")]
