"""The counting engine against plain dictionaries and nltk."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counting import BATCH_TEXTS, batches, count, fingerprint
from moodbayes.classifier.labels import LABELS, class_numbers, parse_label
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model

RECIPE = RecipeChoice().build()
WORDS = ["good", "bad", "not", "slow", "thanks", "train", "noon", "开心", "难过", "会议", "👍"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
lessons = st.lists(st.tuples(texts, st.sampled_from(LABELS)), min_size=1, max_size=15)


def counted(examples):
    classes = class_numbers(label for _, label in examples)
    return count(RECIPE, [text for text, _ in examples], classes, np.ones(len(examples), np.int64))


def nltk_scores(examples):
    counts = {label: Counter() for label in LABELS}
    for text, label in examples:
        counts[label].update(RECIPE.terms([text])[0])
    overall = sum(counts.values(), Counter())

    def chi_square(term, label):
        try:
            return BigramAssocMeasures.chi_sq(
                counts[label][term], (overall[term], counts[label].total()), overall.total()
            )
        except ZeroDivisionError:
            return 0

    return {term: sum(chi_square(term, label) for label in LABELS) for term in overall}


@given(lessons, st.data())
def test_the_incremental_ranking_agrees_with_nltk(examples, data):
    undone = data.draw(st.sets(st.sampled_from(range(len(examples)))))
    model = Model(RECIPE)
    for example in examples:
        model = model.plus(counted([example]), into_chat=True)
    for index in undone:
        model = model.plus(-counted([examples[index]]), into_chat=True)
    expected = nltk_scores([example for index, example in enumerate(examples) if index not in undone])

    ranked = model.ranking.top(1000)
    assert {term.term: term.score for term in ranked} == pytest.approx(expected)
    assert [term.score for term in ranked] == sorted((term.score for term in ranked), reverse=True)
    assert model.ranking.top(3) == ranked[:3]
    assert model.ranking.top(1000, "negative") == [term for term in ranked if term.leans == "negative"]
    places = [1 + sum(other > score + 1e-8 for other in expected.values()) for score in expected.values()]
    assert model.ranking.places(model.ranking.scores([*expected, "never seen"])) == [*places, None]
    assert model.layers.whole.terms.sizes.sum() == len(expected)


@given(lessons)
def test_counting_one_at_a_time_equals_counting_at_once(examples):
    model = Model(RECIPE)
    for example in examples:
        model = model.plus(counted([example]), into_chat=False)
    at_once = Model(RECIPE).plus(counted(examples), into_chat=False)
    assert model.layers.whole.merged() == counted(examples)
    assert model.classify(WORDS) == at_once.classify(WORDS)


def test_batches_cover_every_text_once_and_stay_small():
    many = ["x" * (index % 900) for index in range(3 * BATCH_TEXTS)] + [""] * 2 * BATCH_TEXTS
    parts = [many[part] for part in batches(many)]
    assert [text for part in parts for text in part] == many
    assert max(map(len, parts)) == BATCH_TEXTS


def test_a_text_is_the_same_in_any_case_or_spacing():
    assert fingerprint(" So  GOOD\n") == fingerprint("so\u3000good")
    assert fingerprint("so good") != fingerprint("so good?")


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_figures_agree_with_scikit_learn(pairs):
    actual, predicted = np.array(pairs).T
    report = Report.of(actual, predicted)
    assert report.accuracy == pytest.approx(accuracy_score(actual, predicted))
    held = sorted(set(actual))
    assert report.macro_f1 == pytest.approx(f1_score(actual, predicted, labels=held, average="macro", zero_division=0))
    expected = np.array(precision_recall_fscore_support(actual, predicted, average=None, zero_division=0)).T
    assert np.array(list(report.per_class.values())) == pytest.approx(expected)


def test_the_interval_is_wilsons():
    assert Report([[8, 2, 0], [0, 0, 0], [0, 0, 0]]).accuracy_interval == pytest.approx((0.490, 0.943), abs=0.001)


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("positive", ["pos", "Positive", "POSITIVE:", "+", "＋", "👍", "👍🏿", "❤️", "正面", "好评", "积极", "好評"]),
        ("negative", ["neg", " Negative ", "-", "−", "👎", "负面", "差评", "消极", "負面"]),
        ("neutral", ["neu", "Neutral.", "=", "😐", "中性", "中评"]),
        (None, ["", "1", "0", "maybe", "positively"]),
    ],
)
def test_labels_as_people_type_them(label, spellings):
    assert [parse_label(spelling) for spelling in spellings] == [label] * len(spellings)
