"""Texts that people sent for a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, exists, select, update

from moodbayes.storage.schema import examples, submissions
from moodbayes.storage.statements import upsert


class Submission(NamedTuple):
    chat_id: int
    message_id: int
    """The message that asked for the verdict."""
    verdict_message_id: int
    created_at: int
    asker_id: int | None
    author_id: int | None
    fingerprint: int
    confidence: float
    text: str
    """Empty where the text may not be kept, so that a bare /feedback does not reach past it to an older one."""
    reviewed: bool = False


_SELECT = select(*(submissions.c[name] for name in Submission._fields))


def save(connection: Connection, rows: Sequence[Submission]) -> None:
    upsert(connection, submissions, [row._asdict() for row in rows])


def latest(
    connection: Connection, chat_id: int, since: int, before: int | None = None, **equal: int
) -> Submission | None:
    """The chat's newest submission whose columns have the given values, before a message if one is named."""
    query = _SELECT.filter_by(chat_id=chat_id, **equal).where(submissions.c.created_at >= since)
    if before is not None:
        query = query.where(submissions.c.message_id < before)
    row = connection.execute(query.order_by(submissions.c.message_id.desc()).limit(1)).first()
    return Submission(*row) if row else None


def least_certain(
    connection: Connection, chat_id: int, since: int, below: float, **equal: int | None
) -> Submission | None:
    """Of those that nobody has reviewed or taught."""
    taught = exists().where(examples.c.scope == chat_id, examples.c.fingerprint == submissions.c.fingerprint)
    query = _SELECT.filter_by(chat_id=chat_id, reviewed=False, **equal).where(
        submissions.c.created_at >= since, submissions.c.confidence < below, ~taught
    )
    row = connection.execute(query.order_by(submissions.c.confidence, submissions.c.message_id).limit(1)).first()
    return Submission(*row) if row else None


def mark_reviewed(connection: Connection, chat_id: int, fingerprint: int) -> None:
    connection.execute(update(submissions).filter_by(chat_id=chat_id, fingerprint=fingerprint).values(reviewed=True))
