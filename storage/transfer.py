"""Copies every row from one database to another of the same format, whichever kind each is."""

from collections.abc import Mapping

from sqlalchemy import Connection, MetaData, Table, delete, insert, select, text

from moodbayes.storage.schema import metadata

_ROWS_AT_ONCE = 1000
# What a first start fills in by itself.
_FILLED_AT_START = ("state", "model_definitions", "segments", "word_counts")


def replace_rows(source: Connection, target: Connection) -> int:
    """Make `target` hold just what `source` holds; say how many rows that is."""
    originals, tables, copied = _tables(source), _tables(target), 0
    for table in reversed(tables.values()):
        target.execute(delete(table))
    for name, table in tables.items():
        rows = source.execute(select(originals[name]).execution_options(yield_per=_ROWS_AT_ONCE))
        for part in rows.partitions():
            target.execute(insert(table), [row._asdict() for row in part])
            copied += len(part)
    raise_counters(target, counters(source))
    return copied


def is_unused(connection: Connection) -> bool:
    tables = [table for name, table in _tables(connection).items() if name not in _FILLED_AT_START]
    return not any(connection.scalar(select(select(table).exists())) for table in tables)


def counters(connection: Connection) -> dict[str, int]:
    """By table, the highest id ever given out, which may be that of a deleted row."""
    if connection.dialect.name == "sqlite":
        last = dict(connection.execute(text("SELECT name, seq FROM sqlite_sequence")).all())
    else:
        query = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))")
        last = {name: connection.scalar(query, {"name": name}) for name in _numbered(connection)}
    return {name: value for name, value in last.items() if value}


def raise_counters(connection: Connection, at_least: Mapping[str, int]) -> None:
    """Have new rows get ids above these, and above those in the tables."""
    own = counters(connection)
    for name, table in _numbered(connection).items():
        present = connection.scalar(select(table.c.id).order_by(table.c.id.desc()).limit(1))
        values = {"name": name, "last": max(at_least.get(name, 0), own.get(name, 0), present or 0)}
        if values["last"] and connection.dialect.name == "sqlite":
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
        elif values["last"]:
            connection.execute(text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values)


def _numbered(connection: Connection) -> dict[str, Table]:
    return {name: table for name, table in _tables(connection).items() if "id" in table.c and _is_serial(name)}


def _is_serial(name: str) -> bool:
    return metadata.tables[name].autoincrement_column is not None


def _tables(connection: Connection) -> dict[str, Table]:
    """As they are in the database, whose format may be an earlier one; parents first. A host's own are left out."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in metadata.tables)
    return {table.name: table for table in found.sorted_tables}
