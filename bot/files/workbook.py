"""Excel's xlsx, in both directions. Slow to import, so loaded only when one turns up."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, islice
from typing import IO, Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.errors import ContentError, first_few, quoted
from moodbayes.files.names import find_header
from moodbayes.files.options import ReadOptions
from moodbayes.files.table import HEAD_ROWS, Table, numbered

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_LENGTH = 32_767
_HARMLESS_BYTES = 4 * 2**20
# The format spells what XML cannot hold as _xHHHH_, and openpyxl leaves that to its caller.
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)


def read_workbook(file: BinaryIO, options: ReadOptions) -> Table:
    with _damage_reported(), warnings.catch_warnings(action="ignore"):
        _check_unpacked_size(file)
        most_characters = _most_characters(file.seek(0, io.SEEK_END))
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
    sheet = _named_sheet(sheets, options.sheet) if options.sheet else _evident_sheet(sheets, options)
    notes = [Phrase("Read the sheet {name}.", name=quoted(sheet.title))] if len(sheets) > 1 else []
    return Table(numbered(_within(most_characters, _rows(sheet))), is_sheet=True, notes=notes)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except ContentError:
        raise
    except Exception as error:  # A damaged workbook surfaces as almost any exception.
        raise ContentError("it is damaged or not an xlsx workbook; save it again as xlsx or CSV") from error


def _check_unpacked_size(file: BinaryIO) -> None:
    # zipfile never unpacks more than a part declares.
    parts = zipfile.ZipFile(file).infolist()
    unpacked = sum(part.file_size for part in parts)
    overpacked = sum(part.file_size for part in parts if part.file_size > part.compress_size * limits.MAX_PACKING_RATIO)
    if unpacked > limits.MAX_UNPACKED_BYTES or overpacked > _HARMLESS_BYTES:
        raise ContentError(
            "it unpacks to {size:,} MB, past the limit of {most} MB or {ratio} times the packed size; save it as CSV",
            size=unpacked >> 20,
            most=limits.MAX_UNPACKED_BYTES >> 20,
            ratio=limits.MAX_PACKING_RATIO,
        )


def _most_characters(packed_size: int) -> int:
    return min(_HARMLESS_BYTES + packed_size * limits.MAX_CHARACTERS_PER_PACKED_BYTE, limits.MAX_UNPACKED_BYTES)


def _within(most_characters: int, rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """A workbook holds a repeated text once, so its unpacked size does not bound what its cells come to."""
    characters = 0
    for cells in rows:
        characters += sum(map(len, cells))
        if characters > most_characters:
            raise ContentError(
                "its cells come to more than {most:,} characters, the limit for a workbook of its size; save it as CSV",
                most=most_characters,
            )
        yield cells


def _named_sheet(sheets: Sequence[Any], wanted: str) -> Any:
    by_name = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name |= {sheet.title.strip().casefold(): sheet for sheet in sheets}
    if (name := wanted.strip().casefold()) not in by_name:
        raise ContentError(
            "it has no sheet {name}; --sheet takes one of {sheets}", name=quoted(wanted), sheets=_titles(sheets)
        )
    return by_name[name]


def _evident_sheet(sheets: Sequence[Any], options: ReadOptions) -> Any:
    """The only visible sheet with rows, or else the only one that names its columns."""
    used, headed = [], []
    for sheet in sheets:
        if sheet.sheet_state == "visible" and (head := list(islice(numbered(_rows(sheet)), HEAD_ROWS))):
            used.append(sheet)
            if find_header(head, options):
                headed.append(sheet)
    if not used:
        raise ContentError("it is empty")
    if len(headed or used) > 1:
        raise ContentError("it has several sheets; choose one of {sheets} with --sheet", sheets=_titles(used))
    return (headed or used)[0]


def _titles(sheets: Sequence[Any]) -> str | Phrase:
    return first_few([quoted(sheet.title) for sheet in sheets] or [""])


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs declare too small a range, which would hide rows.
    seen = 0
    with _damage_reported():
        for values in sheet.iter_rows(values_only=True):
            seen += len(values)
            if seen > limits.MAX_SHEET_CELLS:
                raise ContentError(
                    "it has more than the limit of {most:,} cells; save it as CSV", most=limits.MAX_SHEET_CELLS
                )
            cells = ["" if value is None else _shown(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            yield cells


def _shown(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("moodbayes")
    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > _EXCEL_ROWS:
                raise ContentError("a sheet holds {most:,} rows at most; write a .csv file instead", most=_EXCEL_ROWS)
            sheet.append([_text_cell(sheet, cell, number) if isinstance(cell, str) else cell for cell in row])
    finally:
        book.save(file)  # Also after a failure: only saving removes openpyxl's temporary copy of the texts.


def _text_cell(sheet: Any, text: str, number: int) -> object:
    escaped = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    escaped.encode()  # A lone surrogate must fail here, not leave broken XML.
    if len(escaped) > _EXCEL_CELL_LENGTH:
        raise ContentError("row {number} has a cell too long for Excel; write a .csv file instead", number=number)
    cell = WriteOnlyCell(sheet, escaped)
    cell.data_type = "s"
    return cell
