"""Cross-validates every recipe on the same folds, to tell which suits some data."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import get_args

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.classic.bestwords import BestWords
from moodbayes.classifier.classic.multinomial import Likelihoods, Multinomial
from moodbayes.classifier.classic.options import FeatureKind, ScoreName
from moodbayes.classifier.classic.recipe import Classic
from moodbayes.classifier.classic.textbook import Textbook
from moodbayes.classifier.classic.tokens import Cutter, Tokens, WordFeatures, cut
from moodbayes.classifier.counting import count_words
from moodbayes.classifier.folds import Fold, Sample, split
from moodbayes.classifier.labels import Label, class_numbers
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Recipe
from moodbayes.classifier.references import reference_predictions, references_installed
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.classifier.words import WordCounts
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
    recipe, choice = Textbook(SENTIMENTS, cutter), RecipeChoice("textbook")
    for fold, (words, examples) in zip(folds, _training_counts(recipe, folds), strict=True):
        bayes = Multinomial(recipe.likelihoods(words), examples)
        yield [Trial(choice.name, None, choice, _evaluate(bayes, _tests(recipe, fold)))]


def _bestwords(folds: Sequence[Fold], cutter: Cutter, kind: FeatureKind, sizes: Sequence[int]) -> _Steps:
    choice = RecipeChoice("bestwords", kind)
    recipes = {
        score: BestWords(SENTIMENTS, kind, score, max(sizes), choice.collocations, cutter)
        for score in get_args(ScoreName)
    }
    # The score and the size matter to selection alone: counts and features are the same for all.
    counter = recipes[choice.score]
    for fold, (words, examples) in zip(folds, _training_counts(counter, folds), strict=True):
        tests, trials = _tests(counter, fold), []
        for score, recipe in recipes.items():
            ranked = recipe.best_ids(words)
            for size in sizes:
                report = _evaluate(Multinomial(Likelihoods.selecting(ranked[:size], words.texts), examples), tests)
                trials.append(Trial(f"bestwords {kind} {score}", size, replace(choice, score=score, best=size), report))
        yield trials


def _references(folds: Sequence[Fold], cutter: Cutter) -> _Steps:
    for fold in folds:
        training, actual = _all_but(fold, folds), fold.rows.labels
        by_name = reference_predictions(cutter(training.texts), training.labels, cutter(fold.rows.texts))
        yield [Trial(name, None, None, Report.of(SENTIMENTS, actual, said)) for name, said in by_name.items()]


def _training_counts(recipe: Recipe, folds: Sequence[Fold]) -> Iterator[tuple[Vocabulary, Ints]]:
    """For each fold, the words and examples of all the others. With every weight 1, that is the whole less the fold."""
    samples = [fold.rows if recipe.counts_repeated_texts else fold.distinct for fold in folds]
    classes = [class_numbers(SENTIMENTS, sample.labels) for sample in samples]
    words = [count_words(recipe, sample.texts, each) for sample, each in zip(samples, classes, strict=True)]
    examples = np.array([np.bincount(each, minlength=len(SENTIMENTS)) for each in classes])
    whole = Vocabulary(len(SENTIMENTS)).plus(WordCounts.merge(words))
    return zip((whole.plus(-own) for own in words), examples.sum(axis=0) - examples, strict=True)


def _all_but(held_out: Fold, folds: Sequence[Fold]) -> Sample:
    return Sample.joining([fold.distinct for fold in folds if fold is not held_out])


def _tests(recipe: Classic, fold: Fold) -> list[tuple[WordFeatures, Sequence[Label]]]:
    return [(recipe.features(fold.rows.texts[part]), fold.rows.labels[part]) for part in batches(fold.rows.texts)]


def _evaluate(bayes: Multinomial, tests: Sequence[tuple[WordFeatures, Sequence[Label]]]) -> Report:
    report = Report.empty(SENTIMENTS)
    for features, labels in tests:
        probabilities, unsure = bayes.score(features)
        said = [SENTIMENTS[number] for number in probabilities.argmax(axis=1).tolist()]
        report += Report.of(SENTIMENTS, labels, said, int(unsure.sum()))
    return report


def _cutting_once() -> Cutter:
    """A cutter that remembers every text, and keeps one copy of each word."""
    known: dict[str, Tokens] = {}

    def cutter(texts: Sequence[str]) -> list[Tokens]:
        new = list(set(texts).difference(known))
        for text, tokens in zip(new, cut(new), strict=True):
            known[text] = tuple(map(sys.intern, tokens))
        return [known[text] for text in texts]

    return cutter
