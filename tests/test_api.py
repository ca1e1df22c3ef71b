import doctest
import subprocess
import sys
from pathlib import Path

import pytest

from moodbayes import Analyzer, MoodbayesError


@pytest.fixture
def analyzer(db):
    with Analyzer(db) as opened:
        yield opened


def test_a_new_database_is_useful_at_once(database_url):
    with Analyzer(database_url) as analyzer:
        verdicts = analyzer.classify_many(["I love this, thank you", "太差了，再也不买了", ""])
    assert [verdict.label for verdict in verdicts[:2]] == ["positive", "negative"]
    assert [verdict.unsure for verdict in verdicts] == [False, False, True]
    assert sum(verdicts[0].probabilities.values()) == pytest.approx(1)


def test_one_text_scores_as_it_does_in_a_batch(analyzer):
    texts = ["not", "good", "今天不", "开心", "bad 👍", "ok"] * 800
    batch = analyzer.classify_many(texts)
    for text, verdict in list(zip(texts, batch, strict=True))[::97]:
        assert analyzer.classify(text).probabilities == pytest.approx(verdict.probabilities)


def test_a_lesson_stays_in_its_chat_and_can_be_undone(analyzer):
    before = analyzer.classify("I love this")
    assert analyzer.learn("I love this", "neg", chat=7)
    assert not analyzer.learn("I love this", "negative", chat=7)
    assert analyzer.classify("i love this", chat=7).label == "negative"
    assert analyzer.classify("I love this", chat=8) == analyzer.classify("I love this") == before
    assert analyzer.undo(chat=7) == 1
    assert analyzer.classify("I love this", chat=7) == before


def test_a_chats_label_beats_the_shared_models(analyzer):
    analyzer.learn("sick", "positive", chat=7)
    analyzer.learn("sick", "negative")
    assert [analyzer.classify("sick", chat=chat).label for chat in (7, 8)] == ["positive", "negative"]


def test_evaluating_counts_the_texts_that_were_taught(analyzer):
    assert analyzer.train([("zorp", "positive"), ("blarg", "negative")]) == 2
    report = analyzer.evaluate([("zorp", "positive"), ("I hate this", "positive")])
    assert (report.accuracy, report.total, report.learned) == (0.5, 2, 1)


def test_explanations_and_features_are_readable_words(analyzer):
    assert analyzer.explain("the screen is wonderful")[0][0] == "wonderful"
    assert [term.leans for term in analyzer.features(3, "差评")] == ["negative"] * 3


def test_bad_input_is_refused_and_teaches_nothing(analyzer):
    with pytest.raises(MoodbayesError, match="label must be"):
        analyzer.train([("zorp", "positive"), ("negative", "swapped by mistake")])
    with pytest.raises(MoodbayesError, match="20,000 characters"):
        analyzer.classify("x" * 20_001)
    with pytest.raises(MoodbayesError, match="no text"):
        analyzer.learn("  ", "positive")
    with pytest.raises(MoodbayesError, match="lone string"):
        analyzer.classify_many("one text")
    assert not analyzer.classify("zorp").taught


def test_classifying_loads_none_of_the_slow_libraries(db):
    script = f"import sys, moodbayes; moodbayes.Analyzer({str(db)!r}).classify('好 good'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded
    assert not {"alembic", "jieba", "matplotlib", "nltk", "telegram"} & set(loaded)


def test_the_example_in_the_docs(db, monkeypatch):
    monkeypatch.chdir(db.parent)
    page = Path(__file__).parents[1] / "docs" / "python-api.md"
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8") == (0, 9)
