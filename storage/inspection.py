"""Questions about a database as a whole."""

import sqlite3
from contextlib import closing

from sqlalchemy import Connection, text

from moodbayes.storage.database import APPLICATION, Database
from moodbayes.storage.errors import StorageError

_OTHER_USERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    " AND starts_with(application_name, :application) AND application_name <> current_setting('application_name')"
)


def is_intact(connection: Connection) -> bool:
    """SQLite checks its whole file. PostgreSQL has no such check built in."""
    return connection.dialect.name != "sqlite" or connection.scalar(text("PRAGMA integrity_check(1)")) == "ok"


def must_be_idle(database: Database) -> None:
    """Refuse if a bot, a host or a command has the database open."""
    if _is_open_elsewhere(database):
        raise StorageError(f"The database {database.name} is in use. Stop the bot first.")


def _is_open_elsewhere(database: Database) -> bool:
    if not database.path:
        with database.read() as connection:
            return bool(connection.scalar(_OTHER_USERS, {"application": APPLICATION}))
    # In WAL mode every open connection, however idle, holds a lock that rules this one out.
    database.close()
    try:
        with closing(sqlite3.connect(database.path, timeout=0.5)) as probe:
            probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False
