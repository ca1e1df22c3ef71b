"""Cross-validates every recipe on the same folds, to tell which suits some data."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import get_args

import numpy as np

from moodbayes.classifier.choice import FeatureKind, RecipeChoice, ScoreName
from moodbayes.classifier.classic.bestwords import BestWords, counts_of
from moodbayes.classifier.classic.multinomial import Multinomial
from moodbayes.classifier.classic.textbook import Textbook
from moodbayes.classifier.classic.tokens import Cutter, Tokens, cut
from moodbayes.classifier.counting import batches, count
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import Features
from moodbayes.classifier.folds import Fold, Sample, split
from moodbayes.classifier.labels import Label, class_numbers
from moodbayes.classifier.metrics import NO_REPORT, Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Layers, Recipe
from moodbayes.classifier.references import reference_predictions, references_installed
from moodbayes.classifier.segment import Segment
from moodbayes.errors import MoodbayesError

DEFAULT_SIZES = (100, 500, 1500, 5000, 15000)


@dataclass(frozen=True)
class Trial:
    name: str
    """Trials that differ only in `best` share a name."""
    best: int | None
    """How many features were selected; None where there is no selection."""
    choice: RecipeChoice | None
    """None for scikit-learn's classifiers."""
    report: Report
    """Pooled over the folds, so that it covers each row once."""


# Each step is one fold's trials.
_Steps = Iterator[list[Trial]]


def compare(
    texts: Sequence[str],
    labels: Sequence[Label],
    *,
    folds: int = 5,
    sizes: Sequence[int] = DEFAULT_SIZES,
    progress: Callable[[int, int], object] = lambda _done, _total: None,
) -> list[Trial]:
    """Every recipe trained from empty, the most accurate first. `progress` gets the steps done and the steps in all."""
    if min(sizes, default=0) < 1:
        raise MoodbayesError("Comparing needs one number of best features or more, each at least 1.")
    parts = split(texts, labels, folds)
    cutter = _cutting_once()
    runs = [
        _textbook(parts, cutter),
        *(_bestwords(parts, cutter, kind, sorted(set(sizes))) for kind in get_args(FeatureKind)),
        _tuned(parts),
        *([_references(parts, cutter)] if references_installed() else []),
    ]
    pooled: dict[tuple[str, int | None], Trial] = {}
    progress(0, len(runs) * folds)
    for done, trials in enumerate(chain.from_iterable(runs), 1):
        for trial in trials:
            key = trial.name, trial.best
            pooled[key] = replace(trial, report=pooled[key].report + trial.report) if key in pooled else trial
        progress(done, len(runs) * folds)
    return sorted(pooled.values(), key=lambda trial: (-trial.report.accuracy, -trial.report.macro_f1, trial.best or 0))


def _tuned(folds: Sequence[Fold]) -> _Steps:
    # Its weights depend on what was learned before, so each fold's model is trained afresh.
    choice = RecipeChoice("tuned")
    empty = Model(choice.build())
    for fold in folds:
        training = _all_but(fold, folds)
        model = empty.learned(training.texts, training.labels)
        yield [Trial(choice.name, None, choice, model.evaluate(fold.rows.texts, fold.rows.labels))]


def _textbook(folds: Sequence[Fold], cutter: Cutter) -> _Steps:
    recipe, choice = Textbook(cutter), RecipeChoice("textbook")
    for fold, counts in zip(folds, _training_counts(recipe, folds), strict=True):
        report = Model(recipe, Layers.of(counts)).evaluate(fold.rows.texts, fold.rows.labels)
        yield [Trial(choice.name, None, choice, report)]


def _bestwords(folds: Sequence[Fold], cutter: Cutter, kind: FeatureKind, sizes: Sequence[int]) -> _Steps:
    choice = RecipeChoice("bestwords", kind)
    recipes = {score: BestWords(kind, score, max(sizes), choice.collocations, cutter) for score in get_args(ScoreName)}
    # The score and the size matter to selection alone: counts and features are the same for all.
    counter = recipes[choice.score]
    for fold, counts in zip(folds, _training_counts(counter, folds), strict=True):
        texts, labels = fold.rows.texts, fold.rows.labels
        tests = [(counter.features(texts[part]), labels[part]) for part in batches(texts)]
        trials = []
        for score, recipe in recipes.items():
            ranked = recipe.best_ids(counts)
            for size in sizes:
                bayes = Multinomial(counts_of(ranked[:size], counts), counts.examples)
                report = sum((_evaluate(bayes, *test) for test in tests), NO_REPORT)
                trials.append(Trial(f"bestwords {kind} {score}", size, replace(choice, score=score, best=size), report))
        yield trials


def _references(folds: Sequence[Fold], cutter: Cutter) -> _Steps:
    for fold in folds:
        training, actual = _all_but(fold, folds), class_numbers(fold.rows.labels)
        by_name = reference_predictions(cutter(training.texts), class_numbers(training.labels), cutter(fold.rows.texts))
        yield [Trial(name, None, None, Report.of(actual, predicted)) for name, predicted in by_name.items()]


def _training_counts(recipe: Recipe, folds: Sequence[Fold]) -> Iterator[Counts]:
    """For each fold, the counts of all the others. With every weight 1, that is the whole less the fold."""
    samples = [fold.rows if recipe.counts_repeats else fold.distinct for fold in folds]
    segments = [count(recipe, s.texts, class_numbers(s.labels), np.ones(len(s.texts), np.int64)) for s in samples]
    whole = Counts(Segment.merge(segments))
    return (whole.plus(-segment) for segment in segments)


def _all_but(held_out: Fold, folds: Sequence[Fold]) -> Sample:
    return Sample.joining([fold.distinct for fold in folds if fold is not held_out])


def _evaluate(bayes: Multinomial, features: Features, labels: Sequence[Label]) -> Report:
    probabilities, unsure = bayes.score(features)
    return Report.of(class_numbers(labels), probabilities.argmax(axis=1), int(unsure.sum()))


def _cutting_once() -> Cutter:
    """A cutter that remembers every text, and keeps one copy of each word."""
    known: dict[str, Tokens] = {}

    def cutter(texts: Sequence[str]) -> list[Tokens]:
        new = list(set(texts).difference(known))
        for text, tokens in zip(new, cut(new), strict=True):
            known[text] = tuple(map(sys.intern, tokens))
        return [known[text] for text in texts]

    return cutter
