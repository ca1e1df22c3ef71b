"""What goes wrong with files, and how it is told."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from moodbayes.errors import Phrase, RefusalError

SHOWN = 5  # How many items of a list a message spells out.


class FileError(RefusalError):
    """A file cannot be read or written. The message names the file, the cause and any flag that settles it."""


class ContentError(RefusalError):
    """The cause of a `FileError`, raised where the file's name is not known."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ContentError, OSError) as error:
        cause = (error.strerror or str(error)) if isinstance(error, OSError) else error
        raise FileError(
            "{file}: {cause}.", file="stdin" if str(path) == "-" else path.name or path, cause=cause
        ) from None


def quoted(cell: str) -> str:
    """A cell as part of a one-line message."""
    return repr(cell if len(cell) <= 30 else cell[:29] + "…")


def first_few(items: Sequence[str | Phrase], total: int | None = None) -> str | Phrase:
    shown = reduce(lambda first, then: Phrase("{first}, {then}", first=first, then=then), items[:SHOWN])
    more = (total or len(items)) - SHOWN
    return Phrase("{shown}, and {more:,} more", shown=shown, more=more) if more > 0 else shown
