"""Rewrites a database so that deleted rows leave no bytes behind.

SQLite overwrites a row when it is deleted, but not the stale copies left when it moved rows between pages.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from moodbayes.storage.database import Database

# VACUUM blocks writers for as long as the database is large. In a process of its own it can be stopped at any point,
# which only rolls it back, and its temporary copy can be sent to the scratch folder.
_VACUUM = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=1, isolation_level=None)
connection.executescript("PRAGMA secure_delete=ON; PRAGMA fullfsync=ON; VACUUM")
"""
_POLL_SECONDS = 0.01


def scrub(database: Database, must_stop: Callable[[], bool] = lambda: False) -> bool:
    """False if it was stopped, or another connection was in the way."""
    if not database.path:
        with database.maintain() as connection:
            connection.exec_driver_sql("VACUUM")
        return True
    # While a reader keeps the log from being emptied, each try would add a copy of the database to it.
    if not empty_log(database):
        return False
    with database.scratch.folder() as folder:
        environment = os.environ | dict.fromkeys(("SQLITE_TMPDIR", "TMP"), str(folder))
        command = [sys.executable, "-I", "-S", "-c", _VACUUM, str(database.path)]
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as vacuum:
            while vacuum.poll() is None and not must_stop():
                with suppress(subprocess.TimeoutExpired):
                    vacuum.wait(_POLL_SECONDS)
            vacuum.kill()
    return vacuum.returncode == 0 and empty_log(database)


def empty_log(database: Database) -> bool:
    """SQLite's -wal file keeps old copies of deleted rows. Empty it, unless that means a long wait for someone."""
    if not database.path:
        return True
    with database.maintain() as connection:
        connection.detach()  # With its timeout changed, it must not go back to the pool.
        connection.exec_driver_sql("PRAGMA busy_timeout=100")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()  # The slow part, which blocks no writer.
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
