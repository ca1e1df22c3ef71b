"""A file's rows as the messages that a report is made of."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from moodbayes import columns
from moodbayes.errors import MoodbayesError, Phrase
from moodbayes.files.chats.log import ChatLog
from moodbayes.files.dates import read_dates
from moodbayes.files.errors import ContentError, quoted
from moodbayes.files.layout import Layout
from moodbayes.files.options import ReadOptions
from moodbayes.files.rows import laid_out
from moodbayes.insights.messages import Message

_ANSWER_FOLLOWS_WITHIN = timedelta(hours=1)


def read_messages(path: Path, options: ReadOptions) -> tuple[list[Message], list[Phrase]]:
    """One for each row that `read_rows` gives, and notes on the reading."""
    with laid_out(path, options) as layout:
        date, topic = layout.columns.date(), layout.columns.topic()
        texts, stamps, topics = [], [], []
        for _, text, cells in layout.rows():
            texts.append(str(text))
            stamps.append("" if date is None else str(cells[date]))
            topics.append(None if topic is None else str(cells[topic]).strip() or None)
        dates = [None] * len(texts) if date is None else _dates(layout, date, stamps, options)
    if chat := layout.table.chat:
        authors = [turn.sender_id or None for turn in chat.turns]
        return list(map(Message, texts, dates, topics, authors, _answered(chat, dates))), layout.table.notes
    return list(map(Message, texts, dates, topics)), layout.table.notes


def messages_of(
    texts: Iterable[str], dates: Iterable[object] | None, topics: Iterable[str | None] | None, date_order: str | None
) -> tuple[list[Message], list[Phrase]]:
    """From a program's columns. Dates may be objects or text."""
    given = columns.texts(texts)
    nothing = [None] * len(given)
    stamps = [
        "" if each is None else str(each) for each in columns.column(nothing if dates is None else dates, "dates")
    ]
    names = [
        None if each is None else str(each) for each in columns.column(nothing if topics is None else topics, "topics")
    ]
    if not len(given) == len(stamps) == len(names):
        raise MoodbayesError("There must be as many dates and topics as texts.")
    read, notes = read_dates(stamps, date_order)
    return list(map(Message, given, read, names)), _unread(stamps, read) + notes


def _dates(layout: Layout, column: int, stamps: list[str], options: ReadOptions) -> Sequence[datetime | None]:
    notes, is_chat = layout.table.notes, layout.table.chat is not None
    dates, order_notes = read_dates(stamps, options.date_order, chronological=is_chat)
    if options.date_column is not None and not any(dates):
        raise ContentError("{example} is not a date that I can read", example=quoted(next(filter(None, stamps), "")))
    if not is_chat:
        notes.append(Phrase("Dates are from column {column}.", column=layout.columns.title(column)))
    notes += _unread(stamps, dates) + order_notes
    return dates


def _unread(stamps: list[str], dates: Sequence[datetime | None]) -> list[Phrase]:
    if not (unread := [stamp for stamp, date in zip(stamps, dates, strict=True) if not date and stamp.strip()]):
        return []
    example, number = quoted(unread[0]), len(unread)
    return [
        Phrase("Rows whose date, such as {example}, could not be read: {number:,}.", example=example, number=number)
    ]


def _answered(chat: ChatLog, dates: Sequence[datetime | None]) -> list[bool | None]:
    """Between two people, and where an export shows no replies, someone else's next message counts as the answer."""
    people = len({turn.sender_id for turn in chat.turns})
    if people < 2:
        return [None] * len(dates)
    answered: list[bool | None] = []
    later_sender, later_date, others_date, has_other = None, None, None, False
    for turn, date in zip(reversed(chat.turns), reversed(dates), strict=True):
        if later_sender not in (None, turn.sender_id):
            has_other, others_date = True, later_date
        is_soon = bool(date and others_date and others_date - date <= _ANSWER_FOLLOWS_WITHIN)
        is_followed = has_other and (people == 2 or (is_soon and not chat.records_replies))
        answered.append(turn.has_reply or is_followed)
        later_sender, later_date = turn.sender_id, date
    return answered[::-1]
