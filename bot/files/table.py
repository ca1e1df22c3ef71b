"""What every format is read into: numbered rows of text cells."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.errors import ContentError

if TYPE_CHECKING:
    from moodbayes.files.chats.log import ChatLog

Record = tuple[int, list[str]]

HEAD_ROWS = 50  # The layout of a file is worked out from this many rows.
BLANK = " \t\r\n\v\f\x1a"  # Old Windows tools end a file with Ctrl-Z.


class TypedCell(str):
    """A workbook's number, date or truth value as it is shown. Written to a workbook, it is its `value` again."""

    value: object

    @classmethod
    def of(cls, shown: str, value: object) -> Self:
        cell = cls(shown)
        cell.value = value
        return cell


@dataclass
class Table:
    records: Iterator[Record]
    header: list[str] | None = None  # Given only by a format that keeps it apart from the rows.
    is_sheet: bool = False  # A cell outside the header is then a remark, not a text split by mistake.
    notes: list[Phrase] = field(default_factory=list)
    chat: "ChatLog | None" = None


def numbered(rows: Iterable[list[str]]) -> Iterator[Record]:
    """Number rows as a spreadsheet shows them, and leave out the empty ones."""
    for number, cells in enumerate(rows, 1):
        if number > limits.MAX_ROWS:
            raise too_many_rows()
        if "".join(cells).strip(BLANK):
            yield number, cells


def too_many_rows() -> ContentError:
    return ContentError("it has more than the limit of {most:,} rows; split it", most=limits.MAX_ROWS)


def check_width(width: int) -> None:
    if width > limits.MAX_COLUMNS:
        raise ContentError("it has more than the limit of {most:,} columns", most=limits.MAX_COLUMNS)


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip(BLANK)) for cell in cells)


def usual_width(records: list[Record]) -> int:
    return Counter(len(cells) for _, cells in records).most_common(1)[0][0]
