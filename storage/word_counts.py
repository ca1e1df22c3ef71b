"""How often each word occurred under each label."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import Connection, delete, literal_column, select

from moodbayes.storage.schema import ModelKey, word_counts
from moodbayes.storage.statements import insert_in_bulk, of_model

Row = tuple[str, str, int, int]
"""Word, label, count and texts."""

_ROWS_AT_ONCE = 2000
# A literal, since only that lets the database use the partial index.
_DELETE_ZEROS = delete(word_counts).where(word_counts.c["count"] == literal_column("0"))


def add(connection: Connection, key: ModelKey, rows: Sequence[Row]) -> None:
    """Add to the counts, or take from them. A row that comes to zero is deleted."""
    insert_in_bulk(connection, word_counts, key._asdict(), ("word", "label", "count", "texts"), rows, adding=True)
    if any(count < 0 for _, _, count, _ in rows):
        connection.execute(_DELETE_ZEROS)


def read(connection: Connection, key: ModelKey) -> Iterator[Iterable[Row]]:
    """In pieces, since a driver holds the interpreter lock while it fetches."""
    query = select(*word_counts.c["word", "label", "count", "texts"]).where(of_model(word_counts, key))
    return connection.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}).partitions()


def clear(connection: Connection, key: ModelKey) -> None:
    connection.execute(delete(word_counts).where(of_model(word_counts, key)))


def keys(connection: Connection) -> set[ModelKey]:
    return {ModelKey(*row) for row in connection.execute(select(word_counts.c.scope, word_counts.c.model).distinct())}
