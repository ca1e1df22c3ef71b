"""The versions of the database's format, as Alembic knows them. Alembic is slow to import, so it is imported late."""

from importlib.resources import files
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from moodbayes.storage.errors import StorageError

if TYPE_CHECKING:
    from alembic.config import Config


def format_version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return version


def must_be_known(version: str, where: str) -> None:
    from alembic.script import ScriptDirectory

    if all(script.revision != version for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()):
        raise StorageError(f"The database {where} comes from a newer moodbayes or another program.")


def must_hold_any_text(connection: Connection, where: str) -> None:
    if connection.dialect.name == "sqlite":
        return
    # SQL_ASCII stores the client's UTF-8 as it comes.
    if (encoding := connection.scalar(text("SHOW server_encoding"))) not in ("UTF8", "SQL_ASCII"):
        raise StorageError(
            f"The database {where} is in {encoding}, which cannot hold every text. Make one with"
            " `createdb -E UTF8 -T template0`; `moodbayes backup` and `restore` carry any content over."
        )


def upgrade(connection: Connection, version: str = "head") -> None:
    from alembic import command

    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, version)


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(files("moodbayes.migrations")).replace("%", "%%"))
    return config
