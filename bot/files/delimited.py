"""CSV, TSV and files of one text a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.errors import ContentError
from moodbayes.files.guard import GUARD, unguarded
from moodbayes.files.names import find_header
from moodbayes.files.options import ReadOptions
from moodbayes.files.schemes import is_label_or_number
from moodbayes.files.source import Lines
from moodbayes.files.table import BLANK, HEAD_ROWS, Record, Table, numbered, usual_width

_DELIMITERS = "\t;|,"  # A tie goes to the one that is rarest in prose.
_NO_DELIMITER = "\uffff"


class _Fit(NamedTuple):
    """How well a delimiter explains the first rows. Better fits compare greater."""

    known_names: int
    evenness: float
    delimiter: str
    spaced: bool
    has_labels: bool
    """Nearly every row starts, or nearly every row ends, with a label or a number."""


def read_delimited(lines: Lines, options: ReadOptions, *, named_as_table: bool) -> Table:
    heads = [(delimiter, _head(lines, delimiter)) for delimiter in _DELIMITERS]
    heads.insert(1, ("\t", list(islice(numbered(_split_at_tabs(lines)), HEAD_ROWS))))
    fits = filter(None, (_fit(lines, delimiter, head, options) for delimiter, head in heads))
    best = max(fits, key=lambda fit: fit[:2], default=None)
    has_single_header = find_header(_head(lines, _NO_DELIMITER), options) is not None
    # Prose is full of commas, so a file has columns only when two signs agree.
    is_flagged = options.text_column is not None or options.label_column is not None
    if best and best.spaced and not (best.known_names or best.has_labels or is_flagged):
        best = None
    expects_columns = best and (
        best.has_labels or best.delimiter == "\t" or (not has_single_header and (named_as_table or is_flagged))
    )
    if best and best.known_names + (best.evenness > 0.6) + bool(expects_columns) >= 2:
        if best.delimiter == "\t" and not _is_quoted(lines, "\t"):
            return Table(numbered(_split_at_tabs(lines)))
        return Table(numbered(_parsed(lines, best.delimiter, spaced=best.spaced)))
    if (named_as_table or has_single_header) and _is_quoted(lines, _NO_DELIMITER):
        return Table(numbered([_NO_DELIMITER.join(cells)] for cells in _parsed(lines, _NO_DELIMITER)))
    texts = ([line.rstrip("\r\n")] if line.strip(BLANK + _DELIMITERS) else [] for line in lines)
    return Table(numbered(texts), notes=[Phrase("Read as one text a line.")])


def _split_at_tabs(lines: Lines) -> Iterator[list[str]]:
    return (line.rstrip("\r\n").split("\t", limits.MAX_COLUMNS) for line in lines)


def _head(lines: Lines, delimiter: str) -> list[Record]:
    head: list[Record] = []
    with suppress(csv.Error):  # The wrong delimiter, or a fault that the real reading reports.
        for number, cells in islice(numbered(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)), HEAD_ROWS):
            head.append((number, cells[: limits.MAX_COLUMNS + 1]))
    return head


def _fit(lines: Lines, delimiter: str, head: list[Record], options: ReadOptions) -> _Fit | None:
    header = find_header(head, options)
    widths = [len(cells) for _, cells in head[header.position + 1 if header else 0 :]]
    if not head or (width := len(head[header.position][1]) if header else usual_width(head)) < 2:
        return None
    number, _ = head[header.position if header else widths.index(width)]
    line = next(islice(lines, number - 1, None), "")
    spaced = delimiter != "\t" and line.count(delimiter + " ") == line.count(delimiter) > 0
    rows = [cells for _, cells in head if len(cells) > 1]
    labelled = max(sum(is_label_or_number(cells[end]) for cells in rows) for end in (0, -1))
    evenness = widths.count(width) / (len(widths) or 1)
    return _Fit(header.known if header else 0, evenness, delimiter, spaced, labelled >= max(0.8 * (len(head) - 1), 1))


def _is_quoted(lines: Lines, delimiter: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet writes them, or are just part of the texts."""
    if (start := lines.start(200)).startswith('"') and f'"{delimiter}"' in start:
        return True
    raw: list[str] = []  # The lines of the row in hand.

    def remembered() -> Iterator[str]:
        for line in lines:
            raw.append(line)
            yield line

    try:
        for _, cells in numbered(csv.reader(remembered(), delimiter=delimiter, strict=True)):
            has_bare_quote = '"' in "".join(cells) and '""' not in "".join(raw)
            if has_bare_quote or (len(raw) > 1 and _swallowed_rows(cells, delimiter)):
                return False
            raw.clear()
    except csv.Error:
        return False
    return True


def _swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """A stray quote that another closes rows later makes one row out of several whole ones."""
    parts = [part for part in re.split("[\r\n]", delimiter.join(cells)) if part.strip(BLANK)]
    return len(parts) > 1 and len(cells) > 1 and all(part.count(delimiter) == len(cells) - 1 for part in parts)


def _parsed(lines: Iterable[str], delimiter: str, *, spaced: bool = False) -> Iterator[list[str]]:
    number = 0
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True):
            number += 1
            yield unguarded(cells) if GUARD in "".join(cells) else cells
    except csv.Error as error:
        fault = Phrase("has a quote that does not wrap a whole cell; double any quote inside a quoted cell")
        if "limit" in str(error):
            fault = Phrase(
                "has a quote that never closes, or a text longer than {most:,} characters", most=limits.MAX_TEXT_LENGTH
            )
        raise ContentError("row {number} {fault}", number=number + 1, fault=fault) from None
