"""What the commands share: options, error reporting and progress."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import parse_sentiment
from moodbayes.errors import OUT_OF_MEMORY, MoodbayesError
from moodbayes.files import SCHEMES, LabelledTexts, ReadOptions, read_labelled
from moodbayes.settings import Settings, load_settings
from moodbayes.storage.database import scratch_for
from moodbayes.storage.errors import StorageError
from moodbayes.storage.scratch import as_temporary_folder

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]
_DEFAULT_CONFIG = Path("config.toml")


def options(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda decorated, decorator: decorator(decorated), reversed(decorators), function)


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value and option.name:
        context.meta[option.name] = value


def must_not_overwrite(path: Path | None, out: Path | None) -> None:
    if out and path and out.exists() and path.exists() and out.samefile(path):
        raise click.BadParameter("that would overwrite the file itself.", param_hint="--out")


def to_label(_context: object, _option: object, typed: str | None) -> Label | None:
    label = parse_sentiment(typed or "")
    if typed is not None and label is None:
        raise click.BadParameter("use negative, neutral or positive.")
    return label


# Accepted before or after the command's name.
location_options = options(
    click.option(
        "--config",
        metavar="FILE",
        expose_value=False,
        callback=_remember,
        help="Settings (MOODBAYES_CONFIG; otherwise ./config.toml if there is one).",
    ),
    click.option(
        "--db", metavar="PATH|URL", expose_value=False, callback=_remember, help="The database (MOODBAYES_DB)."
    ),
)
CHAT_ID = click.IntRange(-(1 << 52), 1 << 52)
chat_option = click.option(
    "--chat", "scope", type=CHAT_ID, default=0, metavar="ID", help="Use this chat's layer, not the shared model."
)
tags_option = click.option("--tags", is_flag=True, help="The labels are names of tags, not sentiments.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
files_argument = click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
text_options = options(
    click.option("--text-column", metavar="NAME|N", help="Where the texts are."),
    click.option("--encoding", metavar="NAME", help="Such as gb18030 or big5, if detection fails."),
    click.option("--sheet", metavar="NAME|N", help="Which sheet of a workbook."),
    click.option("--member", metavar="NAME|N", help="Which file in a zip or a folder, or which list in a JSON file."),
    click.option("--conversation", metavar="NAME|N", help="Which chat in an export of a whole account."),
)
labelled_options = options(
    click.option("--label", metavar="LABEL", callback=to_label, help="The label of every text in the files."),
    click.option("--label-column", metavar="NAME|N", help="Where the labels are."),
    click.option("--scheme", type=click.Choice(SCHEMES), help="What numeric labels mean."),
    click.option("--skip-unknown", is_flag=True, help="Leave out rows whose label is missing or unknown."),
    text_options,
)


def command(function: Function) -> click.Command:
    """A command that takes the settings first, and ends on any expected error with one line and exit status 1."""

    @wraps(function)
    def run(**arguments: Any) -> None:
        given = click.get_current_context().meta
        nearby = _DEFAULT_CONFIG if _DEFAULT_CONFIG.is_file() else None
        config = given.get("config") or os.environ.get("MOODBAYES_CONFIG") or nearby
        try:
            function(load_settings(config, given.get("db")), **arguments)
        except (MoodbayesError, StorageError) as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException(OUT_OF_MEMORY) from None

    return click.command(location_options(run))


@contextmanager
def scratch_for_pipes(settings: Settings, paths: Sequence[Path]) -> Iterator[None]:
    """The reader copies a pipe to a temporary file, which belongs in the scratch folder."""
    if all(path.is_file() for path in paths):
        yield
        return
    with scratch_for(settings.database.url, settings.database.scratch).folder() as folder, as_temporary_folder(folder):
        yield


def read_each(settings: Settings, paths: Sequence[Path], reading: dict[str, Any]) -> list[LabelledTexts]:
    """Every file, or an error before anything is done with any of them."""
    with scratch_for_pipes(settings, paths):
        files = [read_labelled(path, ReadOptions(**reading)) for path in paths]
    for path, file in zip(paths, files, strict=True):
        for note in file.notes:
            click.echo(f"{path.name}: {note}", err=True)
    return files


def read_files(settings: Settings, paths: Sequence[Path], reading: dict[str, Any]) -> tuple[list[str], list[Label]]:
    files = read_each(settings, paths, reading)
    return [text for file in files for text in file.texts], [label for file in files for label in file.labels]


@contextmanager
def progress(description: str, total: int | None, *, shown: bool = True) -> Iterator[Callable[[float], object]]:
    """A bar on a terminal, once the work has taken a moment; otherwise nothing."""
    if not (shown and sys.stderr.isatty()):
        yield lambda _done: None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {remaining} left" if total else "{desc}: {n:,} done"
    with tqdm(desc=description, total=total, delay=0.3, leave=False, bar_format=layout) as bar:
        yield bar.update


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def printable(text: str) -> str:
    """One line, without the control characters by which a text could command the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
