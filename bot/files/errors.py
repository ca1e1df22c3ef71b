"""What goes wrong with files, and how it is told."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import PurePath
from typing import NamedTuple, Self

from moodbayes.errors import Phrase, RefusalError

SHOWN = 5  # How many items of a list a message spells out.


class Choice(NamedTuple):
    """One answer to what a file leaves open: a value for a field of `ReadOptions`."""

    option: str
    value: str
    title: str = ""


class _ReadingError(RefusalError):
    choices: Sequence[Choice] = ()
    """Those that would settle it, for the bot to offer as buttons."""

    def settled_by(self, choices: Iterable[Choice]) -> Self:
        self.choices = list(choices)
        return self


class FileError(_ReadingError):
    """A file cannot be read or written. The message names the file, the cause and any flag that settles it."""


class ContentError(_ReadingError):
    """The cause of a `FileError`, raised where the file's name is not known."""


@contextmanager
def naming(path: PurePath) -> Iterator[None]:
    try:
        yield
    except (ContentError, OSError) as error:
        cause = (error.strerror or str(error)) if isinstance(error, OSError) else error
        name = "stdin" if str(path) == "-" else path.name or path
        raise FileError("{file}: {cause}.", file=name, cause=cause).settled_by(getattr(error, "choices", ())) from None


def quoted(cell: str) -> str:
    """A cell as part of a one-line message."""
    return repr(cell if len(cell) <= 30 else cell[:29] + "…")


def first_few(items: Sequence[str | Phrase], total: int | None = None) -> str | Phrase:
    shown = reduce(lambda first, then: Phrase("{first}, {then}", first=first, then=then), items[:SHOWN])
    more = (total or len(items)) - SHOWN
    return Phrase("{shown}, and {more:,} more", shown=shown, more=more) if more > 0 else shown
