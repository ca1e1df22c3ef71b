"""Keep CSV and TSV cells from running as formulas in a spreadsheet, reversibly."""

import re

# The usual apostrophe, then an invisible word joiner that tells it from an apostrophe that someone typed.
GUARD = "'\u2060"
_NEEDS_GUARD = re.compile(rf"(?!-[0-9]+(\.[0-9]+)?\Z)(\s*[-=+@－＝＋＠]|[\t\r\n]|{GUARD})")


def guarded(cell: str) -> str:
    return GUARD + cell if _NEEDS_GUARD.match(cell) else cell


def unguarded(cells: list[str]) -> list[str]:
    return [cell.removeprefix(GUARD) for cell in cells]
