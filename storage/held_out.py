"""Labelled texts that are scored and never learned."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select

from moodbayes.storage.schema import SHARED, examples, held_out
from moodbayes.storage.statements import chunks


class HeldOut(NamedTuple):
    text: str
    label: str
    learned: bool


def replace(connection: Connection, scope: int, rows: Sequence[tuple[int, str, str]]) -> None:
    """Make `rows` of fingerprint, label and text the scope's held-out set."""
    connection.execute(delete(held_out).where(held_out.c.scope == scope))
    for part in chunks(rows):
        values = [{"scope": scope, "fingerprint": key, "label": label, "text": text} for key, label, text in part]
        connection.execute(insert(held_out), values)


def for_model(connection: Connection, scope: int) -> list[HeldOut]:
    """The scope's own set, or else the shared one, marking the texts that the scope's model has learned."""
    learned = exists().where(
        examples.c.scope.in_([SHARED, scope]), examples.c.fingerprint == held_out.c.fingerprint, examples.c.active
    )
    query = select(held_out.c.text, held_out.c.label, learned)
    owner = scope if connection.scalar(select(exists().where(held_out.c.scope == scope))) else SHARED
    return [HeldOut(*row) for row in connection.execute(query.where(held_out.c.scope == owner))]
