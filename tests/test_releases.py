"""A release with a new starter or new features keeps everything that users taught."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from moodbayes import Analyzer, StorageError
from moodbayes.services import evaluation, history, mood, review, verdicts
from moodbayes.services.core import Core
from moodbayes.services.people import LOCAL_OPERATOR, Actor
from moodbayes.services.rebuilding import check
from moodbayes.settings import load_settings
from moodbayes.storage.database import Database
from moodbayes.storage.schema import SHARED


def run_sql(db, statement):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize("from_an_older_release", ["starter_id = 'older'", "recipe_version = 0"])
def test_stale_counts_are_recounted_on_opening(db, from_an_older_release):
    with Analyzer(db) as analyzer:
        analyzer.train([("zorp is wonderful", "positive")])
        analyzer.learn("blarg again", "neutral", chat=5)
        analyzer.learn("blarg again", "negative", chat=5)
    run_sql(db, f"UPDATE state SET {from_an_older_release}")
    run_sql(db, "UPDATE segments SET feature_ids = x'', feature_counts = x''")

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
        run_sql(db, "UPDATE state SET recipe_version = recipe_version + 1, revision = revision + 1")
        with pytest.raises(StorageError, match="restart"):
            old_process.learn("hello", "positive")


@pytest.mark.parametrize("fixture", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda path: path.stem)
def test_a_database_of_each_released_format_opens_whole(fixture, tmp_path):
    """The fixtures are never rewritten. A new format adds one with the same contents."""
    group, admin = -1001234567890, Actor(11, "admin", is_admin=True, is_operator=False)
    settings = load_settings(db=shutil.copy(fixture, tmp_path))
    settings.privacy.retention_hours = 10**6

    with Core(settings) as core:

        def taught(scope, text):
            [verdict] = verdicts.classify(core, scope, [text])
            return verdict.taught and verdict.label

        assert check(core.database) == []
        assert [taught(11, "這次更新太讚了 🎉"), taught(group, "the deploy is cooked")] == ["positive", "negative"]
        assert [(e.lesson.source, e.size) for e in history.page(core, SHARED, LOCAL_OPERATOR).entries] == [
            ("first.csv", 3)
        ]
        assert history.undo_last(core, [group], admin).lesson.teacher_name == "admin"
        assert taught(group, "the deploy is cooked") == "positive"
        chat = core.lookups.chat(group)
        assert (chat.mode, chat.language, chat.timezone, chat.alerts, chat.digest) == (
            "watch",
            "zh",
            "Asia/Shanghai",
            True,
            "weekly",
        )
        assert [core.lookups.has_opted_out(person) for person in (12, 13)] == [False, True]
        assert review.next_item(core, group, admin).text == "still waiting for a reply"
        assert verdicts.recall(core, 11, asker_id=11).text == "又崩溃了，真烦"
        assert mood.report(core, group, "day", 1798761600).topics == [("Support", (3, 0, 0, 0))]
        assert evaluation.stats(core, group, admin).kept.taught.total == 1
        assert check(core.database) == []
