"""Updates that Telegram will not deliver again, kept until they have been handled.

Polling waits for each write to the inbox, so the inbox must never wait for a lesson. On SQLite it is therefore a small
file of its own beside the database, and on PostgreSQL a table with a lock of its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, true, update

from moodbayes.storage.database import Database
from moodbayes.storage.schema import inbox
from moodbayes.storage.statements import chunks, upsert


class StoredUpdate(NamedTuple):
    key: int
    arrived_ns: int
    sender_id: int | None
    author_id: int | None
    payload: str
    attempts: int = 1


def exists(main: Database) -> bool:
    return not main.path or main.path.with_name(f"{main.path.name}-inbox").exists()


def open_inbox(main: Database) -> Database:
    database = main.companion("inbox")
    if main.path:
        with database.write() as connection:
            inbox.create(connection, checkfirst=True)
    return database


def take_over(main: Database, own: Database) -> None:
    """Move in what a SQLite database's own table holds, as after an upgrade or a restore from PostgreSQL."""
    with main.read() as connection:
        if not (main.path and connection.scalar(select(select(inbox).exists()))):
            return
    with main.write() as source:
        with own.write() as target:
            copy(source, target)
        source.execute(delete(inbox))


def copy(source: Connection, target: Connection) -> None:
    upsert(target, inbox, [dict(row) for row in source.execute(select(inbox)).mappings()])


def add(connection: Connection, updates: Sequence[StoredUpdate], worker: str, leased_until: int) -> None:
    lease = {"worker": worker, "leased_until": leased_until}
    upsert(connection, inbox, [stored._asdict() | lease for stored in updates])


def remove(connection: Connection, keys: Sequence[int]) -> None:
    for some in chunks(keys):
        connection.execute(delete(inbox).where(inbox.c.key.in_(some)))


def erase_person(connection: Connection, person_id: int) -> None:
    connection.execute(delete(inbox).where((inbox.c.sender_id == person_id) | (inbox.c.author_id == person_id)))


def abandoned(connection: Connection, now: int | None, worker: str | None) -> list[StoredUpdate]:
    """In order of arrival: `worker`'s updates and those whose lease has ended by `now`; without `now`, all."""
    which = true() if now is None else (inbox.c.leased_until <= now) | (inbox.c.worker == worker)
    query = select(*(inbox.c[name] for name in StoredUpdate._fields)).where(which).order_by(inbox.c.arrived_ns)
    return [StoredUpdate(*row) for row in connection.execute(query)]


def lease(connection: Connection, keys: Sequence[int], worker: str, until: int) -> None:
    for some in chunks(keys):
        connection.execute(update(inbox).where(inbox.c.key.in_(some)).values(worker=worker, leased_until=until))


def count_attempt(connection: Connection, keys: Sequence[int]) -> None:
    for some in chunks(keys):
        connection.execute(update(inbox).where(inbox.c.key.in_(some)).values(attempts=inbox.c.attempts + 1))


def change_own(connection: Connection, worker: str, **values: int) -> None:
    connection.execute(update(inbox).filter_by(worker=worker).values(values))
