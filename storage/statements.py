"""The few statements that are spelled differently on SQLite and PostgreSQL, or need help at scale."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Integer, Table

from moodbayes.storage.schema import ModelKey

T = TypeVar("T")
Values = Mapping[str, Any]

_ROWS_IN_A_STATEMENT = 200


def insert_new(connection: Connection, table: Table, row: Values) -> bool:
    """Insert the row unless its key is taken; say whether it went in."""
    return connection.execute(_insert_new(connection.dialect.name, table), row).rowcount > 0


def insert_all_new(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    if rows:
        connection.execute(_insert_new(connection.dialect.name, table), rows)


def of_model(table: Table, key: ModelKey) -> ColumnElement[bool]:
    return (table.c.scope == key.scope) & (table.c.model == key.model)


def insert_in_bulk(
    connection: Connection,
    table: Table,
    same: Values,
    columns: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    *,
    adding: bool = False,
) -> None:
    """Insert rows that have the `same` values in the other columns. With `adding`, a taken key adds to that row.

    Values, which are integers and strings, go straight to the driver. SQLAlchemy's handling of each would triple how
    long an import holds the lock.
    """
    head, tail = f"INSERT INTO {table.name} ({', '.join([*same, *columns])})", ""
    if adding:
        keys = table.primary_key.columns.keys()
        sums = [f"{name} = {table.name}.{name} + excluded.{name}" for name in columns if name not in keys]
        tail = f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {', '.join(sums)}"
    if connection.dialect.name == "sqlite":
        for part in chunks(rows, _ROWS_IN_A_STATEMENT):
            values = ",".join([f"({','.join('?' * len(columns))})"] * len(part))
            statement = f"{head} SELECT {'?, ' * len(same)} * FROM (VALUES {values}) WHERE true {tail}"
            connection.exec_driver_sql(statement, (*same.values(), *chain.from_iterable(part)))
    else:
        arrays = ", ".join(
            f"%b::{'bigint' if isinstance(table.c[name].type, Integer) else 'text'}[]" for name in columns
        )
        for part in chunks(rows):
            statement = f"{head} SELECT {'%s, ' * len(same)} * FROM unnest({arrays}) {tail}"
            connection.exec_driver_sql(statement, (*same.values(), *map(list, zip(*part, strict=True))))


def upsert(connection: Connection, table: Table, rows: Sequence[Values], *, adding: bool = False) -> None:
    """Insert rows. Where the key is taken, replace the other columns, or add to them."""
    if rows:
        connection.execute(_upsert(connection.dialect.name, table, adding), rows)


def chunks(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """By default, pieces short enough for an IN list."""
    return (values[start : start + size] for start in range(0, len(values), size))


@cache
def _insert_new(dialect: str, table: Table) -> Executable:
    statement: Executable = _insert(dialect, table).on_conflict_do_nothing().execution_options(preserve_rowcount=True)
    return statement


@cache
def _upsert(dialect: str, table: Table, adding: bool) -> Executable:
    insert = _insert(dialect, table)
    changes = {
        column.name: column + insert.excluded[column.name] if adding else insert.excluded[column.name]
        for column in table.columns
        if not column.primary_key
    }
    statement: Executable = insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes)
    return statement


def _insert(dialect: str, table: Table) -> Any:
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
