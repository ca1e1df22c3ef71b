"""Whether the database is well. Nothing here creates or changes it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from moodbayes.settings import Settings
from moodbayes.storage import examples, state
from moodbayes.storage.database import Database
from moodbayes.storage.errors import DAMAGED, NoDatabaseError, StorageError
from moodbayes.storage.formats import format_version, must_be_known
from moodbayes.storage.inspection import is_intact
from moodbayes.storage.migrate import HEAD
from moodbayes.store.store import Store, open_database


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str


def ping(store: Store) -> None:
    with store.read() as connection:
        state.revision(connection)


def of_database(settings: Settings) -> Iterator[Finding]:
    try:
        with open_database(settings, create=False) as database:
            yield _of_content(database)
            if database.path:
                yield from _of_permissions(database.path)
                # Erasing a person, and a backup, each write the whole database once more.
                if shutil.disk_usage(database.path).free < 2 * database.path.stat().st_size:
                    yield Finding("problem", "The database's disk is nearly full; free some space.")
    except NoDatabaseError as error:
        yield Finding("note", f"{error} The first start makes one.")
    except StorageError as error:
        yield Finding("problem", str(error))


def _of_permissions(path: Path) -> Iterator[Finding]:
    if os.name == "posix" and path.stat().st_mode & 0o077:
        yield Finding("problem", f"Other users have access to {path}; run chmod 600 on it.")


def _of_content(database: Database) -> Finding:
    with database.read() as connection:
        if not is_intact(connection):
            return Finding("problem", f"The database {database.name} {DAMAGED}.")
        version = format_version(connection)
        if version is None:
            raise NoDatabaseError(database.name)
        if version != HEAD:
            must_be_known(version, database.name)
            return Finding("note", f"The database {database.name} is of an earlier format. The next start upgrades it.")
        return Finding("ok", f"The database {database.name} is sound. Examples: {examples.active_total(connection):,}")
