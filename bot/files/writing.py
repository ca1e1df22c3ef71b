"""Write rows in the format that a path's suffix names."""

import csv
import io
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from moodbayes.files.errors import ContentError, naming
from moodbayes.files.guard import guarded
from moodbayes.storage.scratch import as_temporary_folder, put_in_place

Cells = Sequence[str | int | float | None]

WRITABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Cells], scratch: Path | None = None) -> int:
    """Write a file that only its owner can read, whole or not at all, and return the number of rows.

    The draft and any library's temporary files go in the folder `scratch`, which by default is that of `path`.
    """
    written, scratch = 0, scratch or path.parent

    def counted() -> Iterator[Cells]:
        nonlocal written
        for row in rows:
            written += 1
            yield row

    with naming(path):
        suffix = path.suffix.lower()
        if suffix not in WRITABLE_SUFFIXES:
            raise ContentError("its name must end in .csv, .tsv, .xlsx or .jsonl")
        try:
            with _draft_of(path, scratch) as file, as_temporary_folder(scratch):
                _write(file, suffix, header, counted())
        except UnicodeEncodeError:
            raise ContentError("row {number} holds text that is not valid Unicode", number=written + 1) from None
    return written


def write_text(path: Path, text: str, scratch: Path | None = None) -> None:
    """As privately and as wholly as `write_rows`."""
    with naming(path), _draft_of(path, scratch or path.parent) as file:
        file.write(text.encode())


@contextmanager
def _draft_of(path: Path, scratch: Path) -> Iterator[io.BufferedWriter]:
    descriptor, name = tempfile.mkstemp(dir=scratch)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        put_in_place(Path(name), Path(os.path.realpath(path)))
    finally:
        Path(name).unlink(missing_ok=True)


def _write(file: io.BufferedWriter, suffix: str, header: Sequence[str], rows: Iterable[Cells]) -> None:
    if suffix == ".xlsx":
        from moodbayes.files.workbook_writing import write_workbook

        write_workbook(file, header, rows)
        return
    is_table = suffix in {".csv", ".tsv"}
    text = io.TextIOWrapper(file, "utf-8-sig" if is_table else "utf-8", newline="")
    try:
        if is_table:
            _write_delimited(text, "\t" if suffix == ".tsv" else ",", header, rows)
        else:
            _write_json_lines(text, header, rows)
    finally:
        text.detach()


def _write_delimited(text: IO[str], delimiter: str, header: Sequence[str], rows: Iterable[Cells]) -> None:
    # TSV comes with and without quoting. A quoted header tells the reader which this is.
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if delimiter == "\t" else csv.QUOTE_MINIMAL).writerow(
        map(guarded, header)
    )
    cells = ([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=delimiter).writerows(cells)


def _write_json_lines(text: IO[str], header: Sequence[str], rows: Iterable[Cells]) -> None:
    keys: list[str] = []
    for number, name in enumerate(header, 1):
        keys.append(f"{name} ({number})" if name in keys else name)  # A repeated key would lose a cell.
    for row in rows:
        text.write(json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False) + "\n")
