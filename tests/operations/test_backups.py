import os
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from moodbayes import Analyzer
from moodbayes.errors import MoodbayesError
from moodbayes.services import backups, privacy
from moodbayes.settings import load_settings
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import metadata
from moodbayes.store.store import Store
from tests.operations.harness import counts_are_exact, query, taught

CHAT = -1001234567890


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def at(url):
    return load_settings(db=url)


def teach(url, *texts):
    with Analyzer(url) as analyzer:
        for text in texts:
            analyzer.learn(text, "negative", chat=CHAT)


def texts_in(url):
    return [text for text, _ in taught(url, CHAT)]


def is_private(path):
    return stat.S_IMODE(Path(path).stat().st_mode) == 0o600


def test_a_backup_comes_back_and_what_it_replaces_is_kept(database_url):
    teach(database_url, "早期 \0 lesson")
    copy = backups.back_up(at(database_url))
    teach(database_url, "later lesson")
    kept = backups.put_back(at(database_url), copy)
    assert is_private(copy)
    assert is_private(kept)
    assert texts_in(database_url) == ["早期 \0 lesson"]
    assert texts_in(kept) == ["早期 \0 lesson", "later lesson"]
    teach(database_url, "newest lesson")
    assert counts_are_exact(database_url)
    # An old Undo button for lesson 2 must not fall on a new lesson.
    assert query(database_url, "SELECT id FROM lessons ORDER BY id") == [(1,), (3,)]


def test_a_backup_taken_amid_writes_is_consistent(database_url, tmp_path):
    stop = threading.Event()

    def keep_teaching():
        while not stop.is_set():
            analyzer.learn(f"parcel {os.urandom(4).hex()}", "negative", chat=CHAT)

    with Analyzer(database_url) as analyzer, ThreadPoolExecutor(1) as pool:
        analyzer.learn("first", "negative", chat=CHAT)
        teacher = pool.submit(keep_teaching)
        try:
            copy = backups.back_up(at(database_url), tmp_path / "copy.db")
        finally:
            stop.set()
            teacher.result()
    assert texts_in(copy)
    assert counts_are_exact(copy)


def test_a_backup_restores_onto_a_new_machine_of_either_kind(db, database_url):
    teach(db, "the parcel")
    assert backups.put_back(at(database_url), backups.back_up(at(db))) is None
    assert texts_in(database_url) == ["the parcel"]
    assert counts_are_exact(database_url)


def test_restoring_is_refused_while_the_database_is_open(db, database_url):
    copy = backups.back_up(at(db))
    teach(database_url, "the parcel")
    with Analyzer(database_url), pytest.raises(StorageError, match="Stop the bot first"):
        backups.put_back(at(database_url), copy)
    assert texts_in(database_url) == ["the parcel"]


def test_an_opt_out_outlives_a_restore(db):
    copy = backups.back_up(at(db))
    with Store(at(db)) as store:
        privacy.set_opt_out(store, 42, True)
    backups.put_back(at(db), copy)
    with Store(at(db)) as store:
        assert store.lookups.has_opted_out(42)


@pytest.mark.parametrize("fault", ["empty", "text", "cut short", "overwritten", "foreign", "newer"])
def test_an_unusable_file_is_refused_and_nothing_changes(db, tmp_path, fault):
    teach(db, "the parcel")
    copy = backups.back_up(at(db))
    good = copy.read_bytes()
    statements = {"foreign": "DROP TABLE alembic_version", "newer": "UPDATE alembic_version SET version_num = '9999'"}
    if fault in statements:
        with closing(sqlite3.connect(copy)) as connection, connection:
            connection.execute(statements[fault])
    else:
        broken = {"text": b"text,label\n" * 99, "cut short": good[:-5000], "overwritten": good[:-9000] + b"\7" * 9000}
        copy.write_bytes(broken.get(fault, b""))
    files = set(tmp_path.iterdir())
    with pytest.raises(StorageError, match="newer" if fault == "newer" else "not a moodbayes backup"):
        backups.put_back(at(db), copy)
    assert texts_in(db) == ["the parcel"]
    assert set(tmp_path.iterdir()) == files


def test_a_damaged_database_can_be_replaced(db):
    teach(db, "the parcel")
    copy = backups.back_up(at(db))
    db.write_bytes(b"damage" * 1000)
    assert backups.put_back(at(db), copy).read_bytes() == b"damage" * 1000
    assert texts_in(db) == ["the parcel"]
    assert is_private(db)


def test_a_backup_overwrites_nothing_and_invents_nothing(db, tmp_path):
    with pytest.raises(StorageError, match="exists already"):
        backups.back_up(at(db), db)
    with pytest.raises(StorageError, match="cannot be written"):
        backups.back_up(at(db), tmp_path / "no such folder" / "copy.db")
    with pytest.raises(StorageError, match="no moodbayes database"):
        backups.back_up(at(tmp_path / "mistyped.db"))
    assert not (tmp_path / "mistyped.db").exists()
    assert backups.back_up(at(db), tmp_path) != backups.back_up(at(db), tmp_path)


@pytest.mark.parametrize("made_beforehand", [False, True])
def test_the_database_is_its_owners_alone(tmp_path, made_beforehand):
    if made_beforehand:
        (tmp_path / "new.db").touch(0o644)
    with Analyzer(tmp_path / "new.db"):
        assert [is_private(path) for path in tmp_path.glob("new.db*")] == [True] * 3


def test_an_installation_moves_to_postgresql_whole(db, postgres_url):
    teach(db, "早期 \0 lesson", "undone lesson")
    with Analyzer(db) as analyzer:
        analyzer.undo(chat=CHAT)
        analyzer.train([("shared lesson", "positive")])
        analyzer.undo()
        before = analyzer.classify("another 早期 lesson", chat=CHAT)
    Analyzer(postgres_url).close()  # Trying the new address first does no harm.
    backups.move_to_postgresql(at(db), postgres_url)
    for table in metadata.tables:
        assert query(postgres_url, f"SELECT count(*) FROM {table}") == query(db, f"SELECT count(*) FROM {table}")
    with Analyzer(postgres_url) as analyzer:
        assert analyzer.classify("another 早期 lesson", chat=CHAT) == before
    teach(postgres_url, "new lesson")
    assert query(postgres_url, "SELECT id FROM lessons ORDER BY id") == [(1,), (4,)]
    assert counts_are_exact(postgres_url)


def test_a_move_is_refused_where_it_would_lose_something(db, postgres_url):
    with Analyzer(db), pytest.raises(StorageError, match="Stop the bot first"):
        backups.move_to_postgresql(at(db), postgres_url)
    teach(postgres_url, "already here")
    with pytest.raises(StorageError, match="holds an installation already"):
        backups.move_to_postgresql(at(db), postgres_url)
    with pytest.raises(MoodbayesError, match="postgresql://"):
        backups.move_to_postgresql(at(db), "other.db")
    assert texts_in(postgres_url) == ["already here"]


def test_the_commands(cli, db):
    copy = cli("backup").stdout.strip()
    teach(db, "the parcel")
    assert "is kept in" in cli("restore", copy).stdout
    assert texts_in(db) == []
