"""The shipped starter, and the commands that build it."""

import csv
import re

import numpy as np
import pytest

from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import COUNTS_FILE, FOLDER, load_starter, starter_card
from moodbayes.starter.corpora import Example, read_examples, read_folder, training_examples, without


@pytest.fixture(scope="module")
def starter():
    return load_starter()


@pytest.fixture
def small_corpora(tmp_path):
    rows = {
        "train/en_toy": [("positive", f"splendid widget {n}") for n in range(9)]
        + [("negative", "a lonely secretword")],
        "test/en_toy": [("positive", "splendid"), ("neutral", "Got it!")],
    }
    for name, lines in rows.items():
        path = tmp_path / "corpora" / f"{name}.csv"
        path.parent.mkdir(parents=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("label", "text"), *lines])
    return tmp_path / "corpora"


def test_the_starter_is_small_and_matches_the_recipe(starter):
    assert (FOLDER / COUNTS_FILE).stat().st_size <= 6_000_000
    assert starter_card()["recipe_version"] == Tuned.version
    assert (starter.segment.examples > 0).all() and not len(starter.segment.pins)
    for table in (starter.segment.features, starter.words.occurrences):
        assert (np.diff(table.ids) > 0).all() and table.counts.min() == 0


def test_the_starters_terms_are_common_and_identify_nobody(starter):
    assert starter.words.occurrences.counts.sum(axis=1).min() >= starter_card()["settings"]["fewest_texts_per_term"]
    assert [name for name in starter.words.names if re.search(r"@|\d{5}", name)] == []


def test_the_cards_figures_are_the_starters(starter, corpora):
    model = Model(Tuned(), Layers.of_starter(starter.segment))
    for name, figures in starter_card()["test"].items():
        rows = read_examples(corpora / "test" / f"{name}.csv")
        report = model.evaluate([row.text for row in rows], [row.label for row in rows])
        assert {"confusion": report.confusion, "unsure": report.unsure} == figures


def test_measured_texts_are_kept_out_of_training(small_corpora):
    assert "got it" in {row.text for row in read_folder(FOLDER / "supplement")}
    assert "got it" not in {row.text for row in training_examples(small_corpora)}
    rows = [Example(text, "neutral", "") for text in ("❤", ":)", ":(", "Ｓｏ good!")]
    banned = [Example(text, "neutral", "") for text in ("❤️", ":)", "sogood")]
    assert [row.text for row in without(rows, banned)] == [":("]


def test_masked_names_are_not_trained_on(small_corpora, starter):
    (small_corpora / "train" / "masked.csv").write_text("label,text\nneutral,[NAME]'s name is [RELIGION]\n")
    assert [row.text.split() for row in training_examples(small_corpora) if row.source == "masked"] == [["name", "is"]]
    texts_with = dict(zip(starter.words.names, starter.words.occurrences.counts.sum(axis=1), strict=True))
    assert texts_with["name"] < texts_with["time"]


def test_a_build_is_repeatable_and_keeps_no_rare_word(small_corpora, tmp_path):
    pytest.importorskip("scipy")
    pytest.importorskip("vaderSentiment")
    from moodbayes.starter.build import Settings, write_starter
    from moodbayes.starter.fitting import Descent

    cards = []
    for _ in range(2):
        write_starter(small_corpora, tmp_path, Settings(most_features=20_000, descent=Descent(steps=3)))
        cards.append(starter_card(tmp_path))
    built = load_starter(tmp_path)
    assert cards[0] == cards[1]
    assert cards[0]["test"]["en_toy"]["confusion"][2] == [0, 0, 1]
    assert "widget" in built.words.names and "secretword" not in built.words.names


def test_fitted_weights_predict_held_out_texts_better_than_equal_ones():
    pytest.importorskip("scipy")
    from moodbayes.classifier.counting import segment_of
    from moodbayes.classifier.tuned.likelihood import UNIT
    from moodbayes.starter.fitting import Descent, Presence, fit_weights

    rows = read_folder(FOLDER / "supplement")
    texts, classes = [row.text for row in rows[::2]], class_numbers(SENTIMENTS, (row.label for row in rows[::2]))
    fitted = fit_weights(Presence.of(texts), classes, np.ones(len(texts)), np.zeros((len(texts), 3)), Descent())
    equal, better = (
        Model(
            Tuned(), Layers.of_starter(segment_of(Tuned().count_features(texts, classes, weights), classes))
        ).evaluate([row.text for row in rows[1::2]], [row.label for row in rows[1::2]])
        for weights in (np.full(len(texts), UNIT), fitted)
    )
    assert better.accuracy > equal.accuracy + 0.01


def test_a_lexicon_build_learns_valences_and_keeps_roles():
    pytest.importorskip("sklearn")
    pytest.importorskip("vaderSentiment")
    from moodbayes.starter.build_lexicon import build_lexicon

    def noise(_model, phrases):
        return np.random.default_rng(0).normal(size=(len(phrases), 2))

    rows = [line.split("\t") for line in build_lexicon(read_folder(FOLDER / "supplement")[::5], noise).splitlines()[3:]]
    meanings = {phrase: (row[0], int(row[1])) for row in rows for phrase in row[3:]}
    assert meanings["awful"][1] < 0 < meanings["开心"][1]
    assert meanings["loove"] == meanings["love"]
    assert [meanings[phrase][0] for phrase in ("not", "但是", ":)")] == ["negator", "contrast", "stop"]
