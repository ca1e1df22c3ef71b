import io
import math
import random
from datetime import date, timedelta

import matplotlib
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from moodbayes.charts.comparison import comparison_chart
from moodbayes.charts.lettering import fit, legible, text_width
from moodbayes.charts.mood import mood_chart, negative_share
from moodbayes.charts.ranking import ranking_chart
from moodbayes.charts.stats import pooled_accuracy, stats_chart
from moodbayes.classifier.sentiment import SENTIMENTS

# matplotlib warns of a missing glyph and of a layout that does not fit.
pytestmark = pytest.mark.filterwarnings("error")

ENGLISH, CHINESE = ("Negative", "Neutral", "Positive"), ("负面", "中性", "正面")
MATRIX = [[412, 61, 23], [48, 230, 57], [19, 74, 1508]]
MONDAY = date(2026, 3, 2)
AWKWARD = [
    "$5 or $\\bad{",
    "_hidden",
    "👍🏽",
    "👨‍👩‍👧 🇹🇼 ❤️",
    "長" * 500,
    "W" * 9999,
    "a\nb\0\u202e\ud800",
    "ไทย",
    "한글 Привет مرحبا",
    "",
]
TERMS = ["垃圾", "很", "售后", "直接 复制", "關門", "骨头", "𨋢壞咗", "not good", "thanks", "😡"]


def days(count):
    chance = random.Random(1)
    totals = [chance.randrange(1, 30) for _ in range(count)]
    return [
        (MONDAY + timedelta(day), round(total * chance.uniform(0.55, 1)), total) for day, total in enumerate(totals)
    ]


def buckets(count, seed):
    chance = random.Random(seed)
    return [(0, 0, 0) if at % 9 == 4 else tuple(chance.randrange(top) for top in (40, 90, 70)) for at in range(count)]


def stats(titles, timeline, names=ENGLISH, words=("Actual", "Predicted", "Accuracy over time"), matrix=MATRIX):
    wording = dict(zip(["actual", "predicted", "timeline_title"], words, strict=True))
    note = "No feedback yet. Reply to a verdict with /feedback to start the line."
    return stats_chart([(title, matrix) for title in titles], timeline, class_names=names, empty_note=note, **wording)


def ranking(terms, names=ENGLISH, title="Most telling terms", axis="Chi-square"):
    scored = [(term, 1403.4 / (1 + rank) ** 1.3, SENTIMENTS[rank % 3]) for rank, term in enumerate(terms)]
    return ranking_chart(scored, title=title, axis=axis, class_names=names)


def mood(ticks, topics=(), names=ENGLISH, words=None, current=None, previous=None):
    words = words or ("Mood", "The last 30 days", "The 30 days before", "Negative share", "By topic")
    wording = dict(zip(["title", "now_name", "before_name", "share_title", "topics_title"], words, strict=True))
    current = buckets(len(ticks), 1) if current is None else current
    previous = buckets(len(ticks), 2) if previous is None else previous
    topics = list(zip(topics, buckets(len(topics), 3), strict=True))
    return mood_chart(ticks, current, previous, topics, class_names=names, **wording)


def comparison(curves, levels):
    sizes = (100, 300, 1000, 3000, 10_000, 30_000)
    series = {
        name: [(size, 0.87 - 0.008 * rank - 0.012 * math.log10(size / 2000) ** 2) for size in sizes]
        for rank, name in enumerate(curves)
    }
    return comparison_chart(series | {name: [(None, 0.91 - 0.031 * rank)] for rank, name in enumerate(levels)})


WEEK = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
CHARTS = {
    "stats": lambda: stats(["Held-out messages", "Feedback in this chat"], days(21)),
    "stats_chinese": lambda: stats(["留出的测试消息"], days(1000), CHINESE, ("实际", "預測", "准确率变化")),
    "stats_empty": lambda: stats(["Feedback"], [(MONDAY, 0, 0)], matrix=[[0] * 3] * 3),
    "stats_awkward": lambda: stats([AWKWARD[4]], days(1), AWKWARD[3:6], AWKWARD[3:6], [[12_345_678, 0, 1]] * 3),
    "ranking": lambda: ranking(TERMS * 5, CHINESE, "最有区分度的词", "卡方值"),
    "ranking_awkward": lambda: ranking(AWKWARD, title=AWKWARD[5], axis=AWKWARD[0]),
    "ranking_empty": lambda: ranking([]),
    "mood_week": lambda: mood(WEEK, ["General", "🐛 Bugs", "Feature requests"]),
    "mood_day": lambda: mood(
        [f"{hour:02}:00" for hour in range(24)], (), CHINESE, ("今日群聊情绪", "今天", "昨天", "负面占比", "各话题")
    ),
    "mood_awkward": lambda: mood(
        [f"12月{day}日" for day in range(1, 31)], AWKWARD[:8], AWKWARD[3:6], [AWKWARD[at] for at in (4, 1, 5, 0, 5)]
    ),
    "mood_empty": lambda: mood(WEEK, current=[(0, 0, 0)] * 7, previous=[]),
    "comparison": lambda: comparison(
        [f"{kind}, {score}" for kind in ("words", "collocations", "both") for score in ("chi-square", "PMI")],
        ["tuned", "linear SVM", "logistic regression", "textbook"],
    ),
    "comparison_awkward": lambda: comparison(AWKWARD[:2], AWKWARD[4:6]),
    "comparison_levels": lambda: comparison([], ["tuned"]),
    "comparison_one_point": lambda: comparison_chart({"words": [(1500, 0.78), (None, 0.8)]}),
}


@pytest.fixture
def drawn(monkeypatch):
    """Each piece of text in the saved picture, with its box in pixels."""
    texts = []
    draw, save = Text.draw, Figure.savefig

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes[text] = text.get_text(), text.get_window_extent(renderer)

    def savefig(figure, *arguments, **options):
        save(figure, *arguments, **options)
        texts.extend(boxes.values())

    boxes = {}
    monkeypatch.setattr(Text, "draw", record)
    monkeypatch.setattr(Figure, "savefig", savefig)
    return texts


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_fits_a_phone_with_every_word_whole_and_clear(name, drawn, caplog):
    picture = Image.open(io.BytesIO(CHARTS[name]()))
    assert (picture.format, picture.width) == ("PNG", 1080)
    assert 1080 <= picture.height <= 2560
    assert drawn
    for at, (text, box) in enumerate(drawn):
        assert 0 <= box.x0 <= box.x1 <= picture.width, text
        assert 0 <= box.y0 <= box.y1 <= picture.height, text
        assert [other for other, its_box in drawn[:at] if box.padded(-3).overlaps(its_box)] == [], text
    assert caplog.messages == []


def test_users_text_stays_text(drawn):
    comparison(AWKWARD[:2], [])
    assert set(AWKWARD[:2]) <= {text for text, _ in drawn}


def test_rows_are_the_actual_classes(drawn):
    stats(["Feedback"], [])
    boxes = dict(drawn)
    assert boxes["412"].x1 < boxes["23"].x0
    assert boxes["412"].y0 > boxes["19"].y1


def test_the_hosts_settings_are_neither_used_nor_changed():
    plain = ranking(TERMS[:2])
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40, "savefig.dpi": 10}):
        before = dict(matplotlib.rcParams.copy().find_all("^(?!backend)"))
        assert ranking(TERMS[:2]) == plain
        assert dict(matplotlib.rcParams.find_all("^(?!backend)")) == before


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("简体 繁體 𨋢", "简体 繁體 𨋢"),
        ("ok👍", "ok[thumbs up]"),
        ("❤️", "[red heart]"),
        ("ก", "[U+0E01]"),
        ("a\n b\u202e\0", "a b"),
    ],
)
def test_legible(text, shown):
    assert legible(text) == shown


def test_long_text_is_wrapped_then_cut():
    assert fit("one two three four", 90, 13, lines=2) == "one two\nthree four"
    lines = fit("长" * 99, 90, 13, lines=2).split("\n")
    assert len(lines) == 2
    assert lines[1].endswith("…")
    assert all(60 < text_width(line, 13) <= 90 for line in lines)


def test_pooling_days_weighs_them_by_their_verdicts():
    timeline = [(MONDAY + timedelta(300), 1, 2), (MONDAY, 1, 1), (MONDAY + timedelta(1), 0, 9)]
    _, accuracy, totals = pooled_accuracy(timeline)
    assert (list(accuracy), list(totals)) == ([0.1, 0.5], [10, 2])
    assert len(pooled_accuracy(days(30))[0]) == len(pooled_accuracy(days(1000))[0]) == 30


def test_an_empty_bucket_has_no_share():
    assert math.isnan(negative_share((0, 0, 0)))
    assert negative_share((1, 2, 1)) == 0.25
