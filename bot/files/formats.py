"""From a path to a table. The content decides the format, and the name only breaks ties."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import BinaryIO

from moodbayes.errors import Phrase
from moodbayes.files import class_files, members
from moodbayes.files.chats.whatsapp import is_whatsapp, read_whatsapp
from moodbayes.files.delimited import read_delimited
from moodbayes.files.encoding import detect_encoding
from moodbayes.files.errors import ContentError, quoted
from moodbayes.files.fasttext import is_fasttext, read_fasttext
from moodbayes.files.json_rows import is_one_object, looks_like_json, read_json, table_of
from moodbayes.files.layout import find_layout
from moodbayes.files.members import Member
from moodbayes.files.names import TEXT_NAMES, plain
from moodbayes.files.options import ReadOptions
from moodbayes.files.parts import choose_part
from moodbayes.files.source import Lines, check_size, opened
from moodbayes.files.table import Table, numbered
from moodbayes.files.workbook import is_workbook, read_workbook

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".pos", ".neg", ".xlsx", ".xls", ".ods"),
    *(".json", ".jsonl", ".ndjson", ".html", ".zip", ".gz"),
)
"""A file sent to the bot, or found in a folder, is taken for data by these."""

_TELEGRAM_PAGE = re.compile(r"messages([0-9]{,6})\.html")
_WHOLE_EXPORTS = re.compile(r"result\.json|_chat\.txt|.*WhatsApp.*\.txt")
_MAX_NESTING = 2


@contextmanager
def open_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    with ExitStack() as stack:
        reader = _Reader(stack, options)
        if path.is_dir():
            yield reader.several(members.in_folder(path), 0)
            return
        table = reader.one(stack.enter_context(opened(path)), path, 0)
        if path.name == "messages.html" and path.with_name("messages2.html").exists():
            table.notes.append(Phrase("This is the chat's first page only. Give its folder to read them all."))
        yield table


class _Reader:
    """Files stay open until the `stack` closes, because tables are read as they are used."""

    def __init__(self, stack: ExitStack, options: ReadOptions) -> None:
        self._stack = stack
        self._options = options

    def one(self, file: BinaryIO, name: PurePath, nesting: int) -> Table:
        if nesting > _MAX_NESTING:
            raise ContentError("it is packed several times over; unpack it first")
        signature = file.read(4)
        file.seek(0)
        if signature.startswith(b"\x1f\x8b"):
            return self.one(self._stack.enter_context(members.gunzipped(file)), PurePath(name.stem), nesting + 1)
        if is_workbook(file):
            return self._stack.enter_context(read_workbook(file, self._options))
        if signature in (b"PK\x03\x04", b"PK\x05\x06"):
            with members.damage_reported():
                return self.several(members.in_zip(zipfile.ZipFile(file)), nesting + 1)
        lines, notes = self._decoded(file)
        table = self._from_text(lines, name)
        table.notes[:0] = notes
        return table

    def several(self, found: Sequence[Member], nesting: int) -> Table:
        if self._options.member is None and (texts := class_files.in_class_folders(found)):
            return class_files.read_class_folders(texts, self._options.encoding)
        data = [each for each in found if each.path.suffix.lower() in DATA_SUFFIXES] or list(found)
        labelled = [each for each in data if class_files.label_in_name(each.path)]
        if self._options.member is None and len(labelled) == len(data) > 1:
            return self._by_class(labelled, nesting)
        # An export's further pages, and the files that were shared in it, are no choices of their own.
        exports = [
            each for each in data if _WHOLE_EXPORTS.fullmatch(each.path.name) or each.path.name == "messages.html"
        ]
        likely = [at for at, each in enumerate(data) if not exports or each in exports]
        chosen = data[choose_part("member", self._options.member, [str(each.path) for each in data], likely)]
        if chosen.path.name == "messages.html":
            return self._telegram_pages([each for each in data if each.path.parent == chosen.path.parent])
        table = self.one(self._stack.enter_context(chosen.open()), chosen.path, nesting)
        if len(data) > 1:
            table.notes.insert(0, Phrase("Read the file {name}.", name=quoted(str(chosen.path))))
        return table

    def _by_class(self, files: Sequence[Member], nesting: int) -> Table:
        def rows() -> Iterator[list[str]]:
            for member in files:
                with ExitStack() as stack:
                    table = _Reader(stack, self._options).one(stack.enter_context(member.open()), member.path, nesting)
                    layout, label = find_layout(table, self._options), class_files.label_in_name(member.path) or ""
                    yield from ([label, row.text] for row in layout.rows())

        check_size(sum(each.size for each in files))
        return Table(numbered(rows()), header=["label", "text"], notes=[Phrase("Labels are from the files' names.")])

    def _telegram_pages(self, files: Sequence[Member]) -> Table:
        from moodbayes.files.chats.telegram_html import read_telegram_html

        numbered_pages = {
            int(found[1] or 1): each for each in files if (found := _TELEGRAM_PAGE.fullmatch(each.path.name))
        }
        check_size(sum(each.size for each in numbered_pages.values()))

        def pages() -> Iterator[Lines]:
            for _, member in sorted(numbered_pages.items()):
                with member.open() as file:
                    yield self._decoded(file)[0]

        return read_telegram_html(pages())

    def _decoded(self, file: BinaryIO) -> tuple[Lines, list[Phrase]]:
        encoding = self._options.encoding or detect_encoding(file)
        lines = Lines(file, encoding)
        if self._options.encoding or encoding.startswith(("utf", "ascii")):
            return lines, []
        sample = quoted(lines.first_beyond_ascii())
        return lines, [
            Phrase("Read as {encoding}; if {sample} looks wrong, use --encoding.", encoding=encoding, sample=sample)
        ]

    def _from_text(self, lines: Lines, name: PurePath) -> Table:
        suffix = name.suffix.lower()
        if is_whatsapp(lines):
            return read_whatsapp(lines)
        if looks_like_json(lines, named_as_json=suffix in {".json", ".jsonl", ".ndjson"}):
            return (is_one_object(lines) and self._from_json_object(lines)) or read_json(lines)
        if re.match(r"(?i)\s*<(?:!doctype html|html)", lines.start(4096)):
            from moodbayes.files.chats.telegram_html import read_telegram_html

            return read_telegram_html([lines])
        if is_fasttext(lines):
            return read_fasttext(lines)
        return read_delimited(lines, self._options, named_as_table=suffix in {".csv", ".tsv"})

    def _from_json_object(self, lines: Lines) -> Table | None:
        """None if the object is itself the only row."""
        from moodbayes.files.chats import discord, telegram_json
        from moodbayes.files.json_document import Document

        document = Document(lines)
        if telegram_json.chats_in(document):
            return telegram_json.read_telegram_json(document, self._options.conversation)
        if discord.is_discord(document):
            return discord.read_discord(document)
        lists = [each for each in document.lists if len(each.path) == 1 and each.size]
        if not lists or not TEXT_NAMES.isdisjoint(map(plain, document.keys - {each.path[0] for each in lists})):
            return None
        chosen = lists[choose_part("member", self._options.member, [each.path[0] for each in lists], range(len(lists)))]
        return table_of(lambda: document.objects(chosen))
