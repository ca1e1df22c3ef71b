"""The few statements that are spelled differently on SQLite and PostgreSQL, or need help at scale."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table

T = TypeVar("T")
Values = Mapping[str, Any]


def insert_new(connection: Connection, table: Table, row: Values) -> bool:
    """Insert the row unless its key is taken; say whether it went in."""
    return connection.execute(_insert_new(connection.dialect.name, table), row).first() is not None


def insert_plainly(connection: Connection, table: Table, columns: Sequence[str], rows: list[tuple[Any, ...]]) -> None:
    """Values as the driver takes them. SQLAlchemy's handling of each would triple how long an import holds the lock."""
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(columns))
    connection.exec_driver_sql(f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks})", rows)


def upsert(connection: Connection, table: Table, rows: Sequence[Values], *, adding: bool = False) -> None:
    """Insert rows. Where the key is taken, replace the other columns, or add to them."""
    if rows:
        connection.execute(_upsert(connection.dialect.name, table, adding), rows)


def chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Pieces short enough for an IN list."""
    return (values[start : start + 5000] for start in range(0, len(values), 5000))


@cache
def _insert_new(dialect: str, table: Table) -> Executable:
    statement: Executable = _insert(dialect, table).on_conflict_do_nothing().returning(*table.primary_key)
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
