"""Themes, change and rises, through the Python API."""

import json
import random
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from moodbayes import Analyzer, MoodbayesError
from moodbayes.classifier.word_vectors import VECTORS_FILE
from moodbayes.insights.significance import surprise
from tests.samples import CHINESE, ENGLISH, START, steady, telegram_export, telegram_post, with_outage, written


@pytest.fixture(scope="module")
def analyzer(fresh_install):
    with Analyzer(fresh_install) as opened:
        yield opened


def report_on(analyzer, rows, **options):
    return analyzer.report([text for *_, text in rows], [when for when, *_ in rows], **options)


def named(themes, word):
    [theme] = [theme for theme in themes if word in theme.name]
    return theme


@pytest.mark.parametrize("subjects", [ENGLISH, CHINESE])
def test_each_subject_is_one_theme_under_its_own_name(analyzer, subjects):
    rows = steady(subjects)
    report = report_on(analyzer, rows)
    assert len(report.themes) == len(subjects)
    for name in subjects:
        assert named(report.themes, name).rows == [at for at, row in enumerate(rows) if row[1] == name]
    assert report.rising == [] and not report.findings.change.is_real


def test_the_summary_names_what_is_complained_about_and_what_is_praised(analyzer):
    *_, complaints, praise = report_on(analyzer, steady()).summary().splitlines()
    assert "delivery" in complaints and "refund" in complaints and "coffee" not in complaints
    assert "coffee" in praise and "staff" in praise and "refund" not in praise


@pytest.mark.parametrize(
    ("subjects", "good", "bad", "joint"),
    [(CHINESE, "味道", "速度", "，就是"), (ENGLISH, "coffee", "delivery", ", but ")],
)
def test_in_a_mixed_review_each_theme_has_the_mood_of_its_clause(analyzer, subjects, good, bad, joint):
    chance = random.Random(0)
    texts = [written(subjects[good], chance) + joint + written(subjects[bad], chance) for _ in range(100)]
    themes = analyzer.report(texts + [text for *_, text in steady(subjects, days=1)]).themes
    assert named(themes, good).shares["positive"] > 0.9 and named(themes, bad).shares["negative"] > 0.9
    assert min(named(themes, name).mood.total for name in (good, bad)) > 70


def test_variants_are_merged_and_handles_links_and_bare_sentiment_name_nothing(analyzer):
    forms = ["the invoice is wrong", "wrong invoices again", "two invoices, awful", "my invoice, terrible"]
    texts = [f"@acme_help {form} https://acme.example/x{at}" for at in range(15) for form in forms]
    report = analyzer.report(texts + ["great", "thanks!!", "awful", "👍", "lol"] * 30)
    assert [theme.name.rstrip("s") for theme in report.themes] == ["invoice"]
    assert report.themes[0].rows == list(range(60))


def test_a_small_new_subject_rises_and_shuffled_dates_show_nothing(analyzer):
    rows = with_outage(steady(daily=150))
    first = report_on(analyzer, rows).rising[0]
    assert "password" in first.name and first.is_ongoing
    assert len(first.rows) >= 15 and {rows[at][1] for at in first.rows} == {"outage"}
    for seed in range(5):
        dates = random.Random(seed).sample([row[0] for row in rows], len(rows))
        shuffled = analyzer.report([row[2] for row in rows], dates)
        assert shuffled.rising == [] and not shuffled.findings.change.is_real


def test_a_change_is_found_unasked_in_its_topic_and_a_date_can_be_asked_about(analyzer):
    chance, release = random.Random(0), START + timedelta(days=5)
    rows = steady(daily=120)
    topics = [chance.choice(["App", "Shop"]) for _ in rows]
    texts = [
        written(ENGLISH["refund"], chance) if topic == "App" and when >= release else text
        for (when, _, text), topic in zip(rows, topics, strict=True)
    ]
    topics[0] = topics[0].upper() + "."
    report = analyzer.report(texts, [row[0] for row in rows], topics)
    assert "It got worse from 7 Mar" in report.summary() and "In App," in report.summary()
    assert {topic.name: topic.change.is_real for topic in report.findings.topics} == {"App": True, "Shop": False}
    assert "could be chance" in report_on(analyzer, rows, since=date(2026, 3, 7)).summary()


def test_unanswered_complaints_and_one_persons_flood(analyzer, tmp_path):
    posts = [telegram_post(at, text, at % 9, when) for at, (when, _, text) in enumerate(steady(days=4), 1)]
    posts += [telegram_post(500 + at, "", 99, reply_to_message_id=at, photo="a.jpg") for at in range(1, 160)]
    flood = START + timedelta(days=3, hours=23, minutes=50)
    posts += [telegram_post(900 + at, f"buy crypto tokens {at}", 50, flood) for at in range(30)]
    posts += [telegram_post(1000, "This is terrible, I hate your awful app", 51, flood)]
    (path := tmp_path / "result.json").write_bytes(telegram_export(posts))
    found = analyzer.report(path).as_json()
    assert 190 in found["unanswered"] and min(found["unanswered"]) >= 159
    assert found["rising"] == []
    assert "person" not in analyzer.report(path).html()


def test_a_chats_lessons_count_and_blank_rows_keep_their_places(db):
    with Analyzer(db) as analyzer:
        analyzer.learn("zorblat quuxle", "negative", chat=5)
        report = analyzer.report(["", "zorblat quuxle", " "], chat=5)
    assert (report.messages, report.shares["negative"], report.as_json()["complaints"]) == (1, 1, [1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": [" "]}, "no text"),
        ({"source": ["a", None]}, "position 1 is a missing value"),
        ({"source": ["a"], "dates": []}, "as many"),
        ({"source": ["a"], "themes": 0}, "from 1 to 50"),
        ({"source": ["a"], "since": "2026-03-01"}, "no dates"),
        ({"source": ["a"], "since": "03/04/2026"}, "either way round"),
        ({"source": ["a"], "since": "soon"}, "can't read"),
        ({"source": ["a", "b"], "dates": ["2026-01-01", "2026-01-05"], "since": "2026-02-01"}, "between 2026-01-01"),
        ({"source": "no such file.csv"}, "no such file.csv"),
    ],
)
def test_bad_input_is_named(analyzer, arguments, message):
    with pytest.raises(MoodbayesError, match=message):
        analyzer.report(**arguments)


WORDS = st.sampled_from(
    ["refund", "late", "味道", "慢", "good", ",", "but", "@a", "<b>", "\ud800", "\0", "İ", "😡", "ﬃ"]
)


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.none() | st.datetimes(), st.lists(WORDS | st.text(max_size=4), max_size=6).map(" ".join)),
        max_size=40,
    ),
    st.none() | st.integers(1, 50),
)
def test_any_messages_give_a_report_in_which_a_row_has_one_theme_at_most(analyzer, rows, themes):
    report = report_on(analyzer, [*rows, (None, "x")], themes=themes)
    themed = [
        row for theme in json.loads(json.dumps(report.as_json(), allow_nan=False))["themes"] for row in theme["rows"]
    ]
    assert len(themed) == len(set(themed)) and set(themed) <= set(range(len(rows) + 1))
    assert b"<b><b>" not in report.html("zh").encode()


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 60), st.data())
def test_surprise_never_exceeds_fishers_exact_test(drawn, marked, rest, data):
    hits, total = data.draw(st.integers(0, min(drawn, marked))), drawn + marked + rest
    assert surprise(hits, drawn, marked, total) <= -hypergeom.logsf(hits - 1, total, marked, drawn) + 1e-6


def test_the_shipped_vectors_are_small():
    assert VECTORS_FILE.stat().st_size <= 10_000_000
