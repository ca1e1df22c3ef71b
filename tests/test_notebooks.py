import pickle
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from moodbayes import Analyzer, MoodbayesError
from moodbayes.sklearn import TextClassifier

THINGS = ("app", "site", "page", "login", "player", "editor")
TEXTS = [
    form.format(thing) for form in ("the {} crashes with an error", "refund the fee for the {}") for thing in THINGS
]
LABELS = ["bug"] * 6 + ["billing"] * 6
FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


@pytest.fixture(scope="module")
def analyzer():
    with Analyzer(":memory:") as analyzer:
        yield analyzer


def test_a_model_in_memory_learns_undoes_and_writes_no_file(tmp_path, monkeypatch, analyzer):
    monkeypatch.chdir(tmp_path)
    with Analyzer(":memory:") as own, ThreadPoolExecutor(4) as pool:
        before = own.classify("zorblat again")
        assert all(pool.map(lambda n: own.learn(f"zorblat {n}", "negative") and own.classify("x"), range(12)))
        assert own.classify("zorblat 3").taught and not analyzer.classify("zorblat 3").taught
        assert own.train(zip(TEXTS, LABELS, strict=True), tags=True) == 12 and own.features(3)
        assert own.verdict_table(["it crashes with an error"])["tag"] == ["bug"]
        assert sum(own.undo() for _ in range(13)) == 24 and own.classify("zorblat again") == before
    assert list(tmp_path.iterdir()) == []


@FRAMES
def test_columns_go_in_and_tables_come_out(analyzer, frame):
    given = frame({"text": ["I love it", "太差了"], "label": ["positive", "negative"]})
    table = frame(analyzer.verdict_table(given["text"]))
    assert list(table.columns) == ["label", "confidence", "unsure", "negative", "neutral", "positive"]
    assert list(table["label"]) == ["positive", "negative"] and analyzer.evaluate(given).accuracy == 1


@FRAMES
def test_a_wrong_shape_is_named(analyzer, frame):
    given = frame({"text": ["good", None], "a": [1, 2], "b": [1, 2]})
    for method in (analyzer.classify_many, analyzer.tag_many, analyzer.verdict_table, analyzer.report):
        with pytest.raises(MoodbayesError, match=r"DataFrame of shape \(2, 1\)"):
            method(given[["text"]])
        with pytest.raises(MoodbayesError, match="position 1 is a missing value"):
            method(given["text"])
    for method, wrong, named in [
        (analyzer.classify_many, "good", "a lone string"),
        (analyzer.classify_many, None, "missing value"),
        (analyzer.classify_many, {"text": ["good"]}, "type dict"),
        (analyzer.classify_many, [["good"]], "type list"),
        (analyzer.classify, given["text"], "Series of shape"),
        (analyzer.explain, float("nan"), "missing value"),
        (analyzer.train, given, "two columns"),
        (analyzer.train, ["ok"], "not a pair"),
        (analyzer.evaluate, [("good", None)], "label at position 0"),
    ]:
        with pytest.raises(MoodbayesError, match=named):
            method(wrong)


def test_a_report_gives_tables_and_shows_in_a_notebook(analyzer):
    given = pd.DataFrame({"text": [f"{text} <script>" for text in TEXTS] * 5, "topic": [None, "Help"] * 30})
    given["date"] = [*pd.date_range("2026-03-01", periods=59, freq="4h"), pd.NaT]
    report = analyzer.report(given["text"], given["date"], given["topic"])
    assert list(pl.DataFrame(report.theme_table())["theme"]) == [theme.name for theme in report.themes] != []
    assert pd.DataFrame(report.timeline_table())["messages"].sum() == 59
    shown = report._repr_html_()
    assert shown.count("<") == 2 and report.html() in unescape(shown)


@pytest.mark.parametrize("recipe", ["tags", "textbook", "bestwords"])
def test_the_estimator_takes_any_labels_and_survives_pickling(recipe):
    fitted = TextClassifier(recipe).fit(pd.Series(TEXTS), [7] * 6 + [-1] * 6)
    new = ["an error, it crashes", "refund my fee"]
    assert (fitted.classes_.tolist(), fitted.predict(new).tolist()) == ([-1, 7], [7, -1])
    assert np.allclose(fitted.predict_proba(new).sum(axis=1), 1) and fitted.predict([]).shape == (0,)
    assert (pickle.loads(pickle.dumps(fitted)).predict_proba(new) == fitted.predict_proba(new)).all()


def test_fitting_in_parts_equals_fitting_at_once():
    whole = TextClassifier().fit(TEXTS, LABELS)
    parts = clone(whole).partial_fit(TEXTS[:1], LABELS[:1], classes=["bug", "billing"])
    parts = pickle.loads(pickle.dumps(parts)).partial_fit(TEXTS[1:], LABELS[1:])
    assert np.allclose(parts.predict_proba(TEXTS), whole.predict_proba(TEXTS))
    with pytest.raises(ValueError, match="classes="):
        parts.partial_fit(["buy now"], ["spam"])


def test_the_estimator_works_in_scikit_learns_tools():
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame["text"]), TextClassifier())
    given = pd.DataFrame({"text": TEXTS})
    assert cross_val_score(pipeline, given, LABELS, cv=3, scoring="roc_auc").tolist() == [1, 1, 1]
    search = GridSearchCV(TextClassifier(), {"recipe": ["tags", "textbook"]}, cv=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).best_score_ == 1
    with pytest.raises(NotFittedError):
        TextClassifier().predict(TEXTS)


def test_the_estimator_can_begin_from_the_starter():
    fitted = TextClassifier("tuned", starter=True).fit(["zorblat", "quuxle"], ["差评", "好评"])
    assert pickle.loads(pickle.dumps(fitted)).predict(["wonderful", "太差了"]).tolist() == ["好评", "差评"]
    with pytest.raises(MoodbayesError, match="takes the labels"):
        TextClassifier("tuned").fit(TEXTS, LABELS)
