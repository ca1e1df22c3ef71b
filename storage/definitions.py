"""Each model's labels and recipe."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from moodbayes.storage.schema import SHARED, ModelKey, model_definitions
from moodbayes.storage.statements import upsert


class Definition(NamedTuple):
    scope: int
    name: str
    labels: list[str]
    recipe: dict[str, Any]
    recipe_version: int
    tokenizer: str


_SELECT = select(*(model_definitions.c[name] for name in Definition._fields))
_FIND = _SELECT.where(
    model_definitions.c.name == bindparam("name"),
    (model_definitions.c.scope == SHARED) | (model_definitions.c.scope == bindparam("scope")),
).order_by(model_definitions.c.scope == SHARED)


def find(connection: Connection, key: ModelKey) -> Definition | None:
    """The scope's own definition, or else the shared one."""
    row = connection.execute(_FIND, {"scope": key.scope, "name": key.model}).first()
    return Definition(*row) if row else None


def every(connection: Connection) -> list[Definition]:
    return [
        Definition(*row)
        for row in connection.execute(_SELECT.order_by(model_definitions.c.scope, model_definitions.c.name))
    ]


def save(connection: Connection, definition: Definition) -> None:
    upsert(connection, model_definitions, [definition._asdict()])


def remove(connection: Connection, key: ModelKey) -> None:
    connection.execute(delete(model_definitions).filter_by(scope=key.scope, name=key.model))


def scopes_with(connection: Connection, name: str) -> frozenset[int]:
    return frozenset(connection.scalars(select(model_definitions.c.scope).filter_by(name=name)))
