"""Commands that set up, inspect and check the model."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from moodbayes.classifier.choice import RecipeChoice, RecipeName
from moodbayes.classifier.classic.options import FeatureKind, ScoreName
from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.cli.common import (
    chat_option,
    command,
    files_argument,
    json_option,
    labelled_options,
    options,
    print_json,
    printable,
    progress,
    read_files,
    to_label,
)
from moodbayes.errors import MoodbayesError
from moodbayes.services import evaluation, history
from moodbayes.services.people import LOCAL_OPERATOR
from moodbayes.settings import Settings
from moodbayes.storage.schema import SENTIMENT, SHARED, STARTER, ModelKey
from moodbayes.store import rebuilding
from moodbayes.store.rebuilding import Build
from moodbayes.store.store import Store

recipe_options = options(
    click.option("--recipe", "name", type=click.Choice([name for name in get_args(RecipeName) if name != "tags"])),
    click.option("--kind", type=click.Choice(get_args(FeatureKind)), help="bestwords: which features."),
    click.option("--score", type=click.Choice(get_args(ScoreName)), help="bestwords: how they are ranked."),
    click.option("--best", type=click.IntRange(1), metavar="N", help="bestwords: how many classify."),
    click.option("--collocations", type=click.IntRange(1), metavar="N", help="bestwords: word pairs from each class."),
)


@command
@recipe_options
@click.option("--empty", is_flag=True, help="Go without the starter.")
def init(settings: Settings, empty: bool, **asked: Any) -> None:
    """Create the database. Other commands do so by themselves, with the tuned recipe and the starter."""
    with Store(settings, _chosen(RecipeChoice(), asked), starter=not empty) as store:
        old = rebuilding.describe(store.database)
        new = Build(_chosen(old.recipe, asked), old.wants_starter and not empty, old.examples)
        if new != old:
            if old.examples:
                raise MoodbayesError(f"{store.database.name} holds examples already; `moodbayes rebuild` keeps them.")
            rebuilding.rebuild(store.database, new.recipe, new.wants_starter)
        click.echo(f"{store.database.name} is ready, with the {new.recipe} recipe. {_starter_status(new)}")


@command
@recipe_options
@click.option("--starter/--empty", "starter", default=None, help="Bring back the starter, or go without it.")
def rebuild(settings: Settings, starter: bool | None, **asked: Any) -> None:
    """Recount the stored examples, under another recipe if given, in one transaction."""
    with Store(settings) as store:
        old = rebuilding.describe(store.database)
        choice = _chosen(old.recipe, asked)
        with progress("Recounting", old.examples) as advance:
            rebuilding.rebuild(store.database, choice, old.wants_starter if starter is None else starter, advance)
        new = rebuilding.describe(store.database)
    click.echo(f"Examples recounted with the {new.recipe} recipe: {new.examples:,}. {_starter_status(new)}")


@command
@json_option
def check(settings: Settings, as_json: bool) -> None:
    """Exit 0 if the counts equal the starter's plus a recount of the examples."""
    with Store(settings) as store:
        examples = rebuilding.describe(store.database).examples
        with progress("Recounting", examples) as advance:
            faulty = rebuilding.check(store.database, advance)
    names = list(map(_name_of, faulty))
    if as_json:
        print_json({"ok": not faulty, "examples": examples, "faulty": names})
    if faulty:
        raise MoodbayesError(f"The counts differ from a recount in {', '.join(names)}. `moodbayes rebuild` fixes them.")
    if not as_json:
        click.echo(f"The counts equal a recount. Examples: {examples:,}")


@command
@click.argument("words", metavar="[LABEL] [N]", nargs=-1)
@click.option("--label", metavar="LABEL", callback=to_label, help="Only terms that lean to this class.")
@click.option("-n", "--top", "number", type=click.IntRange(1), default=20, metavar="N", help="How many.")
@click.option("--own", is_flag=True, help="With --chat: only what that chat taught.")
@click.option("--all", "all_words", is_flag=True, help="Filler such as 'the' too.")
@chat_option
@json_option
def features(
    settings: Settings,
    words: tuple[str, ...],
    label: Label | None,
    number: int,
    own: bool,
    all_words: bool,
    scope: int,
    as_json: bool,
) -> None:
    """Rank the model's words by chi-square, with their counts per class."""
    for word in words:
        if word.isdecimal() and int(word):
            number = int(word)
        else:
            label = to_label(None, None, word)
    with Store(settings) as store:
        terms = evaluation.ranking(
            store, ModelKey(scope), number, label, own=own and scope != SHARED, all_words=all_words
        )
    if as_json:
        print_json([term._asdict() | {"counts": dict(zip(SENTIMENTS, term.counts, strict=True))} for term in terms])
        return
    click.echo(f"{'':4}{'score':>10}" + "".join(f"{name:>10}" for name in SENTIMENTS) + "  term")
    for place, term in enumerate(terms, 1):
        counts = "".join(f"{count:>10}" for count in term.counts)
        click.echo(f"{place:<4}{term.score:>10.2f}{counts}  {printable(term.term)}")


@command
@chat_option
def undo(settings: Settings, scope: int) -> None:
    """Take back the latest `train`."""
    with Store(settings) as store:
        entry = history.undo_last(store, [scope], LOCAL_OPERATOR)
    click.echo(f"Undid {printable(entry.lesson.source or 'a correction')}. Examples: {entry.lesson.example_count:,}")


@command
@files_argument
@click.option("--folds", type=click.IntRange(2, 20), default=5, help="For cross-validation.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), default="compare.png", show_default=True)
@labelled_options
@json_option
def compare(settings: Settings, paths: tuple[Path, ...], folds: int, plot: Path, as_json: bool, **reading: Any) -> None:
    """Cross-validate every recipe on your own data, and plot accuracy against the number of features."""
    from moodbayes.cli.comparing import run_comparison

    run_comparison(*read_files(settings, paths, reading), folds, plot, as_json)


def _name_of(key: ModelKey) -> str:
    scope = {SHARED: "the shared model", STARTER: "the starter"}.get(key.scope, f"chat {key.scope}")
    return scope if key.model == SENTIMENT else f"{key.model} of {scope}"


def _chosen(current: RecipeChoice, asked: dict[str, Any]) -> RecipeChoice:
    given = {key: value for key, value in asked.items() if value is not None}
    choice = replace(current if given.get("name", current.name) == current.name else RecipeChoice(), **given)
    if choice.name != "bestwords" and given.keys() - {"name"}:
        raise MoodbayesError("--kind, --score, --best and --collocations go with --recipe bestwords.")
    return choice


def _starter_status(build: Build) -> str:
    if build.has_starter:
        return "The starter is in use."
    if build.wants_starter:
        return (
            "The starter is set aside: its counts fit the tuned recipe only. `rebuild --recipe tuned` brings it back."
        )
    return "It goes without the starter, and knows only what it is taught."


COMMANDS = [init, rebuild, check, features, undo, compare]
