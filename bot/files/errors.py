"""What goes wrong with files, and how it is told."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from moodbayes.errors import MoodbayesError

SHOWN = 5  # How many items of a list a message spells out.


class FileError(MoodbayesError):
    """A file cannot be read or written. The message names the file, the cause and any flag that settles it."""


class ContentError(Exception):
    """The cause of a `FileError`, raised where the file's name is not known."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        raise FileError(f"{path.name}: {error}.") from None
    except OSError as error:
        raise FileError(f"{path.name}: {error.strerror or error}.") from error


def quoted(cell: str) -> str:
    """A cell as part of a one-line message."""
    return repr(cell if len(cell) <= 30 else cell[:29] + "…")


def first_few(items: Sequence[str], separator: str = ", ", total: int | None = None) -> str:
    more = (total or len(items)) - SHOWN
    return separator.join(items[:SHOWN]) + (f"{separator}and {more:,} more" if more > 0 else "")
