"""How many messages of each mood a chat had, by quarter of an hour and topic."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select

from moodbayes.storage.schema import tallies, topics
from moodbayes.storage.statements import upsert

# Every time zone's days and hours begin on a quarter of a UTC hour.
SLOT_SECONDS = 900


class Tally(NamedTuple):
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    unsure: int = 0


class Place(NamedTuple):
    chat_id: int
    slot: int
    """When the quarter of an hour starts."""
    topic_id: int
    """0 outside forum topics."""


def add(connection: Connection, counts: Mapping[Place, Sequence[int]]) -> None:
    rows = [place._asdict() | Tally(*tally)._asdict() for place, tally in counts.items()]
    upsert(connection, tallies, rows, adding=True)


def by_slot(connection: Connection, chat_id: int, start: int, end: int) -> dict[int, Tally]:
    return _summed_by(connection, tallies.c.slot, chat_id, start, end)


def by_topic(connection: Connection, chat_id: int, start: int, end: int) -> dict[int, Tally]:
    return _summed_by(connection, tallies.c.topic_id, chat_id, start, end)


def move(connection: Connection, old_id: int, new_id: int) -> None:
    rows = connection.execute(select(tallies).where(tallies.c.chat_id == old_id)).mappings()
    upsert(connection, tallies, [{**row, "chat_id": new_id} for row in rows], adding=True)


def delete_before(connection: Connection, moment: int) -> None:
    connection.execute(delete(tallies).where(tallies.c.slot < moment))


def name_topic(connection: Connection, chat_id: int, topic_id: int, name: str) -> None:
    upsert(connection, topics, [{"chat_id": chat_id, "topic_id": topic_id, "name": name}])


def topic_names(connection: Connection, chat_id: int) -> dict[int, str]:
    return {row.topic_id: row.name for row in connection.execute(select(topics).where(topics.c.chat_id == chat_id))}


def _summed_by(connection: Connection, key: ColumnElement[int], chat_id: int, start: int, end: int) -> dict[int, Tally]:
    query = (
        select(key, *(func.sum(tallies.c[name]) for name in Tally._fields))
        .where(tallies.c.chat_id == chat_id, tallies.c.slot >= start, tallies.c.slot < end)
        .group_by(key)
    )
    return {row[0]: Tally._make(row[1:]) for row in connection.execute(query)}
