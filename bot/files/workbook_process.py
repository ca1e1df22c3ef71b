"""The process in which calamine reads a workbook for `workbook.py`. It runs as a script, and imports nothing of ours.

calamine holds a sheet as a full grid with a copy of each repeated text, and aborts when memory runs out. A small file
can make it ask for any amount, so it gets a process and a memory limit of its own.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

_ROWS_IN_A_BATCH = 500


def serve() -> None:
    """Takes the file, gives its sheets, and then gives batches of rows for each sheet that is asked for."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content, most_memory, most_cells = pickle.load(sys.stdin.buffer)
    _limit_memory(most_memory)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    _send([(sheet.name, sheet.visible == SheetVisibleEnum.Visible) for sheet in sheets])
    while True:
        name, most_filled_rows = pickle.load(sys.stdin.buffer)
        sheet = book.get_sheet_by_name(name)
        if sheet.height * sheet.width > most_cells:
            raise MemoryError
        rows = islice(_filled(sheet.iter_rows(), sheet.start[1]) if sheet.start else (), most_filled_rows)
        while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
            _send(batch)
        _send([])
        del sheet, rows


def _filled(rows: Iterator[list[Any]], first_column: int) -> Iterator[tuple[int, list[object]]]:
    for number, cells in enumerate(rows, 1):
        if cells.count("") < len(cells):
            while cells[-1] == "":
                cells.pop()
            yield number, [""] * first_column + cells


def _send(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _limit_memory(most: int) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold the texts.
        if sys.platform == "linux":
            # Under a limit already, this process shares it with its parent.
            resource.setrlimit(
                resource.RLIMIT_DATA, (most if soft == resource.RLIM_INFINITY else min(most, soft * 2 // 3), hard)
            )


if __name__ == "__main__":
    try:
        serve()
    except BaseException as error:
        # The second is how calamine's bindings panic when Python cannot allocate a cell.
        sys.exit(3 if isinstance(error, MemoryError) or "pointer is null" in str(error) else 1)
