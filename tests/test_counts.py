"""The counting engine against plain dictionaries and nltk."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from moodbayes.classifier.batches import BATCH_TEXTS, batches
from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counting import count_words, segment_of
from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Change
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.sentiment import SENTIMENTS, parse_sentiment
from moodbayes.classifier.table import Table
from moodbayes.classifier.vocabulary import Vocabulary

RECIPE = RecipeChoice().build()
WORDS = ["good", "bad", "not", "slow", "thanks", "train", "noon", "开心", "难过", "会议", "👍"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
lessons = st.lists(st.tuples(texts, st.sampled_from(SENTIMENTS)), min_size=1, max_size=15)


def counted(examples):
    texts, labels = zip(*examples, strict=True)
    classes = class_numbers(SENTIMENTS, labels)
    features = RECIPE.count_features(texts, classes, np.ones(len(texts), np.int64))
    return Change.of(segment_of(features, classes), count_words(RECIPE, texts, classes), imported=True)


def nltk_scores(examples):
    counts = {label: Counter() for label in SENTIMENTS}
    for text, label in examples:
        counts[label].update(RECIPE.words([text])[0])
    overall = sum(counts.values(), Counter())

    def chi_square(term, label):
        try:
            return BigramAssocMeasures.chi_sq(
                counts[label][term], (overall[term], counts[label].total()), overall.total()
            )
        except ZeroDivisionError:
            return 0

    return {term: sum(chi_square(term, label) for label in SENTIMENTS) for term in overall}


@given(lessons, st.data())
def test_the_incremental_ranking_agrees_with_nltk(examples, data):
    undone = data.draw(st.sets(st.sampled_from(range(len(examples)))))
    words = Vocabulary(3).plus(*(counted([example]).words for example in examples))
    words = words.plus(*(-counted([examples[index]]).words for index in undone))
    ranking = Ranking(RECIPE, words)
    expected = nltk_scores([example for index, example in enumerate(examples) if index not in undone])

    ranked = ranking.top(1000)
    assert {term.term: term.score for term in ranked} == pytest.approx(expected)
    assert [term.score for term in ranked] == sorted((term.score for term in ranked), reverse=True)
    assert ranking.top(3) == ranked[:3]
    assert ranking.top(1000, "negative") == [term for term in ranked if term.leans == "negative"]
    places = [1 + sum(other > score + 1e-8 for other in expected.values()) for score in expected.values()]
    assert ranking.places(ranking.scores([*expected, "never seen"])) == [*places, None]
    assert words.size == len(expected)


@given(lessons)
def test_counting_one_at_a_time_equals_counting_at_once(examples):
    model = Model(RECIPE)
    for example in examples:
        model = model.plus(counted([example]), into_chat=False)
    at_once = Model(RECIPE).plus(counted(examples), into_chat=False)
    assert model.layers.shared.imported.merged() == counted(examples).imported
    assert model.classify(WORDS) == at_once.classify(WORDS)


@given(st.lists(st.dictionaries(st.integers(-9, 9), st.tuples(st.integers(-2, 2), st.integers(-2, 2))), min_size=1))
def test_tables_add_up_as_dictionaries_do(parts):
    tables = [
        Table.summing(np.array([*part], np.int64), np.array([*part.values()], int).reshape(-1, 2)) for part in parts
    ]
    sums = {key: np.sum([part.get(key, (0, 0)) for part in parts], axis=0).tolist() for key in range(-9, 10)}
    merged = Table.merge(tables)
    assert list(zip(merged.ids.tolist(), merged.counts.tolist(), strict=True)) == [
        (k, v) for k, v in sums.items() if any(v)
    ]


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
    report = Report.of(SENTIMENTS, *([SENTIMENTS[number] for number in side] for side in (actual, predicted)))
    assert report.accuracy == pytest.approx(accuracy_score(actual, predicted))
    held = sorted(set(actual))
    assert report.macro_f1 == pytest.approx(f1_score(actual, predicted, labels=held, average="macro", zero_division=0))
    expected = np.array(precision_recall_fscore_support(actual, predicted, average=None, zero_division=0)).T
    assert np.array(list(report.per_class.values())) == pytest.approx(expected)


def test_the_interval_is_wilsons():
    assert Report(SENTIMENTS, [[8, 2, 0], [0, 0, 0], [0, 0, 0]]).accuracy_interval == pytest.approx(
        (0.490, 0.943), abs=0.001
    )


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
    assert [parse_sentiment(spelling) for spelling in spellings] == [label] * len(spellings)
