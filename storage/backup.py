"""Backups. One is always a single SQLite file, whichever kind of database it came from."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from moodbayes.storage import transfer
from moodbayes.storage.database import PRIVATE, Database
from moodbayes.storage.errors import NoDatabaseError, StorageError
from moodbayes.storage.formats import format_version, must_be_known, upgrade
from moodbayes.storage.scratch import put_in_place


def dated_path(database: Database, purpose: str, folder: Path | None = None) -> Path:
    """An unused name: by default beside a SQLite database, or else in the current folder."""
    beside = database.path or Path.cwd() / "moodbayes"
    stem = f"{beside.stem}-{purpose}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}"
    paths = ((folder or beside.parent) / f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def save(database: Database, path: Path) -> Path:
    """Write the database as it is at one moment, without holding up writers. The file appears whole or not at all."""
    with database.read() as connection:
        version = format_version(connection)
    if version is None:
        raise NoDatabaseError(database.name)
    if os.path.lexists(path):
        raise StorageError(f"{path} exists already; name a new file.")
    with draft_of(database, path) as draft:
        if database.path:
            _compact_into(database, draft)
        else:
            must_be_known(version, database.name)
            with Database(f"{draft}.rows") as copy:
                with database.read() as source, copy.reshape() as target:
                    upgrade(target, version)
                    transfer.replace_rows(source, target)
                _compact_into(copy, draft)
        put_in_place(draft, path)
    return path


@contextmanager
def draft_of(database: Database, path: Path) -> Iterator[Path]:
    """An empty scratch file in which to prepare `path`."""
    try:
        with database.scratch.folder() as folder:
            draft = folder / "draft.db"
            draft.touch(PRIVATE)
            yield draft
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from None


def _compact_into(database: Database, path: Path) -> None:
    with database.maintain() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
