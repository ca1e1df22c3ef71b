"""From a path to rows, or to labelled texts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from moodbayes.errors import Phrase
from moodbayes.files import limits
from moodbayes.files.delimited import read_delimited
from moodbayes.files.encoding import detect_encoding
from moodbayes.files.errors import SHOWN, ContentError, first_few, naming, quoted
from moodbayes.files.json_rows import looks_like_json, read_json
from moodbayes.files.layout import Layout, find_layout
from moodbayes.files.names import STAR_NAMES, plain
from moodbayes.files.options import ReadOptions
from moodbayes.files.schemes import interpret
from moodbayes.files.source import Lines, opened
from moodbayes.files.table import Table, filled

if TYPE_CHECKING:
    from moodbayes.classifier.labels import Label

CHAT_COLUMN = "moodbayes_chat"
_MAX_SPELLINGS = 1_000


@dataclass(frozen=True)
class LabelledTexts:
    texts: list[str]
    labels: list[Label]
    notes: list[Phrase]
    chats: list[int]
    """Each text's chat, 0 for the shared model, if the file is an export of them all; otherwise empty."""


class Row(NamedTuple):
    number: int
    text: str
    cells: list[str]


class Rows:
    """A file's rows, each as wide as `header`. Loop once: they are read as they are asked for."""

    header: list[str]
    notes: list[Phrase]

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._rows = self._read(path, options)
        next(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def _read(self, path: Path, options: ReadOptions) -> Iterator[Row]:
        with _laid_out(path, options, needs_labels=False) as layout:
            self.header, self.notes = layout.header, layout.notes
            yield Row(0, "", layout.header)  # Pausing here lets the generator own the open file.
            for number, cells in layout.records:
                if fault := _fit_to(layout, cells):
                    raise ContentError("row {number} {fault}", number=number, fault=fault)
                yield Row(number, cells[layout.text], cells)


def read_rows(path: Path, options: ReadOptions) -> Rows:
    """Stream the texts of a file. A fault further down raises `FileError` when the loop reaches it."""
    return Rows(path, options)


def read_labelled(path: Path, options: ReadOptions) -> LabelledTexts:
    """Read every text with its label, or raise `FileError` and return none."""
    texts: list[str] = []
    spellings: list[str] = []
    numbers: list[int] = []
    chats: list[int] = []
    faults: list[tuple[int, Phrase]] = []
    with _laid_out(path, options, needs_labels=options.label is None) as layout:
        if options.label and options.label_column:
            raise ContentError("--label and --label-column contradict each other; give one")
        chat_column = layout.header.index(CHAT_COLUMN) if CHAT_COLUMN in layout.header else None
        for number, cells in layout.records:
            if fault := _fit_to(layout, cells) or (None if cells[layout.text] else Phrase("has no text")):
                faults.append((number, fault))
            elif layout.label is None:
                texts.append(cells[layout.text])
            elif cells[layout.label].lstrip("\ufeff") != layout.header[layout.label] or not _is_header(cells, layout):
                texts.append(cells[layout.text])
                spellings.append(cells[layout.label])
                numbers.append(number)
            if chat_column is not None and len(chats) < len(texts):
                chats.append(_chat_id(number, cells[chat_column]))

        if options.label:
            _raise_for(faults, [])
            labels = [options.label] * len(texts)
        else:
            labels = _labels(spellings, numbers, faults, layout, options.scheme)
        if not texts:
            raise ContentError("it has a header but no rows")
    return LabelledTexts(texts, labels, layout.notes, chats)


def _chat_id(number: int, cell: str) -> int:
    # Excel saves a long id as -1.00123E+12, which is some other chat's.
    if not re.fullmatch(r"-?[0-9]{1,16}", cell.strip()):
        raise ContentError("row {number} has {cell} where a whole chat id should be", number=number, cell=quoted(cell))
    return int(cell)


@contextmanager
def _laid_out(path: Path, options: ReadOptions, *, needs_labels: bool) -> Iterator[Layout]:
    with naming(path), _table(path, options, needs_labels=needs_labels) as table:
        yield find_layout(table, options, needs_labels=needs_labels)


@contextmanager
def _table(path: Path, options: ReadOptions, *, needs_labels: bool) -> Iterator[Table]:
    """The content decides the format. The suffix only breaks ties."""
    suffix = path.suffix.lower()
    with opened(path) as file:
        is_zip = file.read(4) == b"PK\x03\x04"
        file.seek(0)
        if is_zip:
            from moodbayes.files.workbook import read_workbook

            yield read_workbook(file, options)
            return
        encoding = options.encoding or detect_encoding(file)
        lines = Lines(file, encoding)
        notes = []
        if not options.encoding and not encoding.startswith(("utf", "ascii")):
            sample = quoted(lines.first_beyond_ascii())
            notes = [
                Phrase("Read as {encoding}; if {sample} looks wrong, use --encoding.", encoding=encoding, sample=sample)
            ]
        if looks_like_json(lines, named_as_json=suffix in {".json", ".jsonl", ".ndjson"}):
            table = read_json(lines)
        else:
            table = read_delimited(lines, options, named_as_table=suffix in {".csv", ".tsv"}, needs_labels=needs_labels)
        table.notes[:0] = notes
        yield table


def _fit_to(layout: Layout, cells: list[str]) -> Phrase | None:
    """Bring a row to the header's width, in place, and say what is wrong with it, if anything."""
    width = len(layout.header)
    if len(cells) != width:
        if filled(cells[width:]) and not layout.drops_extra_cells:
            return Phrase(
                "has {found} cells, not {width} (quote a text that holds the separator, or name each column)",
                found=len(cells),
                width=width,
            )
        cells[:] = cells[:width] + [""] * (width - len(cells))
    if len(cells[layout.text]) > limits.MAX_TEXT_LENGTH:
        return Phrase("has a text longer than {most:,} characters", most=limits.MAX_TEXT_LENGTH)
    return None


def _is_header(cells: list[str], layout: Layout) -> bool:
    """Files joined end to end repeat their header."""
    return list(map(plain, cells)) == list(map(plain, layout.header))


def _labels(
    spellings: list[str], numbers: list[int], faults: list[tuple[int, Phrase]], layout: Layout, scheme: str | None
) -> list[Label]:
    if scheme is None and layout.label is not None and plain(layout.header[layout.label]) in STAR_NAMES:
        scheme = "stars"
    # A column of free text is not worth parsing to its end.
    meanings, notes = interpret(dict(Counter(spellings).most_common(_MAX_SPELLINGS)), scheme)
    unknown = [(number, cell) for number, cell in zip(numbers, spellings, strict=True) if cell not in meanings]
    _raise_for(faults, unknown)
    layout.notes += notes
    return [meanings[cell] for cell in spellings]


def _raise_for(faults: list[tuple[int, Phrase]], unknown: list[tuple[int, str]]) -> None:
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
        "see also --label-column",
        rows=rows,
    )
