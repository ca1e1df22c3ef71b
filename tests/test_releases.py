"""A release with a new starter or new features keeps everything that users taught."""

import sqlite3
from contextlib import closing

import pytest

from moodbayes import Analyzer, StorageError
from moodbayes.services.rebuilding import check
from moodbayes.storage.database import Database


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
