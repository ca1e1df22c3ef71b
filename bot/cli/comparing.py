"""Shows the outcome of `moodbayes compare`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

from moodbayes.charts.comparison import comparison_chart
from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.comparison import Trial, compare
from moodbayes.classifier.labels import Label
from moodbayes.cli.common import print_json, progress
from moodbayes.errors import MoodbayesError


def run_comparison(texts: Sequence[str], labels: Sequence[Label], folds: int, plot: Path, as_json: bool) -> None:
    with progress("Comparing", 1) as advance:
        trials = compare(texts, labels, folds=folds, progress=lambda _done, steps: advance(1 / steps))
    if as_json:
        print_json([{"name": trial.name, "best": trial.best, **trial.report.as_json()} for trial in trials])
    else:
        _print_table(trials)
    series = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: trial.best or 0):
        series[trial.name].append((trial.best, trial.report.accuracy))
    try:
        plot.write_bytes(comparison_chart(series))
    except OSError as error:
        raise MoodbayesError(f"The plot cannot be written to {plot}: {error.strerror}.") from None
    click.echo(f"Accuracy against N is plotted in {plot}.", err=True)


def _print_table(trials: Sequence[Trial]) -> None:
    click.echo(f"{'':30}{'N':>7}{'accuracy':>10}{'95% interval':>16}{'macro-F1':>10}")
    for trial in trials:
        report, (low, high) = trial.report, trial.report.accuracy_interval
        interval = f"{low:.1%} to {high:.1%}"
        click.echo(
            f"{trial.name:30}{trial.best or '':>7}{report.accuracy:>10.1%}{interval:>16}{report.macro_f1:>10.1%}"
        )
    best = next(trial.choice for trial in trials if trial.choice)
    click.echo(f"\nTo use the best recipe: moodbayes rebuild {_flags(best)}")


def _flags(choice: RecipeChoice) -> str:
    if choice.name != "bestwords":
        return f"--recipe {choice.name}"
    pairs = "" if choice.kind == "words" else f" --collocations {choice.collocations}"
    return f"--recipe bestwords --kind {choice.kind} --score {choice.score} --best {choice.best}{pairs}"
