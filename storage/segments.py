"""Stored counts. A segment never changes, so its scope and revision identify it for good."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from moodbayes.storage.schema import SHARED, STARTER, segments

# The driver holds the interpreter lock while it copies a blob, so a single huge one would stall every verdict.
_PART_BYTES = 1 << 16


class Key(NamedTuple):
    scope: int
    revision: int


class PackedSegment(NamedTuple):
    example_counts: bytes
    feature_ids: bytes
    feature_counts: bytes
    term_ids: bytes
    term_counts: bytes
    term_names: bytes
    pin_ids: bytes
    pin_counts: bytes


_IN_SCOPE = segments.c.scope == bindparam("scope")
_KEYS = (
    select(segments.c.scope, segments.c.revision)
    .where((segments.c.scope == STARTER) | (segments.c.scope == SHARED) | _IN_SCOPE, segments.c.part == 0)
    .order_by(segments.c.revision)
)
_READ = (
    select(*(segments.c[name] for name in PackedSegment._fields))
    .where(_IN_SCOPE, segments.c.revision == bindparam("revision"))
    .order_by(segments.c.part)
)
_DELETE_FROM = delete(segments).where(_IN_SCOPE, segments.c.revision >= bindparam("revision"))
_INSERT = insert(segments)


def keys(connection: Connection, scope: int) -> list[Key]:
    """The segments that `scope`'s model is made of, the starter's and the shared ones included, oldest first."""
    return [Key(*row) for row in connection.execute(_KEYS, {"scope": scope})]


def scopes(connection: Connection) -> Sequence[int]:
    return connection.scalars(select(segments.c.scope).distinct()).all()


def read(connection: Connection, key: Key) -> PackedSegment:
    return PackedSegment(*map(b"".join, zip(*connection.execute(_READ, key._asdict()), strict=True)))


def add(connection: Connection, key: Key, packed: PackedSegment) -> None:
    for part, start in enumerate(range(0, max(map(len, packed)), _PART_BYTES)):
        pieces = {name: blob[start : start + _PART_BYTES] for name, blob in packed._asdict().items()}
        connection.execute(_INSERT, key._asdict() | {"part": part} | pieces)


def delete_from(connection: Connection, first: Key) -> None:
    """Delete the scope's segments from this revision on."""
    connection.execute(_DELETE_FROM, first._asdict())
