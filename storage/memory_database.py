"""A SQLite database that never touches the disk, for one process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from moodbayes.storage.database import Database
from moodbayes.storage.errors import explain
from moodbayes.storage.scratch import Scratch

IN_MEMORY = ":memory:"


class MemoryDatabase(Database):
    """It lives in its one connection, so readers take turns as writers do."""

    def __init__(self) -> None:
        self.path, self.name, self.scratch, self.commits = None, IN_MEMORY, Scratch(None), 0
        self._engine = create_engine(
            "sqlite://", poolclass=StaticPool, hide_parameters=True, connect_args={"check_same_thread": False}
        )
        self._lock = threading.RLock()
        self._connection = self._engine.connect()
        for pragma in ("foreign_keys=ON", "temp_store=MEMORY"):
            self._connection.exec_driver_sql(f"PRAGMA {pragma}")
        self._connection.commit()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._lock:
            if self._connection.in_transaction():
                yield self._connection
                return
            try:
                with self._connection.begin():
                    self._connection.exec_driver_sql("BEGIN")
                    yield self._connection
            except DBAPIError as error:
                raise explain(error.orig, self.name) from None

    @contextmanager
    def write(self, receipt: int | None = None) -> Iterator[Connection]:
        """Receipts are for Telegram's updates, which never come here."""
        with self._lock:
            with self.read() as connection:
                yield connection
            self.commits += 1

    reshape = write

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            super().close()
