"""CSV, TSV and files of one text a line."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from moodbayes.files import limits
from moodbayes.files.errors import ContentError
from moodbayes.files.guard import GUARD, unguarded
from moodbayes.files.names import find_header
from moodbayes.files.options import ReadOptions
from moodbayes.files.source import Lines
from moodbayes.files.table import BLANK, HEAD_ROWS, Record, Table, filled, numbered

_DELIMITERS = "\t,;|"
_NO_DELIMITER = "\uffff"


class _Fit(NamedTuple):
    """How well a delimiter explains the first rows. Better fits compare greater."""

    known_names: int
    evenness: float
    delimiter: str
    spaced: bool


def read_delimited(lines: Lines, options: ReadOptions, *, named_as_table: bool, needs_labels: bool) -> Table:
    fits = filter(None, (_fit(lines, delimiter, options) for delimiter in _DELIMITERS))
    best = max(fits, key=lambda fit: fit[:2], default=None)
    wants_columns = needs_labels or options.text_column is not None
    single = _head(lines, _NO_DELIMITER)
    has_single_header = find_header(single, options) is not None
    # Prose is full of commas, so a file has columns only on good evidence.
    if best and (
        best.known_names == 2
        or (best.known_names and (best.evenness > 0.5 or wants_columns))
        or (needs_labels and best.evenness > 0.5)
        or (wants_columns and best.evenness > 0.5 and not has_single_header)
        or (named_as_table and best.evenness > 0.8 and not has_single_header)
    ):
        if best.delimiter == "\t" and not _is_quoted(lines, "\t"):
            return Table(numbered(line.rstrip("\r\n").split("\t") for line in lines))
        return Table(numbered(_parsed(lines, best.delimiter, spaced=best.spaced)))
    if (named_as_table or has_single_header) and _is_quoted(lines, _NO_DELIMITER):
        return Table(numbered([_NO_DELIMITER.join(cells)] for cells in _parsed(lines, _NO_DELIMITER)))
    texts = ([line.rstrip("\r\n")] if line.strip(BLANK + _DELIMITERS) else [] for line in lines)
    return Table(numbered(texts), notes=["Read as one text a line."])


def _head(lines: Lines, delimiter: str) -> list[Record]:
    head: list[Record] = []
    with suppress(csv.Error):  # The wrong delimiter, or a fault that the real reading reports.
        for record in islice(numbered(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)), HEAD_ROWS):
            head.append((record[0], record[1][: limits.MAX_COLUMNS + 1]))
    return head


def _fit(lines: Lines, delimiter: str, options: ReadOptions) -> _Fit | None:
    head = _head(lines, delimiter)
    header = find_header(head, options)
    widths = [len(cells) for _, cells in head[header.position if header else 0 :]]
    if not widths:
        return None
    width = widths[0] if header else Counter(widths).most_common(1)[0][0]
    if width < 2:
        return None
    top = head[header.position if header else widths.index(width)]
    line = next(islice(lines, top[0] - 1, None), "")
    spaced = delimiter != "\t" and filled(top[1]) > 1 and line.count(delimiter + " ") >= width - 1
    return _Fit(header.known if header else 0, widths.count(width) / len(widths), delimiter, spaced)


def _is_quoted(lines: Lines, delimiter: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet writes them, or are just part of the texts."""
    if lines.start(200).startswith('"') and lines.start(200).count(f'"{delimiter}"'):
        return True
    try:
        for _, cells in numbered(csv.reader(lines, delimiter=delimiter, strict=True)):
            if _swallowed_rows(cells, delimiter):
                return False
    except csv.Error:
        return False
    return True


def _swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """A stray quote that another closes rows later makes one row out of several whole ones."""
    parts = [part for part in delimiter.join(cells).splitlines() if part.strip(BLANK)]
    return len(parts) > 1 and len(cells) > 1 and all(part.count(delimiter) == len(cells) - 1 for part in parts)


def _parsed(lines: Iterable[str], delimiter: str, *, spaced: bool = False) -> Iterator[list[str]]:
    number = 0
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True):
            number += 1
            yield unguarded(cells) if GUARD in "".join(cells) else cells
    except csv.Error as error:
        cause = "a quote that does not wrap a whole cell; double any quote inside a quoted cell"
        if "limit" in str(error):
            cause = f"a quote that never closes, or a text longer than {limits.MAX_TEXT_LENGTH:,} characters"
        raise ContentError(f"row {number + 1} has {cause}") from None
