"""Brings a database to the current format."""

from importlib.resources import files

from sqlalchemy import Connection, inspect, text

from moodbayes.storage.database import Database
from moodbayes.storage.errors import StorageError

# The newest migration, repeated here so that an ordinary start need not import Alembic. A test keeps it true.
HEAD = "0001"


def format_version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return version


def migrate(database: Database) -> None:
    """Apply what is missing in one transaction, so that a killed migration changes nothing."""
    with database.read() as connection:
        if format_version(connection) == HEAD:
            return

    from alembic.command import upgrade
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(files("moodbayes.migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as connection:
        version = format_version(connection)
        if version is not None and version not in known:
            raise StorageError(f"The database {database.name} comes from a newer moodbayes or another program.")
        config.attributes["connection"] = connection
        upgrade(config, "head")
