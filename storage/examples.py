"""Labelled texts: the truth from which counts derive."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from moodbayes.storage.schema import UserText, examples
from moodbayes.storage.statements import chunks, insert_plainly


class Example(NamedTuple):
    fingerprint: int
    label: str
    weight: int
    imported: bool
    text: str
    active: bool = True
    id: int = 0


_SELECT = select(*(examples.c[name] for name in Example._fields))
_MATCHING = _SELECT.where(
    examples.c.scope == bindparam("scope"), examples.c.fingerprint.in_(bindparam("prints", expanding=True))
).order_by(examples.c.id)
_REVISE = update(examples).where(examples.c.id == bindparam("example_id"))


def matching(connection: Connection, scope: int, fingerprints: Sequence[int]) -> list[Example]:
    """Every example, active or not, of these distinct fingerprints; each text's oldest first."""
    return [
        Example(*row)
        for part in chunks(fingerprints)
        for row in connection.execute(_MATCHING, {"scope": scope, "prints": part})
    ]


def of_lessons(connection: Connection, lesson_ids: Sequence[int]) -> list[Example]:
    return [
        Example(*row)
        for part in chunks(lesson_ids)
        for row in connection.execute(_SELECT.where(examples.c.lesson_id.in_(part)))
    ]


def of_scope(connection: Connection, scope: int, *, active_only: bool = True) -> Iterator[Example]:
    query = _SELECT.where(examples.c.scope == scope).order_by(examples.c.id)
    if active_only:
        query = query.where(examples.c.active)
    return (Example(*row) for row in connection.execute(query, execution_options={"yield_per": 2000}))


def scopes(connection: Connection) -> Sequence[int]:
    return connection.scalars(select(examples.c.scope).distinct().order_by(examples.c.scope)).all()


def active_total(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(examples.c.active)) or 0


def add(connection: Connection, scope: int, lesson_id: int, new: Sequence[Example]) -> None:
    columns = "lesson_id", "scope", "fingerprint", "label", "weight", "imported", "active", "text"
    for part in chunks(new):
        rows = [
            (lesson_id, scope, key, label, weight, imported, active, UserText.encoded(text))
            for key, label, weight, imported, text, active, _ in part
        ]
        insert_plainly(connection, examples, columns, rows)


def revise(connection: Connection, changed: Sequence[Example]) -> None:
    """Store these examples' weights and whether they are active."""
    for part in chunks(changed):
        connection.execute(_REVISE, [{"example_id": e.id, "weight": e.weight, "active": e.active} for e in part])


def delete_of_lessons(connection: Connection, lesson_ids: Sequence[int]) -> None:
    for part in chunks(lesson_ids):
        connection.execute(delete(examples).where(examples.c.lesson_id.in_(part)))
