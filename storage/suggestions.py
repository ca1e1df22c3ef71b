"""Members' corrections that wait for an admin."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from moodbayes.storage.schema import suggestions


class Suggestion(NamedTuple):
    chat_id: int
    created_at: int
    suggester_id: int
    author_id: int | None
    fingerprint: int
    label: str
    text: str


_SETTLE = delete(suggestions).filter_by(chat_id=bindparam("chat"), fingerprint=bindparam("text_key"))


def save(connection: Connection, new: Suggestion) -> None:
    """A person has one suggestion for a text: the latest."""
    same = {"chat_id": new.chat_id, "suggester_id": new.suggester_id, "fingerprint": new.fingerprint}
    connection.execute(delete(suggestions).filter_by(**same))
    connection.execute(insert(suggestions), new._asdict())


def oldest(connection: Connection, chat_id: int, since: int, **equal: int) -> tuple[int, Suggestion] | None:
    """The first, with its id, of the chat's suggestions whose columns have the given values."""
    query = select(suggestions.c.id, *(suggestions.c[name] for name in Suggestion._fields))
    query = query.filter_by(chat_id=chat_id, **equal).where(suggestions.c.created_at >= since)
    row = connection.execute(query.order_by(suggestions.c.id).limit(1)).first()
    return (row[0], Suggestion(*row[1:])) if row else None


def votes(connection: Connection, chat_id: int, fingerprint: int) -> dict[str, int]:
    query = select(suggestions.c.label, func.count()).filter_by(chat_id=chat_id, fingerprint=fingerprint)
    return {row[0]: row[1] for row in connection.execute(query.group_by(suggestions.c.label))}


def number(connection: Connection, since: int, **equal: int) -> int:
    query = select(func.count()).select_from(suggestions).filter_by(**equal)
    return connection.scalar(query.where(suggestions.c.created_at >= since)) or 0


def settle(connection: Connection, chat_id: int, fingerprint: int) -> None:
    connection.execute(_SETTLE, {"chat": chat_id, "text_key": fingerprint})
