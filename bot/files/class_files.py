"""Labels given by names: a file or a folder for each class."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import TYPE_CHECKING

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.encoding import detect_encoding
from moodbayes.files.members import Member
from moodbayes.files.schemes import evident_label
from moodbayes.files.source import Lines, check_size
from moodbayes.files.table import Table, numbered

if TYPE_CHECKING:
    from moodbayes.classifier.labels import Label

_SAYS_NOTHING = {"train", "test", "dev", "review", "reviews", "examples", "texts"}
_FILES_SAMPLED = 2000


def label_in_name(path: PurePath) -> Label | None:
    """
    >>> [label_in_name(PurePath(name)) for name in ("rt.neg", "pos_train.txt", "好评.txt", "pos_sales.txt")]
    ['negative', 'positive', 'positive', None]
    """
    words = [word for word in re.split(r"[-_. ]+", path.stem.lower()) if word not in _SAYS_NOTHING]
    return evident_label(path.suffix[1:]) or (evident_label(words[0]) if len(words) == 1 else None)


def in_class_folders(members: Sequence[Member]) -> list[Member]:
    """The text files in folders named for a class, if two such folders or more stand side by side, and nowhere else."""
    folders = {each.path.parent for each in members}
    classes = {folder for folder in folders if evident_label(folder.name)}
    if len(classes) < 2 or len({folder.parent for folder in classes}) > 1:
        return []
    return [each for each in members if each.path.parent in classes and each.path.suffix.lower() in ("", ".txt")]


def read_class_folders(members: Sequence[Member], encoding: str | None) -> Table:
    """Each file is one text. One alone may be too short to tell its encoding, so they are judged together."""
    check_size(sum(each.size for each in members))
    sample = members[:: len(members) // _FILES_SAMPLED + 1]
    encoding = encoding or detect_encoding(io.BytesIO(b"\n\n".join(islice(_starts(sample), _FILES_SAMPLED))))

    def rows() -> Iterator[list[str]]:
        for member in members:
            with member.open() as file:
                yield [member.path.parent.name, Lines(file, encoding).start(2 * limits.MAX_TEXT_LENGTH).strip()]

    note = Phrase("Each file is one text, labelled by its folder.")
    return Table(numbered(rows()), header=["label", "text"], notes=[note])


def _starts(members: Sequence[Member]) -> Iterator[bytes]:
    for member in members:
        with member.open() as file:
            yield file.readline(4096)
