"""Packed counts. A segment never changes, so its key identifies it for good."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from moodbayes.storage.schema import SHARED, STARTER, ModelKey, segments
from moodbayes.storage.statements import of_model

# The driver holds the interpreter lock while it copies a blob, so a single huge one would stall every verdict.
_PART_BYTES = 1 << 18


class SegmentKey(NamedTuple):
    scope: int
    model: str
    revision: int
    imported: bool


_IS_KEY = [segments.c[name] == bindparam(name) for name in SegmentKey._fields]
_KEYS = (
    select(*(segments.c[name] for name in SegmentKey._fields))
    .where(segments.c.scope.in_([STARTER, SHARED, bindparam("scope")]))
    .where(segments.c.model == bindparam("model"), segments.c.part == 0)
    .order_by(segments.c.revision)
)
_READ = select(segments.c.data).where(*_IS_KEY).order_by(segments.c.part)
_DELETE = delete(segments).where(*_IS_KEY)
_INSERT = insert(segments)


def visible_to(connection: Connection, key: ModelKey) -> list[SegmentKey]:
    """The scope's segments with the starter's and the shared ones, oldest first."""
    return [SegmentKey(*row) for row in connection.execute(_KEYS, key._asdict())]


def keys(connection: Connection) -> set[ModelKey]:
    return {ModelKey(*row) for row in connection.execute(select(segments.c.scope, segments.c.model).distinct())}


def read(connection: Connection, key: SegmentKey) -> bytes:
    return b"".join(connection.scalars(_READ, key._asdict()))


def add(connection: Connection, key: SegmentKey, packed: bytes) -> None:
    for part, start in enumerate(range(0, len(packed), _PART_BYTES)):
        connection.execute(_INSERT, key._asdict() | {"part": part, "data": packed[start : start + _PART_BYTES]})


def remove(connection: Connection, key: SegmentKey) -> None:
    connection.execute(_DELETE, key._asdict())


def clear(connection: Connection, key: ModelKey) -> None:
    connection.execute(delete(segments).where(of_model(segments, key)))
