"""WhatsApp's exported text, from Android ("DATE - Name: text") and iPhone ("[DATE] Name: text")."""

import re
from collections.abc import Iterable, Iterator

from moodbayes.files import limits
from moodbayes.files.chats.log import Post, chat_table
from moodbayes.files.source import Lines
from moodbayes.files.table import Table

_MARK = "\u200e"  # An iPhone puts it before all that nobody typed.
_STAMP = (
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}[^\d\[\]\t;\"]{1,12}\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
)
_START = re.compile(rf"[{_MARK}\u200f]?(?:\[({_STAMP})\] |({_STAMP}) [-–] )")
# A notice can hold a colon too, but only within quotes.
_SENDER = re.compile(r'([^:"“”]{1,100}): ?')
_NOT_TYPED = re.compile(
    rf"\A(?:{_MARK}.*|<[^<>\d\n]{{4,40}}>|null|This message was deleted|You deleted this message|"
    rf"此消息已删除|这条消息已删除|你删除了这条消息|\S+\.\w{{3,4}} \([^()\n]+\))$|"
    rf"\s*{_MARK}(?:<[^<>\n]+>|\w+ omitted)$|\s*<This message was edited>\Z",
    re.MULTILINE,
)


def is_whatsapp(lines: Lines) -> bool:
    first, *others = lines.start(8192).lstrip().splitlines() or [""]
    starts = filter(None, map(_START.match, (first, *others)))
    return bool(_START.match(first)) and any(_SENDER.match(found.string, found.end()) for found in starts)


def read_whatsapp(lines: Lines) -> Table:
    return chat_table(_posts(lines), "WhatsApp", records_replies=False)


def _posts(lines: Iterable[str]) -> Iterator[Post]:
    for stamp, said in _entries(lines):
        if sender := _SENDER.match(said):
            name = sender[1].strip(f"~ \u202f\u202a\u202c{_MARK}")
            yield Post("", stamp, name, name, _NOT_TYPED.sub("", said[sender.end() :].rstrip()).strip())


def _entries(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    stamp, said = "", ""
    for line in lines:
        if found := _START.match(line):
            yield stamp, said
            stamp, said = found[1] or found[2], line[found.end() :].rstrip("\r\n")
        elif len(said) <= 2 * limits.MAX_TEXT_LENGTH:  # It is refused as too long either way.
            said += "\n" + line.rstrip("\r\n")
    yield stamp, said
