"""Labelled texts: the truth from which counts derive."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from moodbayes.storage.schema import ModelKey, examples
from moodbayes.storage.statements import chunks, insert_in_bulk, of_model
from moodbayes.storage.user_text import escaped


class Example(NamedTuple):
    fingerprint: int
    label: str
    weight: int
    imported: bool
    text: str
    active: bool = True
    id: int = 0


_SELECT = select(*(examples.c[name] for name in Example._fields))
_IS_MATCH = (
    examples.c.scope == bindparam("scope"),
    examples.c.model == bindparam("model"),
    examples.c.fingerprint.in_(bindparam("fingerprints", expanding=True)),
)
_MATCHING = _SELECT.where(*_IS_MATCH)
_STATES = select(examples.c.id, examples.c.active, examples.c.weight).where(*_IS_MATCH)
_REVISE = update(examples).where(examples.c.id == bindparam("example_id"))


def matching(connection: Connection, key: ModelKey, fingerprints: Sequence[int]) -> list[Example]:
    """Every example, active or not, of these distinct fingerprints, oldest first."""
    found = (
        Example(*row)
        for part in chunks(fingerprints)
        for row in connection.execute(_MATCHING, key._asdict() | {"fingerprints": part})
    )
    return sorted(found, key=lambda example: example.id)


def states(connection: Connection, key: ModelKey, fingerprints: Sequence[int]) -> dict[int, tuple[bool, int]]:
    """By id, whether each of the `matching` examples is active, and its weight."""
    return {
        row[0]: (row[1], row[2])
        for part in chunks(fingerprints)
        for row in connection.execute(_STATES, key._asdict() | {"fingerprints": part}).all()
    }


def fingerprints_of_lessons(connection: Connection, lesson_ids: Sequence[int]) -> dict[int, int]:
    """By example id."""
    query = select(examples.c.id, examples.c.fingerprint)
    return {
        row[0]: row[1]
        for part in chunks(lesson_ids)
        for row in connection.execute(query.where(examples.c.lesson_id.in_(part)))
    }


def of_scope(connection: Connection, key: ModelKey, *, active_only: bool = True) -> Iterator[Example]:
    query = _SELECT.where(of_model(examples, key)).order_by(examples.c.id)
    if active_only:
        query = query.where(examples.c.active)
    return (Example(*row) for row in connection.execute(query, execution_options={"yield_per": 2000}))


def keys(connection: Connection) -> set[ModelKey]:
    return {ModelKey(*row) for row in connection.execute(select(examples.c.scope, examples.c.model).distinct())}


def labels_in(connection: Connection, key: ModelKey) -> set[str]:
    return set(connection.scalars(select(examples.c.label).where(of_model(examples, key)).distinct()))


def active_total(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(examples.c.active)) or 0


def as_rows(new: Sequence[Example]) -> list[tuple[object, ...]]:
    """For `add`. Kept apart from it, so that a large import need not do this under the write lock."""
    return [(e.fingerprint, e.label, e.weight, escaped(e.text)) for e in new]


def add(
    connection: Connection, key: ModelKey, lesson_id: int, rows: Sequence[tuple[object, ...]], imported: bool
) -> None:
    same = key._asdict() | {"lesson_id": lesson_id, "imported": imported, "active": True}
    insert_in_bulk(connection, examples, same, ("fingerprint", "label", "weight", "text"), rows)


def set_active(connection: Connection, some: Sequence[Example], active: bool) -> None:
    for part in chunks([example.id for example in some]):
        connection.execute(update(examples).where(examples.c.id.in_(part)).values(active=active))


def revise(connection: Connection, changed: Sequence[Example]) -> None:
    """Store these examples' weights and whether they are active."""
    for part in chunks(changed):
        connection.execute(_REVISE, [{"example_id": e.id, "weight": e.weight, "active": e.active} for e in part])


def delete_of_lessons(connection: Connection, lesson_ids: Sequence[int]) -> None:
    for part in chunks(lesson_ids):
        connection.execute(delete(examples).where(examples.c.lesson_id.in_(part)))
