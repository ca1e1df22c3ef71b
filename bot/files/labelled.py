"""A file's texts with their labels."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from heapq import merge
from itertools import compress, islice
from pathlib import Path
from typing import TYPE_CHECKING

from moodbayes.errors import Phrase
from moodbayes.files.class_files import label_in_name
from moodbayes.files.errors import SHOWN, Choice, ContentError, first_few, quoted
from moodbayes.files.layout import Layout
from moodbayes.files.names import STAR_NAMES, plain
from moodbayes.files.options import ReadOptions
from moodbayes.files.rows import laid_out
from moodbayes.files.schemes import interpret

if TYPE_CHECKING:
    from moodbayes.classifier.labels import Label

CHAT_COLUMN = "moodbayes_chat"
_MAX_SPELLINGS, _MOST_TAGS = 1_000, 99

_Faults = list[tuple[int, Phrase]]


@dataclass(frozen=True)
class LabelledTexts:
    texts: list[str]
    labels: list[Label]
    notes: list[Phrase]
    chats: list[int]
    """Each text's chat, 0 for the shared model, if the file is an export of them all; otherwise empty."""


def read_labelled(path: Path, options: ReadOptions) -> LabelledTexts:
    """Read every text with its label, or raise `FileError` and return none."""
    texts: list[str] = []
    spellings: list[str] = []
    numbers: list[int] = []
    chats: list[int] = []
    blank: list[int] = []
    faults: _Faults = []
    with laid_out(path, options) as layout:
        source, notes = _label_source(layout, path, options), layout.table.notes
        chat_column = layout.header.index(CHAT_COLUMN) if CHAT_COLUMN in layout.header else None
        for number, cells in layout.records:
            if fault := layout.fit(cells, drop_remarks=True):
                faults.append((number, fault))
            elif not cells[layout.text]:
                blank.append(number)
            elif isinstance(source, str) or not _repeats_header(cells, layout, source):
                texts.append(str(cells[layout.text]))
                spellings.append(source if isinstance(source, str) else cells[source])
                numbers.append(number)
                if chat_column is not None:
                    chats.append(_chat_id(number, cells[chat_column]))

        is_stars = not isinstance(source, str) and plain(layout.header[source]) in STAR_NAMES
        # A column of free text is not worth parsing to its end.
        commonest = dict(Counter(spellings).most_common(_MAX_SPELLINGS))
        if options.tags:
            meanings, scheme_notes = {cell: str(cell) for cell in set(spellings) if cell.strip()}, list[Phrase]()
        else:
            meanings, scheme_notes = interpret(commonest, options.scheme or ("stars" if is_stars else None))
        remedies = [Choice("skip_unknown", "yes")] * bool(meanings)
        remedies += [Choice("tags", "yes")] * (not options.tags and len(commonest) <= _MOST_TAGS)
        unknown = [(number, cell) for number, cell in zip(numbers, spellings, strict=True) if cell not in meanings]
        _raise_for(faults, [] if options.skip_unknown and meanings else unknown, remedies)
        if not texts:
            raise ContentError("none of its rows has a text") if blank else ContentError("it has a header but no rows")
    notes += scheme_notes
    if blank:
        notes.append(Phrase("Rows skipped for having no text: {rows}.", rows=first_few(list(map(str, blank)))))
    if unknown:
        notes.append(Phrase("Rows skipped for having no known label: {number:,}.", number=len(unknown)))
    known = [cell in meanings for cell in spellings]
    labels = [meanings[cell] for cell in compress(spellings, known)]
    return LabelledTexts(list(compress(texts, known)), labels, notes, list(compress(chats, known)))


def _label_source(layout: Layout, path: Path, options: ReadOptions) -> Label | int:
    """The label of every row, or the column of labels."""
    from moodbayes.classifier.sentiment import SENTIMENTS  # Brings in NumPy.

    columns, notes = layout.columns, layout.table.notes
    if options.label:
        if options.label_column:
            raise ContentError("--label and --label-column contradict each other; give one")
        if columns.has_label_name():
            notes.append(Phrase("Its own labels were ignored: --label makes every row {label}.", label=options.label))
        return options.label
    if (column := columns.label(layout.text)) is not None:
        notes.append(Phrase("Labels are from column {column}.", column=columns.title(column)))
        return column
    if label := label_in_name(path):
        notes.append(Phrase("Every row is {label}, as the file's name says.", label=label))
        return label
    error = ContentError("no column is clearly the labels; give every row one label with --label")
    if len(layout.header) > 1:
        error = ContentError("{cause}, or name a column with --label-column", cause=error)
    raise error.settled_by(Choice("label", label) for label in SENTIMENTS)


def _chat_id(number: int, cell: str) -> int:
    # Excel saves a long id as -1.00123E+12, which is some other chat's.
    if not re.fullmatch(r"-?[0-9]{1,16}", cell.strip()):
        raise ContentError("row {number} has {cell} where a whole chat id should be", number=number, cell=quoted(cell))
    return int(cell)


def _repeats_header(cells: list[str], layout: Layout, label: int) -> bool:
    """As files joined end to end do."""
    header = layout.header
    return cells[label].lstrip("\ufeff") == header[label] and list(map(plain, cells)) == list(map(plain, header))


def _raise_for(faults: _Faults, unknown: list[tuple[int, str]], remedies: list[Choice]) -> None:
    if not faults and not unknown:
        return
    bad_labels = (
        (
            number,
            Phrase("has the unknown label {label}", label=quoted(cell)) if cell.strip() else Phrase("has no label"),
        )
        for number, cell in unknown
    )
    in_order = islice(merge(faults, bad_labels, key=lambda fault: fault[0]), SHOWN)
    shown = [Phrase("row {number} {fault}", number=number, fault=fault) for number, fault in in_order]
    rows = first_few(shown, len(faults) + len(unknown))
    if not unknown:
        raise ContentError("{rows}", rows=rows)
    raise ContentError(
        "{rows}. Labels are positive, neutral or negative, stars, or the numbers of one --scheme; "
        "see also --label-column, or leave such rows out with --skip-unknown",
        rows=rows,
    ).settled_by([] if faults else remedies)
