"""A file's rows, read as they are used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moodbayes.errors import Phrase
from moodbayes.files.errors import naming
from moodbayes.files.formats import open_table
from moodbayes.files.layout import Layout, Row, find_layout
from moodbayes.files.options import ReadOptions


class Rows:
    """Each is as wide as `header`. Loop once."""

    layout: Layout
    header: list[str]
    notes: list[Phrase]

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._rows = self._read(path, options)
        next(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def _read(self, path: Path, options: ReadOptions) -> Iterator[Row]:
        with laid_out(path, options) as layout:
            self.layout, self.header, self.notes = layout, layout.header, layout.table.notes
            yield Row(0, "", layout.header)  # Pausing here lets the generator own the open file.
            yield from layout.rows()


def read_rows(path: Path, options: ReadOptions) -> Rows:
    """A fault further down raises `FileError` when the loop reaches it."""
    return Rows(path, options)


@contextmanager
def laid_out(path: Path, options: ReadOptions) -> Iterator[Layout]:
    with naming(path), open_table(path, options) as table:
        yield find_layout(table, options)
