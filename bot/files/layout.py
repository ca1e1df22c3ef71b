"""Which row is a table's header, and its rows below that."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.columns import Columns
from moodbayes.files.dates import looks_like_date
from moodbayes.files.errors import ContentError
from moodbayes.files.names import find_header
from moodbayes.files.options import ReadOptions
from moodbayes.files.schemes import is_label_or_number
from moodbayes.files.table import HEAD_ROWS, Record, Table, check_width, filled, usual_width


class Row(NamedTuple):
    number: int
    text: str
    cells: list[str]


@dataclass
class Layout:
    table: Table
    header: list[str]
    columns: Columns
    text: int
    records: Iterator[Record]  # The rows below the header.

    def rows(self) -> Iterator[Row]:
        for number, cells in self.records:
            if fault := self.fit(cells):
                raise ContentError("row {number} {fault}", number=number, fault=fault)
            yield Row(number, cells[self.text], cells)

    def fit(self, cells: list[str], *, drop_remarks: bool = False) -> Phrase | None:
        """Bring a row to the header's width, in place, and say what is wrong with it, if anything."""
        width = len(self.header)
        if len(cells) != width:
            if filled(cells[width:]) and not (drop_remarks and self.table.is_sheet):
                return Phrase(
                    "has {found} cells, not {width} (quote a text that holds the separator, or name each column)",
                    found=len(cells),
                    width=width,
                )
            cells[:] = cells[:width] + [""] * (width - len(cells))
        if len(cells[self.text]) > limits.MAX_TEXT_LENGTH:
            return Phrase("has a text longer than {most:,} characters", most=limits.MAX_TEXT_LENGTH)
        return None


def find_layout(table: Table, options: ReadOptions) -> Layout:
    head = list(islice(table.records, HEAD_ROWS))
    if not head:
        raise ContentError("it has no messages with text") if table.chat else ContentError("it is empty")
    header, notes = table.header, table.notes
    widest = max(len(cells) for _, cells in head)
    check_width(widest)
    if header is None and (position := _header_position(head, options)) is not None:
        (number, header), head = head[position], head[position + 1 :]
        header += [""] * (widest - len(header) if table.is_sheet else 0)
        notes.append(Phrase("Row {number} is the header.", number=number))
        notes += [Phrase("What stands above it was skipped.")] if position else []
    elif header is None and widest > 1:
        notes.append(Phrase("No row was taken as a header."))
    names = header or [""] * (widest if table.is_sheet else usual_width(head))
    columns = Columns(names, [cells for _, cells in head], options)
    text = columns.text()
    if len(names) > 1 and not table.chat:
        notes.append(Phrase("Texts are from column {column}.", column=columns.title(text)))
    made_up = ["text" if index == text else f"column {index + 1}" for index in range(len(names))]
    return Layout(table, header or made_up, columns, text, chain(head, table.records))


def _header_position(head: list[Record], options: ReadOptions) -> int | None:
    values = [_value_places(cells) for _, cells in head]
    if found := find_header(head, options):
        # "positive,comment" is a row like its neighbours, whatever its text says.
        others = [places for position, places in enumerate(values) if position != found.position]
        if (
            found.known == 2
            or len(head[found.position][1]) == 1
            or not any(places & values[found.position] for places in others)
        ):
            return found.position
    # Unusual names: the header is the first full row, if it alone holds no label, number or date.
    position = next((position for position, (_, cells) in enumerate(head) if filled(cells) > 1), len(head))
    below = values[position + 1 :]
    return position if below and all(below) and not values[position] else None


def _value_places(cells: list[str]) -> set[int]:
    return {index for index, cell in enumerate(cells[:100]) if is_label_or_number(cell) or looks_like_date(cell)}
