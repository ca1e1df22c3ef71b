"""Backing up, restoring and moving an installation. None of these starts the model, so they work when it cannot."""

from pathlib import Path

from moodbayes.errors import MoodbayesError
from moodbayes.settings import Settings
from moodbayes.storage import backup, restore
from moodbayes.storage.database import Database
from moodbayes.store.store import open_database


def back_up(settings: Settings, place: Path | None = None) -> Path:
    """`place` is a new file, or a folder to put a dated one in."""
    with open_database(settings, create=False) as database:
        if place is None or place.is_dir():
            place = backup.dated_path(database, "backup", place)
        return backup.save(database, place)


def put_back(settings: Settings, file: Path) -> Path | None:
    """Say where the replaced database is kept, if there was one."""
    with open_database(settings) as database:
        return restore.restore(database, file)


def move_to_postgresql(settings: Settings, url: str) -> int:
    if not url.startswith("postgres") or "://" not in url:
        raise MoodbayesError("Name the new database as postgresql://user@host/name.")
    with open_database(settings, create=False) as source, Database(url) as target:
        if not source.path:
            raise MoodbayesError("This installation is on PostgreSQL already; `backup` and `restore` move it.")
        return restore.move(source, target)
