"""Which row is the header, and which columns hold the texts and the labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from moodbayes.errors import Phrase
from moodbayes.files.errors import ContentError, first_few, quoted
from moodbayes.files.names import LABEL_NAMES, LESSER_LABEL_NAMES, TEXT_NAMES, find_header, plain
from moodbayes.files.options import ReadOptions
from moodbayes.files.schemes import evident_label, number_in
from moodbayes.files.table import HEAD_ROWS, Record, Table, check_width, filled, usual_width


@dataclass
class Layout:
    header: list[str]
    text: int
    label: int | None
    records: Iterator[Record]  # The rows below the header.
    drops_extra_cells: bool
    notes: list[Phrase]


def find_layout(table: Table, options: ReadOptions, *, needs_labels: bool) -> Layout:
    head = list(islice(table.records, HEAD_ROWS))
    if not head:
        raise ContentError("it is empty")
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
    rows = [cells for _, cells in head]
    names = header or [""] * (widest if table.is_sheet else usual_width(head))
    columns = [[cells[index] for cells in rows if filled(cells[index : index + 1])] for index in range(len(names))]

    text = _chosen(names, options.text_column, "--text-column", TEXT_NAMES)
    label = None
    if needs_labels:
        label = _chosen(names, options.label_column, "--label-column", LABEL_NAMES, LESSER_LABEL_NAMES)
        if label is None:
            label = _label_by_content(names, columns, text)
    elif options.label and LABEL_NAMES & set(map(plain, names)):
        notes.append(Phrase("Its own labels were ignored: --label makes every row {label}.", label=options.label))
    if text is None:
        text = _text_by_elimination(names, columns, label)
    if text == label:
        raise ContentError("it needs a column of texts and another of labels; see --text-column and --label-column")

    if len(names) > 1:
        notes.append(Phrase("Texts are from column {column}.", column=_title(names, text)))
    if label is not None:
        notes.append(Phrase("Labels are from column {column}.", column=_title(names, label)))
    made_up = ["text" if index == text else f"column {index + 1}" for index in range(len(names))]
    return Layout(header or made_up, text, label, chain(head, table.records), table.is_sheet and needs_labels, notes)


def _header_position(head: list[Record], options: ReadOptions) -> int | None:
    labelled = [_label_places(cells) for _, cells in head]
    if found := find_header(head, options):
        # "positive,comment" is a row like its neighbours, whatever its text says.
        others = [places for position, places in enumerate(labelled) if position != found.position]
        if (
            found.known == 2
            or len(head[found.position][1]) == 1
            or not any(places & labelled[found.position] for places in others)
        ):
            return found.position
    # Unusual names: the header is the first full row, if it alone holds no label or number.
    position = next((position for position, (_, cells) in enumerate(head) if filled(cells) > 1), len(head))
    below = labelled[position + 1 :]
    return position if below and all(below) and not labelled[position] else None


def _label_places(cells: list[str]) -> set[int]:
    return {index for index, cell in enumerate(cells) if len(cell) < 30 and (_is_number(cell) or evident_label(cell))}


def _is_number(cell: str) -> bool:
    return cell.strip().isdecimal() or number_in(cell) is not None


def _chosen(names: list[str], wanted: str | None, flag: str, *usual: frozenset[str]) -> int | None:
    """The column that a flag names or, without the flag, the one with a usual name."""
    if wanted is not None and wanted.strip() in map(str, range(1, len(names) + 1)):
        return int(wanted) - 1
    for accepted in usual if wanted is None else [frozenset({plain(wanted)} - {""})]:
        matches = [index for index, name in enumerate(names) if plain(name) in accepted]
        if len(matches) > 1:
            raise ContentError(
                "several columns fit: {columns}; choose one with {flag}", columns=_titles(names, matches), flag=flag
            )
        if matches:
            return matches[0]
    if wanted is not None:
        raise ContentError(
            "it has no column {name}; {flag} takes one of {columns}",
            name=quoted(wanted),
            flag=flag,
            columns=_titles(names),
        )
    return None


def _label_by_content(names: list[str], columns: list[list[str]], text: int | None) -> int:
    others = [index for index, cells in enumerate(columns) if cells and index != text]
    fitting = [
        index for index in others if 2 * sum(map(bool, map(evident_label, columns[index]))) > len(columns[index])
    ]
    # Numbers under an unknown name could be anything, such as likes.
    if not fitting and not any(names) and sum(map(bool, columns)) == 2:
        fitting = [index for index in others if _are_numeric_labels(columns[index])]
    if len(fitting) != 1:
        unclear = ContentError("no column is clearly the labels; give every row one label with --label")
        if len(names) == 1:
            raise unclear
        raise ContentError(
            "{cause}, or choose one of {columns} with --label-column", cause=unclear, columns=_titles(names)
        )
    return fitting[0]


def _are_numeric_labels(cells: list[str]) -> bool:
    numbers = [number for number in map(number_in, cells) if number is not None]
    return len(numbers) == len(cells) and numbers != sorted(set(numbers))  # A rising series is row numbers.


def _text_by_elimination(names: list[str], columns: list[list[str]], label: int | None) -> int:
    if len(names) == 1:
        return 0
    fitting = [index for index, cells in enumerate(columns) if index != label and not all(map(_is_number, cells))]
    if len(fitting) > 1:
        fitting = [index for index in fitting if not all(map(evident_label, columns[index]))]
    if len(fitting) != 1:
        unclear = ContentError(
            "no column is clearly the texts; choose one of {columns} with --text-column", columns=_titles(names)
        )
        if any(names):
            raise unclear
        raise ContentError("{cause}, or name the file .txt if each line is one text", cause=unclear)
    return fitting[0]


def _title(names: list[str], index: int) -> str:
    return f"{index + 1} ({quoted(names[index])})" if names[index] else str(index + 1)


def _titles(names: list[str], indices: list[int] | None = None) -> str | Phrase:
    return first_few([_title(names, index) for index in indices or range(len(names))])
