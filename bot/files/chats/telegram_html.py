"""Telegram Desktop's messages.html, messages2.html and so on."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from moodbayes.files.chats.log import Post, chat_table
from moodbayes.files.errors import ContentError
from moodbayes.files.source import Lines
from moodbayes.files.table import Table

_DATE = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) ([\d:]+)")
_TOPIC = re.compile(r" created topic «(.*)»$")
_REPLY = re.compile(r"#go_to_message(-?\d+)$")


def read_telegram_html(pages: Iterable[Lines]) -> Table:
    return chat_table(_posts(message for page in pages for message in _messages(page)), "Telegram")


def _messages(page: Lines) -> Iterator[etree._Element]:
    parser, has_history = etree.HTMLPullParser(events=("end",), tag="div"), False
    for block in page.blocks():
        parser.feed(block)
        for _, element in parser.read_events():
            assert isinstance(element, etree._Element)
            classes = element.get("class", "").split()
            has_history |= "history" in classes
            if "message" in classes:
                yield element
                element.clear()
    if not has_history:
        raise ContentError("it is a web page, but no whole Telegram chat; if it is a table, save it as xlsx or CSV")


def _posts(messages: Iterable[etree._Element]) -> Iterator[Post]:
    sender = ""
    for message in messages:
        number, classes = message.get("id", "").removeprefix("message"), message.get("class", "").split()
        if "service" in classes:
            if topic := _TOPIC.search(_text(message)):
                yield Post(number, opens_topic=topic[1])
            continue
        # A forwarded message has a second name and date further in, so the first of each counts.
        parts: dict[str, etree._Element] = {}
        for part in message.iter("div"):
            for name in part.get("class", "").split():
                parts.setdefault(name, part)
        if "joined" not in classes:
            sender = _text(parts.get("from_name")).partition(" via @")[0].strip()
        date = _DATE.match(parts["date"].get("title", "")) if "date" in parts else None
        link = parts["reply_to"].find("a") if "reply_to" in parts else None
        reply = None if link is None else _REPLY.search(link.get("href", ""))
        text = _text(parts.get("text")) or _sticker(parts)
        yield Post(number, date.expand(r"\3-\2-\1 \4") if date else "", sender, sender, text, reply[1] if reply else "")


def _sticker(parts: dict[str, etree._Element]) -> str:
    """Its emoji is there only if its picture is not."""
    status = _text(parts.get("status")).partition(",")[0]
    return status if _text(parts.get("title")) == "Sticker" and not status[:1].isdigit() else ""


def _text(element: etree._Element | None) -> str:
    if element is None:
        return ""
    for line_break in element.iter("br"):
        line_break.text = "\n"
    return "".join(map(str, element.itertext())).strip()
