"""The single row that says which starter is in use and whether anything has changed."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from moodbayes.storage.schema import state


class State(NamedTuple):
    revision: int
    wants_starter: bool
    starter_id: str | None
    salt: bytes
    unscrubbed_erasure: int | None = None


_READ = select(*(state.c[name] for name in State._fields))
_REVISION = select(state.c.revision)
_RAISE_REVISION = update(state).values(revision=state.c.revision + 1)


def find(connection: Connection) -> State | None:
    row = connection.execute(_READ).first()
    return State(*row) if row else None


def read(connection: Connection) -> State:
    return State(*connection.execute(_READ).one())


def revision(connection: Connection) -> int:
    current: int = connection.execute(_REVISION).scalar_one()
    return current


def create(connection: Connection, first: State) -> None:
    connection.execute(insert(state).values(id=1, **first._asdict()))


def change(connection: Connection, **values: object) -> None:
    connection.execute(update(state).values(values))


def raise_revision(connection: Connection) -> int:
    connection.execute(_RAISE_REVISION)
    return revision(connection)


def mark_scrubbed(connection: Connection, erasure: int) -> bool:
    """False if there has been another erasure since."""
    statement = update(state).filter_by(unscrubbed_erasure=erasure).values(unscrubbed_erasure=None)
    return connection.execute(statement).rowcount > 0


def starter_card(connection: Connection) -> dict[str, Any] | None:
    card: dict[str, Any] | None = connection.scalar(select(state.c.starter_card))
    return card
