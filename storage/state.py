"""The single row that says how the counts were built and whether anything has changed."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from moodbayes.storage.schema import state


class State(NamedTuple):
    revision: int
    recipe: dict[str, Any]
    recipe_version: int
    wants_starter: bool
    starter_id: str | None
    salt: bytes
    needs_scrub: bool


_READ = select(*(state.c[name] for name in State._fields))
_REVISION = select(state.c.revision)
_RAISE_REVISION = update(state).values(revision=state.c.revision + 1).returning(state.c.revision)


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
    raised: int = connection.execute(_RAISE_REVISION).scalar_one()
    return raised


def starter_card(connection: Connection) -> dict[str, Any] | None:
    card: dict[str, Any] | None = connection.scalar(select(state.c.starter_card))
    return card
