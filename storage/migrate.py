"""Brings a database to the current format."""

import logging

from moodbayes.storage import backup
from moodbayes.storage.database import Database
from moodbayes.storage.formats import format_version, must_be_known, must_hold_any_text, upgrade

logger = logging.getLogger("moodbayes")
# The newest migration, repeated here so that an ordinary start need not import Alembic. A test keeps it true.
HEAD = "0003"


def migrate(database: Database) -> None:
    """Back up, then apply what is missing in one transaction, so that a killed migration changes nothing."""
    with database.read() as connection:
        if format_version(connection) == HEAD:
            return
    with database.reshape() as connection:
        must_hold_any_text(connection, database.name)
        version = format_version(connection)
        if version == HEAD:  # Another process was first.
            return
        if version is not None:
            must_be_known(version, database.name)
            kept = backup.save(database, backup.dated_path(database, f"before-{HEAD}"))
            logger.warning("Upgrading the database. Its earlier state is kept in %s.", kept)
        upgrade(connection)
