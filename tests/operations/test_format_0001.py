"""A database of the first format, on either kind of server, through the upgrade."""

import json
import shutil
import time
from pathlib import Path

import pytest
from sqlalchemy import MetaData, Table, insert

from moodbayes import Analyzer
from moodbayes.server.stored_updates import key_of
from moodbayes.services import backups
from moodbayes.settings import load_settings
from moodbayes.storage import formats, tallies, transfer
from moodbayes.storage.database import Database
from moodbayes.storage.migrate import HEAD
from moodbayes.store.store import Store
from tests.operations.harness import counts_are_exact, query, taught
from tests.operations.test_migrations import kill, version
from tests.test_releases import assert_opens_whole

ODD_TEXT = "a\0b \ud83d \uffff"


@pytest.fixture
def old(database_url, tmp_path, monkeypatch):
    """The released fixture's rows, with an odd text and the highest lesson id used up."""
    monkeypatch.chdir(tmp_path)
    fixture = shutil.copy(Path(__file__).parents[1] / "formats" / "0001.sqlite", tmp_path)
    with (
        Database(fixture) as source,
        source.read() as reading,
        Database(database_url) as target,
        target.reshape() as writing,
    ):
        formats.upgrade(writing, "0001")
        transfer.replace_rows(reading, writing)
        transfer.raise_counters(writing, {"lessons": 500})
        add_row(writing, "topics", chat_id=7, topic_id=1, name=ODD_TEXT.encode(errors="surrogatepass"))
    return database_url


def add_row(connection, table, **values):
    connection.execute(insert(Table(table, MetaData(), autoload_with=connection)).values(values))


def test_it_opens_whole_and_gives_out_no_id_twice(old):
    assert_opens_whole(old)
    with Store(load_settings(db=old)) as store, store.read() as connection:
        assert tallies.topic_names(connection, 7) == {1: ODD_TEXT}
    with Analyzer(old) as analyzer:
        analyzer.learn("a new lesson", "neutral")
    assert query(old, "SELECT max(id) FROM lessons") == [(501,)]


def test_its_backup_restores(old):
    copy = backups.back_up(load_settings(db=old))
    with Analyzer(old) as analyzer:
        analyzer.learn("taught after the backup", "negative", chat=11)
    assert version(copy) == "0001"
    backups.put_back(load_settings(db=old), copy)
    assert_opens_whole(old)


@pytest.mark.parametrize("moment", ["DROP TABLE old_tallies", "INSERT INTO word_counts"])
def test_a_kill_during_the_migration_or_the_recount_loses_nothing(old, moment):
    kill(old, moment, "check")
    assert version(old) == ("0001" if "tallies" in moment else HEAD)
    assert_opens_whole(old)


async def test_a_request_waiting_in_its_inbox_is_taken_up(old, telegram, running):
    person = telegram.person()
    correction = person.say("/feedback negative 等了很久")
    [update] = telegram.take_updates()
    with Database(old) as database, database.write() as connection:
        payload = json.dumps(update, ensure_ascii=False).encode()
        add_row(
            connection,
            "inbox",
            key=key_of(update),
            arrived_ns=time.time_ns(),
            payload=payload,
            worker="",
            leased_until=0,
            attempts=1,
        )
    async with running(database={"url": old}):
        await correction.answer()
    assert taught(old, person.id) == [("等了很久", "negative")]
    assert counts_are_exact(old) and query(old, "SELECT * FROM inbox") == []
