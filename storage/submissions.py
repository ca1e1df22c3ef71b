"""Texts that people sent for a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, case, delete, exists, func, select, update

from moodbayes.storage.schema import SENTIMENT, examples, submissions
from moodbayes.storage.statements import upsert

# What a row takes besides its text, so that empty texts count too.
_CHARACTERS_IN_A_ROW = 50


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
    thread_id: int | None = None
    superseded: bool = False
    """The asker has since had a verdict on a watched message, which is not kept."""


class LaterVerdict(NamedTuple):
    """A verdict on a watched message. It marks its sender's earlier submissions, and is not stored itself."""

    chat: int
    sender: int
    message: int

    def supersedes(self, submission: Submission) -> bool:
        is_theirs = (submission.chat_id, submission.asker_id) == (self.chat, self.sender)
        return is_theirs and submission.message_id < self.message


_SELECT = select(*(submissions.c[name] for name in Submission._fields))
_SUPERSEDE = (
    update(submissions)
    .filter_by(chat_id=bindparam("chat"), asker_id=bindparam("sender"), superseded=False)
    .where(submissions.c.message_id < bindparam("message"))
    .values(superseded=True)
)


def save(connection: Connection, rows: Sequence[Submission]) -> None:
    upsert(connection, submissions, [row._asdict() for row in rows])


def supersede(connection: Connection, later: Sequence[LaterVerdict]) -> None:
    if later:
        connection.execute(_SUPERSEDE, [verdict._asdict() for verdict in later])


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
    taught = exists().where(
        examples.c.scope == chat_id, examples.c.model == SENTIMENT, examples.c.fingerprint == submissions.c.fingerprint
    )
    query = _SELECT.filter_by(chat_id=chat_id, reviewed=False, **equal).where(
        submissions.c.created_at >= since, submissions.c.confidence < below, ~taught
    )
    row = connection.execute(query.order_by(submissions.c.confidence, submissions.c.message_id).limit(1)).first()
    return Submission(*row) if row else None


def texts_between(connection: Connection, chat_id: int, start: int, end: int, most: int) -> list[str]:
    query = (
        select(submissions.c.text).filter_by(chat_id=chat_id).where(submissions.c.created_at.between(start, end - 1))
    )
    return list(connection.scalars(query.order_by(submissions.c.message_id.desc()).limit(most)))


def mark_reviewed(connection: Connection, chat_id: int, fingerprint: int) -> None:
    connection.execute(update(submissions).filter_by(chat_id=chat_id, fingerprint=fingerprint).values(reviewed=True))


def past_allowance(connection: Connection, active_since: int, characters: int) -> list[tuple[int, int]]:
    """The chat and message of each text beyond a recent asker's newest `characters`. Nameless askers count as one."""
    asker = submissions.c.asker_id
    recent = select(asker).where(submissions.c.created_at >= active_since).distinct()
    newer = func.sum(func.length(submissions.c.text) + _CHARACTERS_IN_A_ROW).over(
        partition_by=case((asker > 0, asker), else_=0),
        order_by=(submissions.c.created_at.desc(), submissions.c.message_id.desc()),
    )
    theirs = select(*submissions.primary_key, newer.label("newer")).where(asker.in_(recent) | (asker < 0)).subquery()
    query = select(theirs.c.chat_id, theirs.c.message_id).where(theirs.c.newer > characters)
    return [(chat_id, message_id) for chat_id, message_id in connection.execute(query)]


def remove(connection: Connection, keys: Sequence[tuple[int, int]]) -> None:
    if keys:
        statement = delete(submissions).filter_by(chat_id=bindparam("chat"), message_id=bindparam("message"))
        connection.execute(statement, [{"chat": chat_id, "message": message_id} for chat_id, message_id in keys])
