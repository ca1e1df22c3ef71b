"""Connections and transactions, alike on SQLite and PostgreSQL: readers see a snapshot, writers take turns."""

import os
import secrets
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from moodbayes.storage.errors import AlreadyAppliedError, NoDatabaseError, StorageError, explain
from moodbayes.storage.schema import receipts
from moodbayes.storage.scratch import Scratch
from moodbayes.storage.statements import insert_new

__all__ = ["Connection", "Database"]

APPLICATION = "moodbayes"
LOCK_WAIT_SECONDS = 30
PRIVATE = 0o600
OLDEST_SQLITE = (3, 32)
_POSTGRESQL_WRITE_LOCK = int.from_bytes(b"moodbay")
_PRAGMAS = (
    "synchronous=FULL",
    "fullfsync=ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "foreign_keys=ON",
    "secure_delete=ON",
    "temp_store=MEMORY",  # Or sorting could spill people's text into the system's temporary folder.
    f"journal_size_limit={4 << 20}",  # Or the -wal file would stay as large as the largest import.
)


class Database:
    def __init__(self, location: str, *, create: bool = True, scratch: str = "") -> None:
        """`location` is a file's path or a SQLAlchemy URL, and `scratch` a folder to keep scratch files in."""
        self._url = url = _parse(location)
        self.path = _path_of(url)
        self.name = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        if self.path and not create and not os.path.exists(self.path):  # noqa: PTH110 - Path.exists can raise.
            raise NoDatabaseError(self.name)
        self._engine = _sqlite_engine(url, self.path) if self.path else _postgresql_engine(url)
        # SQLite's own waiting is a sleeping poll; threads of one process can queue properly.
        self._write_lock = threading.RLock()
        self._postgresql_lock = _POSTGRESQL_WRITE_LOCK
        self.scratch = scratch_for(location, scratch)
        self.commits = 0

    def companion(self, name: str) -> "Database":
        """One whose writers do not wait for this one's: another SQLite file, or PostgreSQL under another lock."""
        other = Database(f"{self.path}-{name}" if self.path else self._url.render_as_string(hide_password=False))
        other._postgresql_lock += zlib.crc32(name.encode())
        other.scratch = self.scratch
        return other

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, receipt: int | None = None) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. With a `receipt`, it happens at most once."""
        with self._write_lock, self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else _postgresql_lock(self._postgresql_lock))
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
        with self._write_lock, self._connect() as connection:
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


def scratch_for(location: str, chosen: str) -> Scratch:
    """In the `chosen` folder, or else beside a SQLite database."""
    path = _path_of(_parse(location))
    return Scratch(Path(chosen).expanduser().absolute() if chosen else path and path.parent)


def _path_of(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _postgresql_lock(key: int) -> str:
    return f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; SELECT pg_advisory_xact_lock({key})"


def _parse(location: str) -> URL:
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        raise StorageError("The database URL is malformed; write it as postgresql://user@host/name.") from None
    if url.get_backend_name() in {"postgres", "postgresql"}:
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in {None, "", ":memory:"}:
        raise StorageError("The database must be a SQLite file or a postgresql:// URL. Only Analyzer takes :memory:.")
    return url.set(database=str(Path(url.database or "").expanduser().absolute()))


def _sqlite_engine(url: URL, path: Path) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and moodbayes needs {'.'.join(map(str, OLDEST_SQLITE))}"
            " or later. Install a newer Python, or use PostgreSQL."
        )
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
        for pragma in _PRAGMAS:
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
    options["client_encoding"] = "utf8"
    options["prepare_threshold"] = None  # Prepared statements would not survive a pooler, nor hold two commands.
    try:
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=options)
    except ModuleNotFoundError:
        raise StorageError('PostgreSQL needs its driver: pip install ".[postgres]"') from None
