"""Connections and transactions, alike on SQLite and PostgreSQL: readers see a snapshot, writers take turns."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from moodbayes.storage.errors import AlreadyAppliedError, StorageError, explain
from moodbayes.storage.schema import receipts
from moodbayes.storage.statements import insert_new

__all__ = ["Connection", "Database"]

LOCK_WAIT_SECONDS = 30
_POSTGRESQL_WRITE_LOCK = int.from_bytes(b"moodbay")


class Database:
    def __init__(self, location: str) -> None:
        """`location` is a file's path or a SQLAlchemy URL."""
        url = _parse(location)
        self.path = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.name = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        self._engine = _sqlite_engine(url, self.path) if self.path else _postgresql_engine(url)
        # SQLite's own waiting is a sleeping poll; threads of one process can queue properly.
        self._turn = threading.RLock()
        self.commits = 0

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, receipt: int | None = None) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. With a `receipt`, it happens at most once."""
        with self._turn, self._connect() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.path else f"SELECT pg_advisory_xact_lock({_POSTGRESQL_WRITE_LOCK})"
            )
            if receipt is not None:
                row = {"key": receipt, "created_at": int(time.time())}
                if not insert_new(connection, receipts, row):
                    raise AlreadyAppliedError
            yield connection
            connection.commit()
            self.commits += 1

    def scrub(self) -> bool:
        """Rewrite the storage so that deleted rows leave no bytes behind. False if a reader is in the way."""
        with self._turn, self._connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM")
            return not self.path or not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise explain(error, self.name) from None


def _parse(location: str) -> URL:
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        raise StorageError("The database URL is malformed; write it as postgresql://user@host/name.") from None
    if url.get_backend_name() in {"postgres", "postgresql"}:
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in {None, "", ":memory:"}:
        raise StorageError("The database must be a SQLite file or a postgresql:// URL.")
    return url.set(database=str(Path(url.database or "").expanduser().absolute()))


def _sqlite_engine(url: URL, path: Path) -> Engine:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its -wal and -shm files the same mode.
    except OSError as error:
        raise StorageError(f"The database {path} cannot be created: {error.strerror}.") from None
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": LOCK_WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql_engine(url: URL) -> Engine:
    try:
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 10})
    except ModuleNotFoundError:
        raise StorageError('PostgreSQL needs its driver: pip install ".[postgres]"') from None
