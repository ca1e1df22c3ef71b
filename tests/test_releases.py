"""A release with a new starter or new features keeps everything that users taught."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from moodbayes import Analyzer, StorageError
from moodbayes.services import evaluation, history, mood, review, verdicts
from moodbayes.services.people import LOCAL_OPERATOR, Actor
from moodbayes.services.windows import last_hours
from moodbayes.settings import load_settings
from moodbayes.storage.database import Database
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store.rebuilding import check
from moodbayes.store.store import Store


def run_sql(db, statement):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    "from_an_older_release",
    [
        "state SET starter_id = 'older'",
        "model_definitions SET recipe_version = 0",
        "model_definitions SET tokenizer = 'rjieba 0.1'",
    ],
)
def test_stale_counts_are_recounted_on_opening(db, from_an_older_release):
    with Analyzer(db) as analyzer:
        analyzer.train([("zorp is wonderful", "positive")])
        analyzer.learn("blarg again", "neutral", chat=5)
        analyzer.learn("blarg again", "negative", chat=5)
    run_sql(db, f"UPDATE {from_an_older_release}")
    run_sql(db, "UPDATE segments SET data = x''")
    run_sql(db, "UPDATE word_counts SET word = 'cut otherwise' WHERE word = 'blarg'")

    with Analyzer(db) as analyzer:
        assert analyzer.classify("I love this").label == "positive"
        assert analyzer.classify("zorp is wonderful").taught
        assert analyzer.classify("blarg again", chat=5).label == "negative"
        analyzer.undo(chat=5)
        assert analyzer.classify("blarg again", chat=5).label == "neutral"
    with closing(Database(str(db))) as database:
        assert check(database) == []


def test_a_process_left_running_through_an_upgrade_stops_writing(db):
    with Analyzer(db) as old_process:
        old_process.classify("hello")
        run_sql(db, "UPDATE model_definitions SET recipe_version = recipe_version + 1")
        run_sql(db, "UPDATE state SET revision = revision + 1")
        with pytest.raises(StorageError, match="restart"):
            old_process.learn("hello", "positive")


@pytest.mark.parametrize("fixture", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda path: path.stem)
def test_a_database_of_each_released_format_opens_whole(fixture, tmp_path):
    """The fixtures are never rewritten. A new format adds one with the same contents."""
    assert_opens_whole(shutil.copy(fixture, tmp_path))


def assert_opens_whole(url):
    group, admin = -1001234567890, Actor(11, "admin", is_admin=True, is_operator=False)
    settings = load_settings(db=url)
    settings.privacy.retention_hours = 10**6

    with Store(settings) as store:

        def taught(scope, text):
            [verdict] = verdicts.classify(store, ModelKey(scope), [text])
            return verdict.taught and verdict.label

        assert check(store.database) == []
        assert [taught(11, "這次更新太讚了 🎉"), taught(group, "the deploy is cooked")] == ["positive", "negative"]
        assert [
            (e.lesson.source, e.lesson.example_count) for e in history.page(store, SHARED, LOCAL_OPERATOR).entries
        ] == [("first.csv", 3)]
        assert history.undo_last(store, [group], admin).lesson.teacher_name == "admin"
        assert taught(group, "the deploy is cooked") == "positive"
        chat = store.lookups.chat(group)
        assert (chat.mode, chat.language, chat.timezone, chat.alerts, chat.digest) == (
            "watch",
            "zh",
            "Asia/Shanghai",
            True,
            "weekly",
        )
        assert [store.lookups.has_opted_out(person) for person in (12, 13)] == [False, True]
        assert review.next_item(store, group, admin).text == "still waiting for a reply"
        assert verdicts.recall(store, 11, asker_id=11).text == "又崩溃了，真烦"
        [(topic, tallied)] = mood.report(store, group, last_hours(24, 1798761600, "UTC"), 1798761600).topics
        assert (topic, tallied.after) == ("Support", (3, 0, 0, 0))
        assert evaluation.stats(store, ModelKey(group), admin).kept.taught.total == 1
        assert check(store.database) == []
