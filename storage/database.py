"""Connections and transactions, alike on SQLite and PostgreSQL: readers see a snapshot, writers take turns."""

import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from moodbayes.storage.errors import AlreadyAppliedError, NoDatabaseError, StorageError, explain
from moodbayes.storage.schema import receipts
from moodbayes.storage.statements import insert_new

__all__ = ["Connection", "Database"]

APPLICATION = "moodbayes"
LOCK_WAIT_SECONDS = 30
PRIVATE = 0o600
_POSTGRESQL_WRITE_LOCK = int.from_bytes(b"moodbay")


class Database:
    def __init__(self, location: str, *, create: bool = True) -> None:
        """`location` is a file's path or a SQLAlchemy URL."""
        url = _parse(location)
        self.path = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.name = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        if self.path and not create and not os.path.exists(self.path):  # noqa: PTH110 - Path.exists can raise.
            raise NoDatabaseError(self.name)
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
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else _postgresql_lock())
            if receipt is not None:
                row = {"key": receipt, "created_at": int(time.time())}
                if not insert_new(connection, receipts, row):
                    raise AlreadyAppliedError
            yield connection
            connection.commit()
            self.commits += 1

    @contextmanager
    def reshape(self) -> Iterator[Connection]:
        """A write that may alter tables. SQLite does so by dropping them, which its foreign keys must allow."""
        if not self.path:
            with self.write() as connection:
                yield connection
            return
        with self._turn, self._connect() as connection:
            connection.detach()  # With the checks off, it must not go back to the pool.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise StorageError(f"The database {self.name} would be left with broken references.")
            connection.commit()

    @contextmanager
    def maintain(self) -> Iterator[Connection]:
        """For statements that cannot run inside a transaction."""
        with self._connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    def scrub(self) -> bool:
        """Rewrite the storage so that deleted rows leave no bytes behind. False if a reader is in the way."""
        with self._turn, self.maintain() as connection:
            connection.exec_driver_sql("VACUUM")
            return not self.path or not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise explain(error.orig, self.name) from None


def _postgresql_lock() -> str:
    return f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; SELECT pg_advisory_xact_lock({_POSTGRESQL_WRITE_LOCK})"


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
            path.touch(mode=PRIVATE)  # SQLite gives its -wal and -shm files the same mode.
        elif path.is_file() and not path.stat().st_size:
            with suppress(PermissionError):
                path.chmod(PRIVATE)  # Made beforehand, as for a container's mount.
    except OSError as error:
        raise StorageError(f"The database {path} cannot be created: {error.strerror}.") from None
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": LOCK_WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        _turn_on_wal(connection)
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _turn_on_wal(connection: sqlite3.Connection) -> None:
    """When two processes do this to a new file at once, SQLite refuses one of them without waiting."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _postgresql_engine(url: URL) -> Engine:
    # By its name, a restore tells its own connections from a running bot's.
    options = {"connect_timeout": 10, "application_name": f"{APPLICATION} {secrets.token_hex(4)}"}
    options["prepare_threshold"] = None  # Prepared statements would not survive a pooler, nor hold two commands.
    try:
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=options)
    except ModuleNotFoundError:
        raise StorageError('PostgreSQL needs its driver: pip install ".[postgres]"') from None
