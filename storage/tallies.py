"""How many messages of each label a chat had, by quarter of an hour and topic."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, func, select

from moodbayes.storage.schema import ModelKey, tallies, topics
from moodbayes.storage.statements import upsert

# Every time zone's days and hours begin on a quarter of a UTC hour.
SLOT_SECONDS = 900
UNSURE = "unsure"
"""Tallied in place of a label, so no model may have a label of this name."""

Grouping = Literal["slot", "topic_id"]


class TallyKey(NamedTuple):
    chat_id: int
    model: str
    slot: int
    """When the quarter of an hour starts."""
    topic_id: int
    """0 outside forum topics."""
    label: str


def add(connection: Connection, counts: Mapping[TallyKey, int]) -> None:
    upsert(connection, tallies, [key._asdict() | {"count": count} for key, count in counts.items()], adding=True)


def summed(
    connection: Connection, key: ModelKey, by: Grouping, start: int, end: int, topic_id: int | None = None
) -> dict[int, Counter[str]]:
    query = (
        select(tallies.c[by], tallies.c.label, func.sum(tallies.c["count"]))
        .where(tallies.c.chat_id == key.scope, tallies.c.model == key.model)
        .where(tallies.c.slot >= start, tallies.c.slot < end)
        .group_by(tallies.c[by], tallies.c.label)
    )
    query = query if topic_id is None else query.where(tallies.c.topic_id == topic_id)
    sums: dict[int, Counter[str]] = defaultdict(Counter)
    for group, label, count in connection.execute(query):
        sums[group][label] = count
    return sums


def move(connection: Connection, old_id: int, new_id: int) -> None:
    rows = connection.execute(select(tallies).where(tallies.c.chat_id == old_id)).mappings()
    upsert(connection, tallies, [{**row, "chat_id": new_id} for row in rows], adding=True)


def delete_before(connection: Connection, moment: int) -> None:
    connection.execute(delete(tallies).where(tallies.c.slot < moment))


def delete_other_labels(connection: Connection, key: ModelKey, labels: Collection[str]) -> None:
    connection.execute(
        delete(tallies).filter_by(chat_id=key.scope, model=key.model).where(tallies.c.label.not_in(labels))
    )


def name_topic(connection: Connection, chat_id: int, topic_id: int, name: str) -> None:
    upsert(connection, topics, [{"chat_id": chat_id, "topic_id": topic_id, "name": name}])


def topic_names(connection: Connection, chat_id: int) -> dict[int, str]:
    return {row.topic_id: row.name for row in connection.execute(select(topics).where(topics.c.chat_id == chat_id))}
