import random
import sys
from collections import Counter

import pytest

from moodbayes.classifier.comparison import compare
from moodbayes.classifier.folds import Sample, split
from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.errors import MoodbayesError

CUES = {"negative": ["awful", "slow", "差"], "neutral": ["today", "where"], "positive": ["great", "fast", "好"]}
FILLER = ["the", "phone", "screen", "is", "very", "not", "售后", "!"]
REFERENCES = {"Bernoulli NB", "logistic regression", "linear SVM"}


def reviews(number):
    """Made-up texts with a word that gives each label away, some of them repeated."""
    dice = random.Random(0)
    labels = dice.choices(list(CUES), [3, 1, 2], k=number)
    texts = [" ".join([*dice.choices(FILLER, k=3), dice.choice(CUES[label])]) for label in labels]
    return texts + [text.upper() for text in texts[:10]], labels + labels[:10]


@pytest.fixture(scope="module")
def trials():
    return compare(*reviews(90), folds=3, sizes=[40, 2, 2])


def test_tries_every_recipe_on_every_row_and_puts_the_best_first(trials):
    series = [f"bestwords {kind} {score}" for kind in ("words", "collocations", "both") for score in ("chi2", "pmi")]
    expected = [(name, None) for name in ("tuned", "textbook", *REFERENCES)] + [(s, n) for s in series for n in (2, 40)]
    assert Counter((trial.name, trial.best) for trial in trials) == Counter(expected)
    assert {trial.name for trial in trials if trial.choice is None} == REFERENCES
    assert {trial.report.total for trial in trials} == {100}
    accuracies = [trial.report.accuracy for trial in trials]
    assert accuracies == sorted(accuracies, reverse=True)
    assert all(trial.report.accuracy > 0.8 for trial in trials if trial.best is None)


def test_figures_equal_training_each_choice_afresh_on_each_fold(trials):
    folds = split(*reviews(90), 3)
    for trial in filter(lambda trial: trial.choice, trials):
        recipe, report = trial.choice.build(), Report.empty(SENTIMENTS)
        for fold in folds:
            rest = Sample.joining(
                [f.rows if recipe.counts_repeated_texts else f.distinct for f in folds if f is not fold]
            )
            report += Model(recipe).learned(rest.texts, rest.labels).evaluate(fold.rows.texts, fold.rows.labels)
        assert trial.report == report, trial.choice


def test_repeats_cannot_lift_meaningless_labels_above_chance():
    texts, labels = [f"code{number}" for number in range(40)], ["negative", "positive"] * 20
    trials = compare(texts * 3, labels * 3, folds=4, sizes=[100])
    assert max(trial.report.accuracy for trial in trials if trial.name != "tuned") == 0.5


def test_folds_are_stratified_and_keep_repeats_together():
    texts, labels = reviews(200)
    folds = split(texts, labels, 5)
    dealt = Sample.joining([fold.rows for fold in folds])
    assert sorted(zip(dealt.texts, dealt.labels, strict=True)) == sorted(zip(texts, labels, strict=True))
    assert sum(len(set(map(fingerprint, fold.rows.texts))) for fold in folds) == len(set(map(fingerprint, texts)))
    assert sum(len(fold.distinct.texts) for fold in folds) == len(set(map(fingerprint, texts)))
    for label in CUES:
        shares = [fold.rows.labels.count(label) for fold in folds]
        assert max(shares) - min(shares) <= 1
    assert split(texts[::-1], labels[::-1], 5) == folds


def test_works_without_scikit_learn_and_reports_progress(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    steps = []
    trials = compare(*reviews(30), folds=2, sizes=[5], progress=lambda *step: steps.append(step))
    assert len(trials) == 8 and all(trial.choice for trial in trials)
    assert steps == [(done, 10) for done in range(11)]


def test_a_rare_third_label_is_no_obstacle():
    trials = compare(list("好棒差烂嗯"), ["positive", "positive", "negative", "negative", "neutral"], folds=2)
    assert {trial.report.per_class["neutral"].support for trial in trials} == {1}


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ([], [], {}, "found none"),
        (list("abcdef"), ["positive"] * 6, {}, "two labels with 5 different texts each; found 6 positive"),
        (["good", "bad"] * 9, ["positive", "negative"] * 9, {}, "found 1 negative, 1 positive"),
        (*reviews(30), {"folds": 1}, "2 folds or more"),
        (*reviews(30), {"sizes": []}, "best features"),
        (*reviews(30), {"sizes": [5, 0]}, "best features"),
    ],
)
def test_refuses_what_cannot_be_compared(texts, labels, options, message):
    with pytest.raises(MoodbayesError, match=message):
        compare(texts, labels, **options)
