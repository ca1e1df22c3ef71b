import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from moodbayes.classifier.classic.textbook import Textbook
from moodbayes.classifier.classic.tokens import cut
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS

CLASSIC = Path(__file__).resolve().parents[2] / "shared" / "corpora" / "classic"
needs_corpora = pytest.mark.skipif(not CLASSIC.is_dir(), reason="needs the public corpora")

PIECES = ["好", "差", "不", "手机", "售后", "good", "not", "Bad", " ", " ", "，", "!", "👍", "\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
EXAMPLES = st.lists(st.tuples(TEXTS, st.sampled_from(SENTIMENTS)), min_size=1, max_size=20)
quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def taught(recipe, examples):
    return Model(recipe).learned(*zip(*examples, strict=True))


def original_corpus(part):
    return [
        (line, label)
        for label in ("negative", "positive")
        for line in (CLASSIC / "original" / f"{label[:3]}_{part}.txt").read_text("utf-8").removesuffix("\n").split("\n")
    ]


@needs_corpora
def test_original_corpus_gives_the_oracle():
    model = taught(Textbook(SENTIMENTS), original_corpus("train"))
    report = model.evaluate(*zip(*original_corpus("test"), strict=True))
    counts = model.layers
    assert report.confusion == [[4838, 0, 735], [0, 0, 0], [908, 0, 4057]]
    assert counts.words.size == 40_886
    assert counts.examples[0] / counts.examples.sum() == 0.5288782233791589
    assert model.classify([""])[0].probabilities["negative"] == pytest.approx(0.5288782233791589, abs=1e-15)


@quick
@given(EXAMPLES, EXAMPLES, st.lists(TEXTS, min_size=1, max_size=5))
def test_agrees_with_scikit_learn(shared, chat, texts):
    shared = [*shared, ("好", "positive")]
    model = taught(Textbook(SENTIMENTS), shared).learned(*zip(*chat, strict=True), into_chat=True)
    known, labels = zip(*shared, *chat, strict=True)
    vectorizer = CountVectorizer(analyzer=list)
    peer = MultinomialNB().fit(vectorizer.fit_transform(cut(known)), labels)
    for verdict, row in zip(model.classify(texts), peer.predict_proba(vectorizer.transform(cut(texts))), strict=True):
        expected = dict.fromkeys(SENTIMENTS, 0) | dict(zip(peer.classes_, row, strict=True))
        assert verdict.probabilities == pytest.approx(expected)


def test_a_tie_is_negative_however_the_sum_rounds():
    model = taught(
        Textbook(SENTIMENTS), [("好，差，差，不，不，不，不", "negative"), ("好，好，好，好，差，不，不", "positive")]
    )
    [verdict] = model.classify(["好，差，不"])
    assert (verdict.label, verdict.confidence, verdict.unsure) == ("negative", 0.5, True)


def test_a_blank_line_counts_in_the_prior_alone():
    model = taught(Textbook(SENTIMENTS), [("好", "positive"), ("差", "negative"), ("\u3000\u3000", "negative")])
    assert model.layers.words.size == 2
    assert model.classify(["unknown"])[0].probabilities["negative"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "unsure"), [("good", False), ("👍", False), ("strange", True), ("strange!!!", True), ("", True)]
)
def test_is_unsure_without_a_known_word(text, unsure):
    model = taught(Textbook(SENTIMENTS), [("good👍!", "positive")] * 9 + [("bad,bad", "negative")] * 2)
    assert model.classify([text])[0].unsure == unsure


def test_is_unsure_until_two_classes_are_taught():
    [empty] = Model(Textbook(SENTIMENTS)).classify(["good"])
    [one_sided] = taught(Textbook(SENTIMENTS), [("good", "positive")]).classify(["good"])
    assert (empty.unsure, empty.confidence) == (True, pytest.approx(1 / 3))
    assert (one_sided.unsure, one_sided.label) == (True, "positive")


def test_explains_words_in_place_and_tells_the_chat_from_the_base():
    model = taught(Textbook(SENTIMENTS), [("good", "positive"), ("售后", "negative")])
    model = model.learned(["lit"], ["positive"], into_chat=True)
    text = " 售后, lit strange"
    service, lit, strange = evidence = model.explain(text).evidence
    assert [text[word.start : word.end] for word in evidence] == ["售后", "lit", "strange"]
    assert service.base[0] > 0 > service.base[2] and not any(service.chat)
    assert lit.chat[2] > 0 > lit.chat[0] and not any(lit.base)
    assert not any([*strange.base, *strange.chat])


def test_evidence_adds_up_to_the_log_odds():
    model = taught(Textbook(SENTIMENTS), [("good good phone", "positive"), ("bad", "negative")])
    model = model.learned(["phone", "fine"], ["negative", "positive"], into_chat=True)
    text = "good~phone~good"
    total = np.sum([[word.base, word.chat] for word in model.explain(text).evidence], axis=(0, 1))
    probabilities = model.classify([text])[0].probabilities
    assert total[2] - total[0] == pytest.approx(np.log(probabilities["positive"] / probabilities["negative"]))


def test_no_term_holds_a_nul():
    assert Textbook(SENTIMENTS).words(["a\0b"]) == [["a", "\ufffd", "b"]]


def test_cutting_is_quiet_and_apart_from_the_hosts_jieba(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    program = """
import sys
from moodbayes.classifier.classic.tokens import cut
from moodbayes.classifier.classic import bestwords, textbook
assert not {"jieba", "nltk"} & set(sys.modules)
assert cut(["手机售后"]) == [("手机", "售后")]
import jieba, logging
assert not jieba.dt.initialized and logging.getLogger("jieba").level == logging.DEBUG
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())
