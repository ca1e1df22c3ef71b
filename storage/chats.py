"""Each chat's settings and schedule."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select, update

from moodbayes.storage.schema import (
    chats,
    group_admins,
    held_out,
    kept_messages,
    model_definitions,
    submissions,
    suggestions,
    tallies,
    topics,
)
from moodbayes.storage.statements import insert_all_new, upsert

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
    insight_days: int = 0
    insight_account: int | None = None
    reminder_minutes: int = 0
    reminded_at: int = 0
    burst_at: int = 0
    mood_is_private: bool = False
    staff_chat_id: int | None = None
    console_chat_id: int | None = None
    greeted: bool = False
    spot_check: list[float] | None = None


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
    admins = group_admins.c.chat_id == old_id
    insert_all_new(
        connection,
        group_admins,
        [
            {"chat_id": new_id, "person_key": key}
            for key in connection.scalars(select(group_admins.c.person_key).where(admins))
        ],
    )
    redirect_links(connection, old_id, new_id)
    erase(connection, old_id)


def redirect_links(connection: Connection, old_id: int, new_id: int | None) -> None:
    """Of the chats that report to this one, and of the private consoles that manage it."""
    for column in (chats.c.staff_chat_id, chats.c.console_chat_id):
        connection.execute(update(chats).where(column == old_id).values({column: new_id}))


def change_account(connection: Connection, old: int, new: int) -> None:
    connection.execute(update(chats).filter_by(insight_account=old).values(insight_account=new))


def erase(connection: Connection, chat_id: int) -> None:
    """Delete all that is kept about a chat, except what it taught."""
    owners = [
        chats.c.id,
        held_out.c.scope,
        model_definitions.c.scope,
        *(table.c.chat_id for table in (group_admins, kept_messages, submissions, suggestions, tallies, topics)),
    ]
    for column in owners:
        connection.execute(delete(column.table).where(column == chat_id))
