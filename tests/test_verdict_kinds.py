"""Kinds of text that sentiment tools often get wrong, judged by the starter."""

from pathlib import Path

import pytest

from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import FOLDER, load_starter
from moodbayes.starter.corpora import SUPPLEMENT, Example, read_examples, read_folder, without
from moodbayes.starter.variations import variations

KINDS = [
    (
        "negation",
        "negative",
        "酒店不太卫生|新系统不够流畅|这电影不好看|i don't like this|it wasnt helpful|never worked for me",
    ),
    (
        "negated complaint",
        "positive",
        "一点问题都没有|没有让人失望|不难用|honestly can't complain about it|not too bad",
    ),
    ("negation ends at a stop", "positive", "No. I adore that song.|不贵，很好吃"),
    ("contrast", "negative", "The room was clean, but the staff were rude|包装不错，可是味道很难吃"),
    ("contrast", "positive", "I was worried, but it turned out great|虽然等了很久，但是很好吃"),
    ("traditional", "negative", "品質很差，非常失望"),
    ("traditional", "positive", "絕對推薦，很棒"),
    ("slang", "negative", "这也太坑了吧|这人真下头|看完我裂开了"),
    ("slang", "positive", "这家甜品绝绝子|新手机真香|这波操作666|you guys killed it"),
    ("mixed script", "negative", "这个 update 真的 awful"),
    ("mixed script", "positive", "这个 feature 很 nice"),
    ("capitals and width", "negative", "SO BAD|ＢＡＤ ＦＯＯＤ"),
    ("rare word", "positive", "a marvellous evening|such a scrumptious tart"),
    ("stretched", "negative", "baaaad|ughhhh"),
    ("stretched", "positive", "loooove that hat|niiiice"),
    ("complaint without a feeling word", "negative", "the portal is down again|it keeps freezing"),
    ("polite complaint", "negative", "Please tell me why I was charged twice. Ridiculous."),
    ("question", "neutral", "会议改到几点了|怎么重置密码|where is the nearest station|how do I export my data"),
    ("statement", "neutral", "我在路上|文档发你邮箱了|the meeting is at 3|the box contains six cables"),
    ("colon that is no emoticon", "neutral", "会议时间：3点|答案：D|plan: D|Room: 3, floor 2|地点：（三楼）"),
    ("acknowledgement", "neutral", "好的，明天见面说|嗯，明白你的意思|ok, on my way|noted, Tuesday then"),
    ("emoji", "negative", "🤬🤬🤬🤬|this one 👎🏿|😭😭|开会 😡|monday :-("),
    ("emoji", "positive", "you two 🫶|💖💖|👏🏻|下班了 😊|on the train :D|my cat <3"),
    ("wish", "negative", "I wish the sofa were comfortable|the show could have been wonderful|还以为这部剧会很精彩"),
    ("negated comparative", "positive", "my parents couldn't be more delighted|从没见过这么漂亮的湖"),
    ("negated comparative", "negative", "the queue couldn't be more annoying|没有比这更糟糕的旅行"),
    ("double negation", "positive", "nobody doesn't love these pancakes|没有人不爱这首歌"),
    ("rhetorical question", "positive", "Isn't that garden beautiful?|这件裙子难道不漂亮吗"),
    ("rhetorical question", "negative", "You call that a comfortable bed?|这也叫干净？"),
    ("hashtag", "negative", "#TerribleHotel|#awfulweather|#notagoodhotel"),
    ("hashtag", "positive", "#LovelyMorning|#greatteam"),
    ("hidden letters", "negative", "dis\xadgust\xading soup|ᴛᴇʀʀɪʙʟᴇ ꜰᴏᴏᴅ|很失\u200b望的一餐"),
    ("hidden letters", "positive", "a won\u2060derful concert|🅶🆁🅴🅰🆃 show"),
    (
        "technical term",
        "neutral",
        "the error handler is in the main module|垃圾回收在空闲时运行|it throws an exception if the list is empty",
    ),
    ("apology", "neutral", "sorry, wrong attachment|不好意思，刚才点错了|sorry I missed your call"),
    ("trouble that is over", "positive", "the stuttering is gone, thanks|噪音问题解决了|no issues with the kettle"),
    ("trouble as plain fact", "negative", "my voucher still hasn't arrived|they billed my card two times|面里有只虫子"),
    (
        "polite complaint",
        "negative",
        "hello, my pass was cancelled and no one told me, thanks|您好，押金一直没退，麻烦了",
    ),
    ("question with the same words", "neutral", "how do I claim a voucher?|押金怎么交"),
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


def test_no_text_of_these_tests_or_of_the_chinese_test_set_is_trained_on():
    supplement = [row._replace(source=SUPPLEMENT) for row in read_folder(FOLDER / SUPPLEMENT)]
    tested = [Example(text, label, kind) for kind, label, texts in KINDS for text in texts.split("|")]
    tested += read_examples(Path(__file__).parents[1] / "benchmarks/data/zh_support.csv")
    assert set(tested) - set(without(tested, supplement + variations(supplement))) == set()
