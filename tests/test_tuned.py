"""The tuned recipe's features, terms and explanations, on any text at all."""

import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.table import Table
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import load_starter

PIECES = [
    "not",
    "but",
    "good",
    "n't",
    "不",
    "都没有",
    "开心",
    "但是",
    "😡",
    "🏽",
    ":)",
    "@a",
    "http://",
    "ooo",
    "İ",
    "ﬁ",
]
ODDITIES = [" ", "\n", "\0", "\x01", "\ud800", "\u0301", "\ufe0f", "'", ".", "ね", "م"]
texts = st.lists(st.sampled_from(PIECES + ODDITIES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.fixture(scope="module")
def model():
    return Model(Tuned(), Layers.of_starter(load_starter().segment))


def ids_by_text(batch):
    features = Tuned().features(batch)
    return [features.ids[features.columns[features.rows == row]].tolist() for row in range(len(batch))]


@given(st.lists(texts, max_size=6))
def test_a_text_is_read_the_same_alone_and_in_a_batch(model, batch):
    assert ids_by_text(batch) == [ids_by_text([text])[0] for text in batch]
    assert Tuned().words(batch) == [Tuned().words([text])[0] for text in batch]
    for verdict, text in zip(model.classify(batch), batch, strict=True):
        assert verdict.probabilities == pytest.approx(model.classify([text])[0].probabilities)
        assert sum(verdict.probabilities.values()) == pytest.approx(1)


@given(st.lists(texts, max_size=6))
def test_a_text_is_explained_the_same_alone_and_in_a_batch(model, batch):
    taught = model.learned(["not good", "开心 ooo"], ["positive", "negative"], into_chat=True)
    for together, text in zip(taught.explain_many(batch), batch, strict=True):
        rows = [
            [[*item[:2], *item.base, *item.chat] for item in each.evidence] for each in (together, taught.explain(text))
        ]
        assert np.allclose(*rows)


def test_a_batch_that_is_scored_in_parts_keeps_its_order(model):
    verdicts = model.classify(["wonderful", "terrible", "terrible"] * 500)
    assert [verdict.label for verdict in verdicts] == ["positive", "negative", "negative"] * 500


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("VERY Good", "ｖｅｒｙ　ｇｏｏｄ"),
        ("這個真開心", "这个真开心"),
        ("唔错", "不错"),
        ("I don’t", "I don't"),
        ("goooooood", "good"),
        ("👍🏽 ❤️", "👍 ❤"),
        ("@alice see https://a.example/x?y=1", "@bob_2 see http://b.example"),
    ],
)
def test_spellings_of_one_text_have_the_same_features(one, other):
    assert ids_by_text([one]) == ids_by_text([other])


def test_ids_change_only_with_the_version():
    """Stored counts are keyed by these. If this fails, raise `Tuned.version` and rebuild the starter."""
    ids = ids_by_text(["Not bad, but it's slooow :( 虽然贵，一点问题都没有 👍 хорошо ね 42?"])
    assert (Tuned.version, hashlib.sha256(str(ids).encode()).hexdigest()[:12]) == (9, "2866aa4d957a")


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("I am NOT happy, not happy", ["i", "am", "not happy"]),
        ("It doesn’t work :(", ["it", "doesn't work", ":("]),
        ("今天不開心👎🏽", ["今天", "不开心", "👎"]),
        ("@alice https://example.com/secret", []),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
    ],
)
def test_terms_are_readable(text, terms):
    assert Tuned().words([text]) == [terms]


@given(texts)
def test_terms_can_be_stored(text):
    for term in Tuned().words([text])[0]:
        assert term.encode().strip() and "\0" not in term


@given(texts)
def test_evidence_is_in_order_and_inside_the_text(model, text):
    evidence = model.explain(text).evidence
    bounds = [0, *(bound for item in evidence for bound in (item.start, item.end)), len(text)]
    assert bounds == sorted(bounds)
    assert all(item.start < item.end and np.isfinite(item.base).all() for item in evidence)


@pytest.mark.parametrize(
    ("text", "word"),
    [("Today I am NOT happy with it", "NOT happy"), ("我今天很不開心", "不開心"), ("the bus came 👎🏽", "👎🏽")],
)
def test_the_strongest_evidence_is_the_deciding_word(model, text, word):
    strongest = max(model.explain(text).evidence, key=lambda item: item.base[0] - item.base[2])
    assert text[strongest.start : strongest.end] == word


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Honestly I don't think it is good, sadly", "don't think it is good"),
        ("the stutter is gone at last", "stutter is gone"),
        ("it runs like a charm here", "like a charm"),
        ("这次没让我失望啊", "没让我失望"),
        ("这家没有想象中那么好吃", "没有想象中那么好吃"),
        ("一点毛病都没有", "毛病都没有"),
    ],
)
def test_an_idiom_or_a_negated_word_is_explained_whole(model, text, phrase):
    assert phrase in [text[item.start : item.end] for item in model.explain(text).evidence]


@given(
    st.lists(st.lists(st.sampled_from(["not", "good", "is gone", "都没有", "不", "好", ","])).map(" ".join), max_size=4)
)
def test_no_phrase_reaches_into_another_text(model, batch):
    spans = [[item[:2] for item in each.evidence] for each in model.explain_many(batch)]
    assert spans == [[item[:2] for item in model.explain(text).evidence] for text in batch]


def test_evidence_keeps_what_a_chat_taught_apart(model):
    taught = model.learned(["zorblax"], ["negative"], into_chat=True)
    great, zorblax = taught.explain("great zorblax").evidence
    assert (np.argmax(great.base), np.argmax(zorblax.chat)) == (2, 0)
    assert not any(great.chat)


@pytest.mark.parametrize("unit", ["a", "awful ", "很差", "😡", "not ", "a'", ":", "\u0301"])
def test_a_very_long_text_gets_a_verdict(model, unit):
    text = unit * (20_000 // len(unit))
    assert sum(model.classify([text])[0].probabilities.values()) == pytest.approx(1)
    assert all(item.end <= len(text) for item in model.explain(text).evidence)
    assert [model.explain(text).verdict] == model.classify([text])


def test_a_large_table_finds_what_a_search_would():
    random = np.random.default_rng(0)
    ids, strangers = random.integers(0, 1 << 48, (2, 60_000))
    table = Table.summing(ids, random.integers(1, 9, (len(ids), 3)))
    assert np.array_equal(table.lookup(table.ids), table.counts)
    assert not table.lookup(strangers).any()
