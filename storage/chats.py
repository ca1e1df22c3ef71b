"""Each chat's settings and schedule."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select, update

from moodbayes.storage.schema import chats, held_out, model_definitions, submissions, suggestions, tallies, topics
from moodbayes.storage.statements import upsert

Mode = Literal["request", "watch", "react", "reply"]
Digest = Literal["off", "daily", "weekly"]


class Chat(NamedTuple):
    """The defaults are those of a chat that has changed nothing, which has no row."""

    id: int
    mode: Mode = "request"
    language: str | None = None
    timezone: str = "UTC"
    alerts: bool = False
    digest: Digest = "off"
    own_only: bool = False
    alerted_at: int = 0
    digest_at: int | None = None
    removed_at: int | None = None


_SELECT = select(*(chats.c[name] for name in Chat._fields))
_READ = _SELECT.where(chats.c.id == bindparam("chat_id"))


def read(connection: Connection, chat_id: int) -> Chat:
    row = connection.execute(_READ, {"chat_id": chat_id}).first()
    return Chat(*row) if row else Chat(chat_id)


def save(connection: Connection, chat: Chat) -> None:
    upsert(connection, chats, [chat._asdict()])


def with_digest_due(connection: Connection, now: int) -> Chat | None:
    row = connection.execute(_SELECT.where(chats.c.digest_at <= now).order_by(chats.c.digest_at).limit(1)).first()
    return Chat(*row) if row else None


def removed_before(connection: Connection, moment: int) -> Sequence[int]:
    return connection.scalars(select(chats.c.id).where(chats.c.removed_at < moment)).all()


def move(connection: Connection, old_id: int, new_id: int) -> None:
    """Carry over settings, suggestions, held-out texts and models. Submissions go: their message ids have changed."""
    old = read(connection, old_id)
    if old != Chat(old_id):
        save(connection, old._replace(id=new_id, removed_at=None))
    connection.execute(update(suggestions).where(suggestions.c.chat_id == old_id).values(chat_id=new_id))
    connection.execute(update(held_out).where(held_out.c.scope == old_id).values(scope=new_id))
    connection.execute(update(model_definitions).filter_by(scope=old_id).values(scope=new_id))
    erase(connection, old_id)


def erase(connection: Connection, chat_id: int) -> None:
    """Delete all that is kept about a chat, except what it taught."""
    owners = [
        chats.c.id,
        held_out.c.scope,
        model_definitions.c.scope,
        *(table.c.chat_id for table in (submissions, suggestions, tallies, topics)),
    ]
    for column in owners:
        connection.execute(delete(column.table).where(column == chat_id))
