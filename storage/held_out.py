"""Labelled texts that are scored and never learned."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select

from moodbayes.storage.schema import SHARED, ModelKey, examples, held_out
from moodbayes.storage.statements import chunks, of_model


class HeldOut(NamedTuple):
    text: str
    label: str
    learned: bool


def replace(connection: Connection, key: ModelKey, rows: Sequence[tuple[int, str, str]]) -> None:
    """Make `rows` of fingerprint, label and text the scope's held-out set."""
    connection.execute(delete(held_out).where(of_model(held_out, key)))
    for part in chunks(rows):
        values = [key._asdict() | dict(zip(("fingerprint", "label", "text"), row, strict=True)) for row in part]
        connection.execute(insert(held_out), values)


def for_model(connection: Connection, key: ModelKey) -> list[HeldOut]:
    """The scope's own set, or else the shared one, marking the texts that the scope's model has learned."""
    learned = exists().where(
        examples.c.scope.in_([SHARED, key.scope]),
        examples.c.model == key.model,
        examples.c.fingerprint == held_out.c.fingerprint,
        examples.c.active,
    )
    query = select(held_out.c.text, held_out.c.label, learned)
    owner = key if connection.scalar(select(exists().where(of_model(held_out, key)))) else key._replace(scope=SHARED)
    return [HeldOut(*row) for row in connection.execute(query.where(of_model(held_out, owner)))]
