"""Kinds of text that sentiment tools often get wrong, judged by the starter."""

import pytest

from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import load_starter
from moodbayes.starter.corpora import read_examples

KINDS = [
    (
        "negation",
        "negative",
        "酒店不太卫生|新系统不够流畅|这电影不好看|i don't like this|it wasnt helpful|never worked for me",
    ),
    ("negated complaint", "positive", "一点问题都没有|没有让人失望|不难用|no issues at all|can't complain|not too bad"),
    ("negation ends at a stop", "positive", "No. I love it.|不贵，很好吃"),
    ("contrast", "negative", "The room was clean, but the staff were rude|包装不错，可是味道很难吃"),
    ("contrast", "positive", "I was worried, but it turned out great|虽然等了很久，但是很好吃"),
    ("traditional", "negative", "品質很差，非常失望"),
    ("traditional", "positive", "絕對推薦，很棒"),
    ("slang", "negative", "太坑了|真下头|裂开了"),
    ("slang", "positive", "绝绝子|真香|666|you guys killed it"),
    ("mixed script", "negative", "这个 update 真的 awful"),
    ("mixed script", "positive", "这个 feature 很 nice"),
    ("capitals and width", "negative", "SO BAD|ＢＡＤ"),
    ("stretched", "negative", "baaaad|ughhhh"),
    ("stretched", "positive", "loooove it|niiiice"),
    ("complaint without a feeling word", "negative", "the site is down again|it keeps freezing"),
    ("polite complaint", "negative", "Please tell me why I was charged twice. Ridiculous."),
    ("question", "neutral", "会议改到几点了|怎么重置密码|where is the nearest station|how do I export my data"),
    ("statement", "neutral", "我在路上|文档发你邮箱了|the meeting is at 3|the box contains six cables"),
    ("colon that is no emoticon", "neutral", "会议时间：3点|答案：D|plan: D|Room: 3, floor 2|地点：（三楼）"),
    ("acknowledgement", "neutral", "好的|明白|ok|noted"),
    ("emoji", "negative", "🤬|👎🏿|😭😭|开会 😡|:-("),
    ("emoji", "positive", "🫶|💖💖|👏🏻|到家了 😊|:D|<3"),
]
UNREADABLE = [
    *("", " ", "...", "asdf qwer zxcv", "kjhsdf", "No me gusta nada este servicio", "Das Essen war leider kalt"),
    *("今日はとても楽しかった", "это очень плохо", "این گوشی خیلی خوب است", "정말 좋아요"),
]


@pytest.fixture(scope="module")
def model():
    return Model(Tuned(), Layers.of_starter(load_starter().segment))


@pytest.mark.parametrize(("kind", "label", "texts"), KINDS, ids=[f"{kind}, {label}" for kind, label, _ in KINDS])
def test_each_kind_gets_a_sure_and_right_verdict(model, kind, label, texts):
    texts = texts.split("|")
    verdicts = {text: (v.label, v.unsure) for text, v in zip(texts, model.classify(texts), strict=True)}
    assert verdicts == dict.fromkeys(texts, (label, False))


@pytest.mark.parametrize("text", UNREADABLE)
def test_what_cannot_be_read_is_unsure(model, text):
    assert model.classify([text])[0].unsure


def test_the_listed_cases_are_right(model, corpora):
    cases = read_examples(corpora.parent / "cases" / "verdicts.csv")
    verdicts = model.classify([case.text for case in cases])
    assert [case.text for case, verdict in zip(cases, verdicts, strict=True) if verdict.label != case.label] == []
