"""Replaces a database's whole content. Refused while it is open elsewhere, because caches would not notice."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from moodbayes.storage import backup, inbox, privacy, state, transfer
from moodbayes.storage.database import PRIVATE, Database
from moodbayes.storage.errors import NoDatabaseError, StorageError
from moodbayes.storage.formats import format_version, must_be_known, must_hold_any_text, upgrade
from moodbayes.storage.inspection import is_intact, must_be_idle
from moodbayes.storage.migrate import migrate
from moodbayes.storage.scratch import give_owner, put_in_place


def restore(database: Database, file: Path) -> Path | None:
    """Say where the replaced database is kept, if there was one."""
    kept = backup.dated_path(database, "replaced")
    is_new = database.path is not None and not database.path.stat().st_size
    with backup.draft_of(database, database.path or kept) as draft:
        _copy_checked(file, draft)
        must_be_idle(database)
        with Database(str(draft)) as restored:
            with restored.reshape() as connection:
                upgrade(connection)
            with suppress(StorageError):  # It may be damaged or empty.
                _carry_over(database, restored)
            if not database.path:
                with suppress(NoDatabaseError):
                    backup.save(database, kept)
                _fill(database, restored)
        if database.path:
            must_be_idle(database)
            _swap(draft, database.path.resolve(), None if is_new else kept)
    return kept if kept.exists() else None


def move(source: Database, target: Database) -> int:
    """Copy an installation into an unused database; say how many rows that was. The source stays as it is."""
    must_be_idle(source)
    must_be_idle(target)
    with target.read() as connection:
        if not transfer.is_unused(connection):
            raise StorageError(f"The database {target.name} holds an installation already; name an empty one.")
    migrate(source)
    rows = _fill(target, source)
    if inbox.exists(source):
        with inbox.open_inbox(source) as waiting, waiting.read() as reading, target.write() as writing:
            inbox.copy(reading, writing)
    return rows


def _copy_checked(file: Path, draft: Path) -> None:
    unusable = StorageError(f"{file} is damaged, or not a moodbayes backup. Nothing was changed.")
    try:
        original = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)
        with closing(original), closing(sqlite3.connect(draft)) as copy:
            original.backup(copy)
    except sqlite3.Error as error:
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise unusable from None
        raise StorageError(f"{file} cannot be copied: {error}. Nothing was changed.") from None
    try:
        with Database(str(draft)) as copied, copied.read() as connection:
            version = format_version(connection) if is_intact(connection) else None
    except StorageError:
        version = None
    if version is None:
        raise unusable
    must_be_known(version, str(file))


def _carry_over(current: Database, restored: Database) -> None:
    """What must not go back in time: opt-outs, and the ids that buttons in people's chats still carry."""
    with current.read() as newer, restored.write() as older:
        transfer.raise_counters(older, transfer.counters(newer))
        now, then = state.find(newer), state.find(older)
        if now and then and now.salt == then.salt:
            for key in privacy.opt_out_keys(newer):
                privacy.set_opt_out(older, key, True)


def _fill(target: Database, source: Database) -> int:
    with source.read() as reading, target.write() as writing:
        if version := format_version(writing):
            must_be_known(version, target.name)
        must_hold_any_text(writing, target.name)
        upgrade(writing)
        return transfer.replace_rows(reading, writing)


def _swap(draft: Path, path: Path, kept: Path | None) -> None:
    """The old file is copied, not moved, so that there is a database under its name at every moment."""
    old = path.stat()
    for suffix in ("", "-wal"):
        if kept and (part := Path(f"{path}{suffix}")).exists() and part.stat().st_size:
            Path(f"{kept}{suffix}").touch(PRIVATE)
            shutil.copyfile(part, f"{kept}{suffix}")
    # Only a damaged database still has these, and SQLite would apply them to the restored one.
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    put_in_place(draft, path)
    give_owner(old, path)
