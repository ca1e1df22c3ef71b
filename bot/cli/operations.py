"""Commands that look after an installation."""

from pathlib import Path

import click

from moodbayes.cli.common import command, printable
from moodbayes.errors import MoodbayesError
from moodbayes.settings import Settings


@command
@click.argument("place", metavar="[FILE|FOLDER]", required=False, type=click.Path(path_type=Path))
def backup(settings: Settings, place: Path | None) -> None:
    """Copy the database to one new file, and print its name. Safe while the bot runs."""
    from moodbayes.services.backups import back_up

    click.echo(back_up(settings, place))


@command
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(settings: Settings, file: Path) -> None:
    """Put a backup in the database's place, keeping what was there. Stop the bot first."""
    from moodbayes.services.backups import put_back

    kept = put_back(settings, file)
    click.echo(f"Restored from {file}." + (f" What was there before is kept in {kept}." if kept else ""))


@command
@click.argument("url")
def move(settings: Settings, url: str) -> None:
    """Copy a SQLite installation into an empty PostgreSQL database. Stop the bot first."""
    from moodbayes.services.backups import move_to_postgresql

    rows = move_to_postgresql(settings, url)
    click.echo(f"Rows copied: {rows:,}. Now set database.url to the new address. The SQLite file is left as it was.")


@command
def doctor(settings: Settings) -> None:
    """Check the settings, the database, the token and privacy mode. Changes nothing."""
    from moodbayes.server.doctor import examine

    problems = 0
    for level, text in examine(settings):
        click.echo(f"{level:8}{printable(text)}")
        problems += level == "problem"
    if problems:
        raise MoodbayesError(f"Problems found: {problems}.")


COMMANDS = [backup, restore, move, doctor]
