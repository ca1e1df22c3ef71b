"""The messages of chats that have turned insights on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, select, update

from moodbayes.storage.schema import chats, kept_messages
from moodbayes.storage.statements import chunks, insert_all_new

_ROW_BYTES = 120
# People write one complaint in several messages, and a reply to any of them answers them all.
_TURN_SECONDS = 600
_DAY = 86400


class KeptMessage(NamedTuple):
    chat_id: int
    message_id: int
    """Negative if it is from before the group became a supergroup."""
    sent_at: int
    topic_id: int
    sender_id: int
    author_id: int | None
    """Only of a forwarded message."""
    text: str
    urgency: float
    """0 if it needs no answer."""
    answered_at: int | None = None
    done: bool = False
    reminded: bool = False
    alerted: bool = False


class Answer(NamedTuple):
    """Someone replied to a message."""

    chat: int
    message: int
    sender: int
    at: int


class Edit(NamedTuple):
    chat: int
    message: int
    new_text: str


_c = kept_messages.c
_SELECT = select(*(_c[name] for name in KeptMessage._fields))
_WAITS = (_c.urgency > 0) & _c.answered_at.is_(None) & ~_c.done
_target = kept_messages.alias()
_sender, _sent_at, _topic = (
    select(column).filter_by(chat_id=bindparam("chat"), message_id=bindparam("message")).scalar_subquery()
    for column in (_target.c.sender_id, _target.c.sent_at, _target.c.topic_id)
)
_ANSWER = (
    update(kept_messages)
    .where(_c.chat_id == bindparam("chat"), _c.sender_id == _sender, _c.sender_id != bindparam("sender"))
    .where(_c.topic_id == _topic, _c.sent_at.between(_sent_at - _TURN_SECONDS, _sent_at + _TURN_SECONDS))
    .where(_c.sent_at <= bindparam("at"), _c.answered_at.is_(None))
    .values(answered_at=bindparam("at"))
)
_EDIT = (
    update(kept_messages)
    .filter_by(chat_id=bindparam("chat"), message_id=bindparam("message"))
    .values(text=bindparam("new_text"), byte_count=bindparam("bytes"))
)


def save(connection: Connection, new: Sequence[KeptMessage], answers: Sequence[Answer], edits: Sequence[Edit]) -> None:
    """A chat may have turned insights off since a message arrived, perhaps on another worker."""
    if new:
        query = select(chats.c.id).where(chats.c.id.in_({each.chat_id for each in new}), chats.c.insight_days > 0)
        willing = set(connection.scalars(query))
        rows = [each._asdict() | {"byte_count": _size(each.text)} for each in new if each.chat_id in willing]
        insert_all_new(connection, kept_messages, rows)
    if answers:
        connection.execute(_ANSWER, [each._asdict() for each in answers])
    if edits:
        connection.execute(_EDIT, [each._asdict() | {"bytes": _size(each.new_text)} for each in edits])


def between(
    connection: Connection, chat_id: int, start: int, end: int, topic_id: int | None = None, newest: int | None = None
) -> list[KeptMessage]:
    """Oldest first."""
    query = _SELECT.where(_c.chat_id == chat_id, _c.sent_at >= start, _c.sent_at < end)
    query = query if topic_id is None else query.where(_c.topic_id == topic_id)
    rows = connection.execute(query.order_by(_c.sent_at.desc(), _c.message_id.desc()).limit(newest)).all()
    return list(map(KeptMessage._make, reversed(rows)))


def number(connection: Connection, chat_id: int, start: int) -> int:
    return connection.scalar(select(func.count()).where(_c.chat_id == chat_id, _c.sent_at >= start)) or 0


def find(connection: Connection, chat_id: int, message_id: int, start: int) -> KeptMessage | None:
    row = connection.execute(
        _SELECT.filter_by(chat_id=chat_id, message_id=message_id).where(_c.sent_at >= start)
    ).first()
    return KeptMessage(*row) if row else None


def waiting(
    connection: Connection,
    chat_id: int,
    start: int,
    staff: Collection[int],
    now: int,
    most: int,
    due_by: int | None = None,
) -> tuple[list[KeptMessage], int]:
    """The most urgent that await an answer, and how many do. With `due_by`: only older ones, not yet reminded of."""
    wanted = [_WAITS, _c.chat_id == chat_id, _c.sent_at >= start, _c.sender_id.not_in(staff)]
    wanted += [] if due_by is None else [_c.sent_at <= due_by, ~_c.reminded]
    # A day's wait adds as much as half a sure complaint. After three days, fresher ones matter more.
    waited = case(
        (_c.sent_at < now - 3 * _DAY, 0), (_c.sent_at < now - _DAY, 0.5), else_=(now - _c.sent_at) / (2.0 * _DAY)
    )
    rows = connection.execute(
        _SELECT.where(*wanted).order_by((_c.urgency + waited).desc(), _c.sent_at.desc()).limit(most)
    )
    return list(map(KeptMessage._make, rows)), connection.scalar(select(func.count()).where(*wanted)) or 0


def chats_with_reminders_due(connection: Connection, now: int) -> Sequence[int]:
    due_by = now - 60 * chats.c.reminder_minutes
    overdue = select(_c.message_id).where(_c.chat_id == chats.c.id, _WAITS, ~_c.reminded, _c.sent_at <= due_by)
    query = select(chats.c.id).where(chats.c.reminder_minutes > 0, chats.c.reminded_at <= due_by, overdue.exists())
    return connection.scalars(query).all()


def mark(connection: Connection, chat_id: int, message_ids: Sequence[int], **values: object) -> None:
    for part in chunks(message_ids):
        connection.execute(update(kept_messages).where(_c.chat_id == chat_id, _c.message_id.in_(part)).values(**values))


def mark_reminded(connection: Connection, chat_id: int, due_by: int) -> None:
    overdue = _c.chat_id == chat_id, _c.sent_at <= due_by, _WAITS, ~_c.reminded
    connection.execute(update(kept_messages).where(*overdue).values(reminded=True))


def move(connection: Connection, old_id: int, new_id: int) -> None:
    connection.execute(
        update(kept_messages).filter_by(chat_id=old_id).values(chat_id=new_id, message_id=-_c.message_id)
    )


def erase_chat(connection: Connection, chat_id: int) -> int:
    return connection.execute(delete(kept_messages).filter_by(chat_id=chat_id)).rowcount


def erase_person(connection: Connection, person_id: int) -> int:
    return connection.execute(
        delete(kept_messages).where((_c.sender_id == person_id) | (_c.author_id == person_id))
    ).rowcount


def expire(connection: Connection, now: int, most_days: int) -> None:
    query = select(chats.c.id, chats.c.insight_days).where(chats.c.insight_days > 0)
    for chat_id, days in connection.execute(query).all():
        start = now - min(days, most_days) * _DAY
        connection.execute(
            delete(kept_messages).where(_c.chat_id == chat_id, *([_c.sent_at < start] if most_days else []))
        )


def past_quotas(
    connection: Connection, active_since: int, sender_bytes: int, account_bytes: int
) -> list[tuple[int, int]]:
    """The chat and id of each message beyond a sender's newest in a chat, or beyond an account's newest in all."""
    is_active = (
        select(_target.c.chat_id).where(_target.c.chat_id == chats.c.id, _target.c.sent_at >= active_since).exists()
    )
    active = connection.execute(
        select(chats.c.id, chats.c.insight_account).where(chats.c.insight_days > 0, is_active)
    ).all()
    excess = []
    for chat_id, _ in active:
        heavy = (
            select(_c.sender_id)
            .filter_by(chat_id=chat_id)
            .group_by(_c.sender_id)
            .having(func.sum(_c.byte_count) > sender_bytes)
        )
        for sender_id in connection.scalars(heavy).all():
            excess += _beyond(connection, (_c.chat_id == chat_id) & (_c.sender_id == sender_id), sender_bytes)
    # A flood goes first, so that it does not push out what others wrote.
    for account in {account for _, account in active} if not excess else ():
        theirs = select(chats.c.id).filter_by(insight_account=account)
        excess += _beyond(connection, _c.chat_id.in_(theirs), account_bytes)
    return excess


def remove(connection: Connection, keys: Sequence[tuple[int, int]]) -> None:
    statement = delete(kept_messages).filter_by(chat_id=bindparam("chat"), message_id=bindparam("message"))
    connection.execute(statement, [{"chat": chat_id, "message": message_id} for chat_id, message_id in keys])


def _beyond(connection: Connection, which: ColumnElement[bool], most_bytes: int) -> list[tuple[int, int]]:
    if (connection.scalar(select(func.sum(_c.byte_count)).where(which)) or 0) <= most_bytes:
        return []
    newer = func.sum(_c.byte_count).over(order_by=(_c.sent_at.desc(), _c.message_id.desc())).label("newer")
    rows = select(_c.chat_id, _c.message_id, newer).where(which).subquery()
    found = connection.execute(select(rows.c.chat_id, rows.c.message_id).where(rows.c.newer > most_bytes))
    return [(row.chat_id, row.message_id) for row in found]


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + _ROW_BYTES
