"""Writing xlsx."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from moodbayes.files.errors import ContentError
from moodbayes.files.table import TypedCell

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_LENGTH = 32_767
_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_COLUMN_WIDTH = 20  # A date in a narrower column shows as ###.


class _Sheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(text: str) -> str:
        """As _xHHHH_. XlsxWriter's own misses a text that would only then look like such an escape."""
        return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text is always typed as text, so that it never runs as a formula."""
    with Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("moodbayes", _Sheet)
        sheet.set_column(0, len(header) - 1, _COLUMN_WIDTH)
        formats = {kind: book.add_format({"num_format": shown}) for kind, shown in _FORMATS.items()}
        for row, cells in enumerate(chain([header], rows)):
            if row == _EXCEL_ROWS:
                raise ContentError("a sheet holds {most:,} rows at most; write a .csv file instead", most=_EXCEL_ROWS)
            for column, cell in enumerate(cells):
                value = cell.value if isinstance(cell, TypedCell) else cell
                if not isinstance(value, str):
                    sheet.write(row, column, value, formats.get(type(value)))
                elif len(value) > _EXCEL_CELL_LENGTH:
                    raise ContentError(
                        "row {number} has a cell too long for Excel; write a .csv file instead", number=row + 1
                    )
                elif value.encode():  # A lone surrogate must fail here.
                    sheet.write_string(row, column, value)
