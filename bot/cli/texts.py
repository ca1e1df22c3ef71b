"""Commands that take texts in or give them out."""

import sys
from collections import defaultdict
from itertools import repeat
from pathlib import Path
from typing import Any

import click
import msgspec

from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Verdict
from moodbayes.cli.common import (
    chat_option,
    command,
    files_argument,
    json_option,
    labelled_options,
    must_not_overwrite,
    print_json,
    printable,
    progress,
    read_each,
    read_files,
    scratch_for_pipes,
    tags_option,
    text_options,
)
from moodbayes.errors import MoodbayesError
from moodbayes.files import STANDARD_INPUT, ReadOptions, Row, read_rows
from moodbayes.services import evaluation, exports, imports, tags, verdicts
from moodbayes.services.exports import VerdictWords
from moodbayes.services.people import LOCAL_OPERATOR
from moodbayes.services.tagging import Tagged
from moodbayes.settings import Settings
from moodbayes.storage.schema import SENTIMENT, TAGS, ModelKey
from moodbayes.store.store import Store

_OUTCOMES = {
    "learned": "Examples learned",
    "relabelled": "Of those, relabelled",
    "skipped": "Skipped as known, repeated or blank",
    "contradicted": "Given several labels, of which the last stands",
}


@command
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--file", "path", type=click.Path(path_type=Path), help="Classify every row of this file.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the rows and their verdicts here.")
@text_options
@chat_option
@json_option
def classify(
    settings: Settings,
    words: tuple[str, ...],
    path: Path | None,
    out: Path | None,
    scope: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Judge a text, a file's rows, or lines piped in."""
    if (words and path) or not (words or path or not sys.stdin.isatty()):
        raise click.UsageError("Give either a TEXT or --file.")
    if out and (words or as_json):
        raise click.UsageError("--out goes with --file, and its name chooses the format.")
    must_not_overwrite(path, out)
    describe = _as_json if as_json else _as_line
    with Store(settings) as store:
        if words:
            text = " ".join(words)
            verdicts.must_fit(text)
            [(_, verdict, tagged)] = exports.judge_rows(store, ModelKey(scope), [Row(1, text, [text])])
            sys.stdout.write(describe(text, verdict, tagged))
            return
        path = path or STANDARD_INPUT
        with (
            scratch_for_pipes(settings, [path]),
            progress("Classifying", None, shown=bool(out) or not sys.stdout.isatty()) as advance,
        ):
            rows = read_rows(path, ReadOptions(**reading))
            if out:
                with store.database.scratch.folder() as folder:
                    counts = exports.add_verdicts(store, ModelKey(scope), rows, out, VerdictWords(), advance, folder)
                click.echo(f"Verdicts written to {out}: {counts.total():,}")
                return
            sys.stdout.writelines(
                describe(row.text, verdict, tagged)
                for row, verdict, tagged in exports.judge_rows(store, ModelKey(scope), rows, advance)
            )


@command
@files_argument
@labelled_options
@tags_option
@chat_option
@json_option
def train(settings: Settings, paths: tuple[Path, ...], scope: int, as_json: bool, **reading: Any) -> None:
    """Learn labelled files, all or nothing."""
    files, by_scope = read_each(settings, paths, reading), defaultdict(list)
    for file in files:
        if file.chats and scope:
            raise MoodbayesError("An export of all chats names each row's chat itself, so leave out --chat.")
        for chat, text, label in zip(file.chats or repeat(scope), file.texts, file.labels, strict=False):
            by_scope[ModelKey(chat)].append((text, label))
    source = ", ".join(path.name for path in paths)
    with Store(settings) as store, progress("Training", sum(len(file.texts) for file in files)) as advance:
        if reading["tags"]:
            lessons = [
                tags.learn_all(store, key.scope, LOCAL_OPERATOR, rows, source, progress=advance)
                for key, rows in by_scope.items()
            ]
        else:
            lessons = imports.learn_scopes(store, LOCAL_OPERATOR, by_scope, source, progress=advance)
    done = {name: sum(getattr(lesson, name) for lesson in lessons) for name in _OUTCOMES}
    for label in {lesson.only_label for lesson in lessons if lesson.only_label}:
        click.echo(
            f"All imported texts are {label}, so they change few other verdicts until another label follows.", err=True
        )
    if as_json:
        print_json(done)
        return
    for name, number in done.items():
        if number or name == "learned":
            click.echo(f"{_OUTCOMES[name]}: {number:,}")


@command
@files_argument
@click.option("--keep", is_flag=True, help="Register these texts as the held-out set that /stats scores.")
@labelled_options
@tags_option
@chat_option
@json_option
def evaluate(
    settings: Settings, paths: tuple[Path, ...], keep: bool, scope: int, as_json: bool, **reading: Any
) -> None:
    """Score the model on labelled files, learning nothing."""
    if keep and reading["tags"]:
        raise click.UsageError("Give either --keep or --tags.")
    texts, labels = read_files(settings, paths, reading)
    with Store(settings) as store, progress("Evaluating", len(texts)) as advance:
        if reading["tags"]:
            report = tags.evaluate(store, scope, texts, labels, advance)
        else:
            report = evaluation.evaluate(store, ModelKey(scope), texts, labels, advance)
        if keep:
            evaluation.keep(store, ModelKey(scope), texts, labels)
    if as_json:
        print_json(report.as_json())
    else:
        _print_report(report, with_matrix=not reading["tags"])
    if report.learned:
        click.echo(f"The model was taught {report.learned:,} of these texts, so the figures flatter it.", err=True)
    if keep:
        click.echo("Kept as the held-out set. /stats scores it, leaving out texts that were taught.", err=True)


@command
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@chat_option
@click.option("--all", "everything", is_flag=True, help="The shared model's and every chat's, with a chat column.")
@click.option("--tags", "of_tags", is_flag=True, help="The examples of tags, not of sentiment.")
def export(settings: Settings, path: Path, scope: int, everything: bool, of_tags: bool) -> None:
    """Write taught examples to a .csv, .tsv, .xlsx or .jsonl file."""
    if everything and scope:
        raise click.UsageError("Give either --chat or --all.")
    model = TAGS if of_tags else SENTIMENT
    with Store(settings) as store, store.database.scratch.folder() as folder:
        if everything:
            number = exports.export_all(store, model, path, folder)
        else:
            number = exports.export(store, ModelKey(scope, model), LOCAL_OPERATOR, path, folder)
    click.echo(f"Examples written to {path}: {number:,}")


def _as_json(_text: str, verdict: Verdict, tagged: Tagged | None) -> str:
    described = msgspec.to_builtins(verdict) | {"tag": tagged.tag, "tags": tagged.probabilities} if tagged else verdict
    return msgspec.json.encode(described).decode() + "\n"


def _as_line(text: str, verdict: Verdict, tagged: Tagged | None) -> str:
    doubt = "taught" if verdict.taught else "unsure" if verdict.unsure else ""
    tag = f"#{tagged.tag} " if tagged and tagged.tag else ""
    return f"{verdict.label:8} {verdict.confidence:4.0%} {doubt:6} {tag}{printable(text[:100])}\n"


def _print_report(report: Report, *, with_matrix: bool) -> None:
    low, high = report.accuracy_interval
    click.echo(f"Examples  {report.total:,}")
    click.echo(f"Accuracy  {report.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})")
    click.echo(f"Macro-F1  {report.macro_f1:.1%}")
    click.echo(f"Unsure    {report.unsure_share:.1%}\n")
    per_class = report.per_class
    columns, width = list(per_class) if with_matrix else [], max(map(len, per_class)) + 1
    said = "  said:" + "".join(f"{label:>10}" for label in columns) if columns else ""
    click.echo(f"{'true':{width}}{'precision':>10}{'recall':>8}{'F1':>8}{said}")
    for label, (precision, recall, f1, _) in per_class.items():
        row = "".join(f"{report.number(label, each):>10,}" for each in columns)
        click.echo(f"{label:{width}}{precision:>10.1%}{recall:>8.1%}{f1:>8.1%}       {row}".rstrip())


COMMANDS = [classify, train, evaluate, export]
