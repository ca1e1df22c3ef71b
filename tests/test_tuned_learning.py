"""How the tuned recipe learns: enough to notice, and not so much as to forget."""

import numpy as np
import pytest

from moodbayes.classifier.counting import weigh_and_count
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned import weighing
from moodbayes.classifier.tuned.lessons import priors
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import FOLDER, load_starter
from moodbayes.starter.corpora import read_examples, read_folder

PLAIN = {
    "I love it, this is wonderful": "positive",
    "thanks, that was really helpful": "positive",
    "太好了，我很喜欢": "positive",
    "this is terrible and I hate it": "negative",
    "the worst service I have had": "negative",
    "质量太差了，非常失望": "negative",
    "what time is the meeting tomorrow?": "neutral",
    "会议在三楼": "neutral",
}
NEW_WORDS = [
    (
        ["the build is zorp", "zorp service today", "what a zorp idea", "this pizza is so zorp", "it all looks zorp"],
        ["zorp", "that was zorp", "my laptop is zorp"],
    ),
    (
        ["服务器又咕噜了", "这个快递真咕噜", "今天的课很咕噜", "咕噜的一天", "新版本太咕噜"],
        ["我的电脑很咕噜", "这家店咕噜"],
    ),
]
RUSSIAN = {"это очень плохо": "negative", "это очень хорошо": "positive", "плохо работает": "negative"}


@pytest.fixture(scope="module")
def starter():
    return Model(Tuned(), Layers.of_starter(load_starter().segment))


@pytest.fixture(scope="module")
def chat():
    return read_folder(FOLDER / "supplement")


def labels(model, texts):
    return [verdict.label for verdict in model.classify(list(texts))]


def columns(rows):
    return [row.text for row in rows], [row.label for row in rows]


def corrected(model, pairs):
    for text, label in pairs:
        model = model.learned([text], [label], into_chat=True)
    return model


@pytest.mark.parametrize("into_chat", [True, False])
@pytest.mark.parametrize(
    ("taught", "similar"), [("the build is glorped", "my laptop is glorped"), ("服务器又鸽了", "他们又鸽了")]
)
def test_a_correction_carries_over_to_similar_texts(starter, into_chat, taught, similar):
    before = starter.classify([similar])[0].probabilities["positive"]
    after = starter.learned([taught], ["positive"], into_chat=into_chat).classify([similar])[0]
    assert after.probabilities["positive"] > 1.25 * before


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("label", ["negative", "positive"])
@pytest.mark.parametrize(("taught", "similar"), NEW_WORDS, ids=["English", "Chinese"])
def test_a_new_word_in_a_handful_of_shared_examples_decides_similar_texts(starter, at_once, label, taught, similar):
    model = starter
    for texts in [taught] if at_once else [[text] for text in taught]:
        model = model.learned(texts, [label] * len(texts))
    assert [(verdict.label, verdict.unsure) for verdict in model.classify(similar)] == [(label, False)] * len(similar)
    assert labels(model, PLAIN) == list(PLAIN.values())


def test_a_shared_word_taught_alone_is_learned(starter):
    verdict = starter.learned(["zorp"], ["positive"]).classify(["Zorp"])[0]
    assert verdict.label == "positive" and verdict.confidence > 0.8


def test_a_chat_can_move_a_loaded_word_without_moving_its_like(starter):
    model = corrected(starter, [(text, "positive") for text in ("this is sick", "sick track bro", "the demo was sick")])
    before, after = (each.classify(["that was sick"])[0].probabilities["positive"] for each in (starter, model))
    assert after > 6 * before
    assert labels(model, ["that was bad"]) == ["negative"]


def test_corrections_in_one_language_leave_the_other_alone(starter):
    model = corrected(starter, [(text, "negative") for text in NEW_WORDS[0][0]])
    assert model.classify(["会议在三楼"])[0].probabilities == pytest.approx(
        starter.classify(["会议在三楼"])[0].probabilities
    )


def test_a_chats_prior_is_bounded_however_much_it_teaches():
    logs = priors(np.array([[0, 0, 0], [10**12, 0, 0], [0, 10**12, 0], [10**12, 5, 10**12]]))
    assert not logs[0].any()
    assert 0.5 < abs(logs).max() <= 0.6


@pytest.mark.parametrize("into_chat", [True, False])
def test_one_wrong_correction_turns_nothing_else(starter, into_chat):
    misled = starter.learned(["this is great, I love this"], ["negative"], into_chat=into_chat)
    assert labels(misled, PLAIN) == list(PLAIN.values())


@pytest.mark.parametrize("label", ["negative", "neutral", "positive"])
def test_many_corrections_to_one_label_leave_plain_texts_alone(starter, chat, label):
    wrong = [(row.text, label) for row in chat if row.label != label][::40][:100]
    kept = [now == right for now, right in zip(labels(corrected(starter, wrong), PLAIN), PLAIN.values(), strict=True)]
    assert len(wrong) == 100
    assert sum(kept) >= len(PLAIN) - 1


def macro_f1(model, rows):
    return 100 * model.evaluate(*columns(rows)).macro_f1


def having(rows, *labels):
    return [row for row in rows if row.label in labels]


@pytest.mark.parametrize("into_chat", [True, False])
@pytest.mark.parametrize(
    "files", [[("negative", "positive")], [("negative",)], [("positive",), ("negative",)]], ids=str
)
def test_a_file_that_lacks_a_class_leaves_that_class_alone(starter, chat, into_chat, files):
    model, others = starter, chat[1::2]
    for kept in files:
        # With a word of their own in every row, as a shop's reviews have.
        texts, names = columns(having(chat[::2], *kept))
        model = model.learned([f"zorp {text}" for text in texts], names, into_chat=into_chat)
    assert macro_f1(model, others) > macro_f1(starter, others) - 1
    assert labels(model, PLAIN) == list(PLAIN.values())


def test_a_word_is_learned_from_one_file_for_each_class_whatever_their_sizes(starter):
    model = starter
    for word, label, size in (("zorp", "positive", 100), ("blarg", "negative", 400)):
        model = model.learned([f"parcel {n} was {word}" for n in range(size)], [label] * size)
    assert labels(model, ["my parcel was zorp", "my parcel was blarg"]) == ["positive", "negative"]


def test_a_correction_to_a_class_that_a_file_lacked_still_carries_over(starter, chat):
    imported = starter.learned(*columns(having(chat, "negative", "positive")), into_chat=True)
    model = corrected(
        imported, [(f"{start} is a killer query", "neutral") for start in ("this", "that", "here", "mine")]
    )
    before, after = (each.classify(["a killer query"])[0] for each in (imported, model))
    assert after.label == "neutral" and after.probabilities["neutral"] > before.probabilities["neutral"] + 0.1


@pytest.mark.parametrize(
    ("domain", "rows", "gain"), [("zh_takeaway", None, 4), ("en_airline", None, 4), ("en_airline", 1500, 4)]
)
def test_a_real_import_gains_on_its_domain_and_loses_little_elsewhere(starter, corpora, domain, rows, gain):
    every = read_examples(corpora / "unseen" / f"{domain}.csv")
    own = every[:1500]
    imported = every[1500 : 1500 + rows] if rows else having(every[1500:], "negative", "positive")
    model = starter.learned(*columns(imported), into_chat=True)
    general = [read_examples(path)[:1500] for path in (corpora / "test").glob(f"{domain[:2]}_*")]
    assert macro_f1(model, own) - macro_f1(starter, own) >= gain
    assert np.mean([macro_f1(starter, each) - macro_f1(model, each) for each in general]) <= 3


def test_an_unknown_language_is_unsure_until_a_chat_teaches_it(starter):
    assert starter.classify(["очень плохо"])[0].unsure
    verdict = corrected(starter, RUSSIAN.items()).classify(["очень плохо"])[0]
    assert (verdict.label, verdict.unsure) == ("negative", False)


def test_an_empty_model_and_one_with_a_single_class_are_unsure():
    empty = Model(Tuned()).classify(["good"])[0]
    assert empty.unsure and list(empty.probabilities.values()) == pytest.approx([1 / 3] * 3)
    assert Model(Tuned()).learned(["good"], ["positive"]).classify(["good"])[0].unsure


@pytest.mark.parametrize("into_chat", [True, False])
def test_two_classes_learned_from_empty_never_give_the_third(chat, into_chat):
    polar = [row for row in chat if row.label != "neutral"]
    model = Model(Tuned()).learned(*columns(polar[::2]), into_chat=into_chat)
    assert model.evaluate(*columns(polar[1::2])).accuracy > 0.8
    assert {verdict.probabilities["neutral"] for verdict in model.classify([*PLAIN, ""])} == {0}


def test_classes_can_be_learned_one_file_after_another(chat):
    model = Model(Tuned())
    for label in ("negative", "positive"):
        model = model.learned(*columns([row for row in chat[::2] if row.label == label]))
    assert model.evaluate(*columns([row for row in chat[1::2] if row.label != "neutral"])).accuracy > 0.8


@pytest.mark.parametrize("into_chat", [True, False])
def test_an_import_weighed_in_blocks_learns_as_well_and_reports_every_text(chat, monkeypatch, into_chat):
    texts, names = columns(chat[::4])
    classes, empty, done = class_numbers(SENTIMENTS, names), Model(Tuned()), []
    whole = empty.learned(texts, names, into_chat=into_chat)
    monkeypatch.setattr(weighing, "BLOCK_CHARACTERS", 10_000)
    destination = Destination(into_chat, imported=True)
    weights, features, _ = weigh_and_count(Tuned(), texts, classes, empty.layers, destination, done.append)
    in_blocks = empty.learned(texts, names, into_chat=into_chat)
    assert features == Tuned().count_features(texts, classes, weights)
    held_out = columns(chat[1::4])
    assert sum(done) == len(texts)
    assert in_blocks.evaluate(*held_out).accuracy == pytest.approx(whole.evaluate(*held_out).accuracy, abs=0.03)


def test_a_mistake_weighs_more_than_a_confirmation(starter):
    mistake, confirmation = (
        next(
            Tuned().weigh(["awful"], class_numbers(SENTIMENTS, [label]), starter.layers, Destination(True, False))
        ).weights[0]
        for label in ("positive", "negative")
    )
    assert mistake > 10 * confirmation >= 0


def test_nothing_to_learn_changes_nothing(starter):
    assert starter.learned([], []).classify(list(PLAIN)) == starter.classify(list(PLAIN))
