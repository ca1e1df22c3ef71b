"""`moodbayes report`."""

from pathlib import Path
from typing import Any

import click

from moodbayes import memory
from moodbayes.cli.common import (
    chat_option,
    command,
    json_option,
    must_not_overwrite,
    print_json,
    printable,
    progress,
    scratch_for_pipes,
    text_options,
)
from moodbayes.files import ORDERS, ReadOptions
from moodbayes.files.writing import write_text
from moodbayes.locales import LANGUAGES
from moodbayes.settings import Settings
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store


@command
@click.argument("path", metavar="FILE", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--out", metavar="F.html", type=click.Path(dir_okay=False, path_type=Path), help="Write the full report.")
@click.option("--themes", metavar="N", type=int, help="Look for this many themes.")
@click.option("--since", metavar="DATE", help="Compare before and after this date.")
@click.option("--language", type=click.Choice(LANGUAGES), default="en", help="Of the report's own words.")
@click.option("--date-column", metavar="NAME|N", help="Where the dates are.")
@click.option("--date-order", type=click.Choice(ORDERS), help="For dates such as 03/04/2026.")
@click.option("--topic-column", metavar="NAME|N", help="Give the mood for each value of this column.")
@text_options
@chat_option
@json_option
def report(
    settings: Settings,
    path: Path,
    out: Path | None,
    themes: int | None,
    since: str | None,
    language: str,
    scope: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Say what a chat export or a file of reviews is about, storing nothing."""
    from moodbayes.files.dates import typed_date
    from moodbayes.files.messages import read_messages
    from moodbayes.reports.mood_report import MoodReport
    from moodbayes.services import reports

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("its name must end in .html.", param_hint="--out")
    must_not_overwrite(path, out)
    memory.import_nltk_alone()
    options = ReadOptions(**reading)
    start = None if since is None else typed_date(since, options.date_order)
    with scratch_for_pipes(settings, [path]):
        messages, notes = read_messages(path, options)
    with Store(settings) as store:
        with progress("Reading", len(messages)) as advance:
            findings, left_out = reports.find(store, ModelKey(scope), messages, themes, start, advance)
        made = MoodReport(findings, path.name.removeprefix("-"), notes + left_out)
        if out:
            with store.database.scratch.folder() as folder:
                write_text(out, made.html(language), folder)
    for note in made.notes:
        click.echo(f"{path.name}: {note}", err=True)
    if as_json:
        print_json(made.as_json())
        return
    click.echo("\n".join(map(printable, made.summary(language).splitlines())))
    if made.themes:
        click.echo("\nmessages  negative  positive  theme")
    for theme in made.themes:
        shares, words = theme.shares, ", ".join(word for word in theme.words[:6] if word != theme.name)
        named = f"{theme.name} ({words})" if words else theme.name
        click.echo(f"{theme.mood.total:8,}{shares['negative']:10.0%}{shares['positive']:10.0%}  {named}")
    click.echo(f"\nFull report: {out}" if out else "\nFor the full report, add --out report.html", err=True)


COMMANDS = [report]
