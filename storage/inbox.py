"""Updates that Telegram will not deliver again, kept until they have been handled."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, true, update

from moodbayes.storage.schema import inbox
from moodbayes.storage.statements import chunks, upsert


class Letter(NamedTuple):
    key: int
    arrived_ns: int
    sender_id: int | None
    author_id: int | None
    payload: str
    attempts: int = 1


def add(connection: Connection, letters: Sequence[Letter], worker: str, leased_until: int) -> None:
    lease = {"worker": worker, "leased_until": leased_until}
    upsert(connection, inbox, [letter._asdict() | lease for letter in letters])


def remove(connection: Connection, keys: Sequence[int]) -> None:
    for some in chunks(keys):
        connection.execute(delete(inbox).where(inbox.c.key.in_(some)))


def abandoned(connection: Connection, now: int | None, worker: str | None) -> list[Letter]:
    """In order of arrival: `worker`'s letters and those whose lease has ended by `now`; without `now`, all."""
    which = true() if now is None else (inbox.c.leased_until <= now) | (inbox.c.worker == worker)
    query = select(*(inbox.c[name] for name in Letter._fields)).where(which).order_by(inbox.c.arrived_ns)
    return [Letter(*row) for row in connection.execute(query)]


def lease(connection: Connection, keys: Sequence[int], worker: str, until: int) -> None:
    for some in chunks(keys):
        connection.execute(update(inbox).where(inbox.c.key.in_(some)).values(worker=worker, leased_until=until))


def count_attempt(connection: Connection, keys: Sequence[int]) -> None:
    for some in chunks(keys):
        connection.execute(update(inbox).where(inbox.c.key.in_(some)).values(attempts=inbox.c.attempts + 1))


def change_own(connection: Connection, worker: str, **values: int) -> None:
    connection.execute(update(inbox).filter_by(worker=worker).values(values))
