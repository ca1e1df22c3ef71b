"""Reading xlsx, xls and ods."""

import os
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.errors import ContentError, quoted
from moodbayes.files.members import check_packing
from moodbayes.files.names import find_header
from moodbayes.files.options import ReadOptions
from moodbayes.files.parts import choose_part
from moodbayes.files.table import HEAD_ROWS, Record, Table, TypedCell, filled, too_many_rows

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FAILED_TO_PARSE = 1  # The exit status of an exception.
_LEAST_MEMORY, _MEMORY_PER_BYTE = 800 << 20, 50


def is_workbook(file: BinaryIO) -> bool:
    signature = file.read(4)
    try:
        if signature == b"PK\x03\x04":
            with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
                return not {"[Content_Types].xml", "content.xml"}.isdisjoint(zipfile.ZipFile(file).namelist())
        return signature == _OLD_EXCEL
    finally:
        file.seek(0)


@contextmanager
def read_workbook(file: BinaryIO, options: ReadOptions) -> Iterator[Table]:
    if file.read(4) != _OLD_EXCEL:
        check_packing(zipfile.ZipFile(file).infolist())
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py"))]
    # Rust deadlocks if memory runs out while it prints a backtrace.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"}
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    try:
        book = _Workbook(process, file)
        likely = book.visible if options.sheet or len(book.visible) == 1 else _likely_sheets(book, options)
        name = book.names[choose_part("sheet", options.sheet, book.names, likely)]
        notes = [Phrase("Read the sheet {name}.", name=quoted(name))] if len(book.names) > 1 else []
        yield Table(book.rows(name), is_sheet=True, notes=notes)
    finally:
        process.kill()
        with suppress(OSError):
            process.communicate()


def _likely_sheets(book: "_Workbook", options: ReadOptions) -> list[int]:
    """The visible sheets that name their columns, or else all that have rows."""
    heads = {at: head for at in book.visible if (head := list(book.rows(book.names[at], HEAD_ROWS)))}
    headed = [at for at, head in heads.items() if find_header(head, options)]
    return headed if len(headed) == 1 else list(heads)


class _Workbook:
    def __init__(self, process: "subprocess.Popen[bytes]", file: BinaryIO) -> None:
        self._process = process
        file.seek(0)
        content = file.read()
        self._characters_left = self._most_characters = min(
            limits.HARMLESS_BYTES + len(content) * limits.MAX_CHARACTERS_PER_PACKED_BYTE, limits.MAX_UNPACKED_BYTES
        )
        self._send(content, _LEAST_MEMORY + _MEMORY_PER_BYTE * len(content), limits.MAX_SHEET_CELLS)
        sheets = self._receive()
        self.names: list[str] = [name for name, _ in sheets]
        self.visible = [at for at, (_, is_visible) in enumerate(sheets) if is_visible]

    def rows(self, sheet: str, most: int | None = None) -> Iterator[Record]:
        self._send(sheet, most)
        while batch := self._receive():
            for number, values in batch:
                if number > limits.MAX_ROWS:
                    raise too_many_rows()
                cells = [value if isinstance(value, str) else _typed(value) for value in values]
                self._count(cells)
                if filled(cells):
                    yield number, cells

    def _count(self, cells: Iterable[str]) -> None:
        """A workbook holds a repeated text once, so its unpacked size does not bound what its cells come to."""
        self._characters_left -= sum(map(len, cells))
        if self._characters_left < 0:
            raise ContentError(
                "its cells come to more than {most:,} characters, the limit for a workbook of its size; save it as CSV",
                most=self._most_characters,
            )

    def _send(self, *request: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # Receiving tells why.
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            return pickle.load(self._process.stdout)
        if self._process.wait() == _FAILED_TO_PARSE:
            raise ContentError("it is damaged, has a password or is no workbook; save it again as xlsx or CSV")
        raise ContentError(
            "its sheet spans more than {most:,} cells, or needs too much memory; save it as CSV",
            most=limits.MAX_SHEET_CELLS,
        )


def _typed(value: object) -> TypedCell:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return TypedCell.of(str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value), value)
