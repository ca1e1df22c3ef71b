"""Formats, upgrades, and work that is killed before it commits."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from moodbayes import Analyzer
from moodbayes.services import backups
from moodbayes.settings import load_settings
from moodbayes.storage import formats
from moodbayes.storage import migrate as migrating
from moodbayes.storage.database import Database
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import metadata
from tests.operations.harness import counts_are_exact, query, taught

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "next", "{head}"
def upgrade():
    with op.batch_alter_table("lessons", recreate="always" if op.get_bind().dialect.name == "sqlite" else "auto") as t:
        t.add_column(sa.Column("note", sa.String()))
    {more}
"""
# Runs a command that is killed just before its commit of a write to the named table.
KILLED = """
import os, signal, sys
from sqlalchemy import Engine, event
from moodbayes.cli import main
words, seen = sys.argv.pop(1), []
event.listen(Engine, "before_cursor_execute", lambda _c, _k, sql, *_: words in sql and seen.append(sql))
event.listen(Engine, "commit", lambda _c: seen and os.kill(os.getpid(), signal.SIGKILL))
main()
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration, as a later release would."""
    monkeypatch.chdir(tmp_path)

    def install(more="pass"):
        folder = Path(shutil.copytree(str(files("moodbayes.migrations")), tmp_path / "migrations"))
        (folder / "versions" / "next.py").write_text(NEXT_MIGRATION.format(head=migrating.HEAD, more=more))
        monkeypatch.setattr(formats, "files", lambda _package: folder)
        monkeypatch.setattr(migrating, "HEAD", "next")

    return install


def version(url):
    with Database(str(url)) as database, database.read() as connection:
        return formats.format_version(connection)


def kill(url, words, *arguments):
    done = subprocess.run([sys.executable, "-c", KILLED, words, "--db", url, *map(str, arguments)], capture_output=True)
    assert done.returncode == -9, done.stderr


def test_head_names_the_newest_migration():
    assert ScriptDirectory.from_config(formats.alembic_config()).get_heads() == [migrating.HEAD]


def test_the_migrations_build_what_the_schema_says(database_url):
    with Database(database_url) as database:
        migrating.migrate(database)
        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_upgrade_keeps_the_data_and_a_backup(database_url, next_release, tmp_path):
    with Analyzer(database_url) as analyzer:
        analyzer.learn("the parcel", "negative")
    old = migrating.HEAD
    next_release()
    Analyzer(database_url).close()
    [kept] = tmp_path.glob("*-before-next-*.db")
    assert (version(database_url), version(kept)) == ("next", old)
    assert taught(database_url, 0) == taught(kept, 0) == [("the parcel", "negative")]
    assert query(database_url, "SELECT note FROM lessons") == [(None,)]
    assert counts_are_exact(database_url)
    backups.put_back(load_settings(db=database_url), kept)
    assert version(database_url) == "next"


@pytest.mark.parametrize("mistake", ["SELECT * FROM no_such_table", "DELETE FROM lessons"])
def test_a_failed_upgrade_changes_nothing(database_url, next_release, mistake):
    with Analyzer(database_url) as analyzer:
        analyzer.learn("the parcel", "negative")
    old, rows = migrating.HEAD, query(database_url, "SELECT * FROM lessons")
    next_release(f"op.execute({mistake!r})")
    with pytest.raises(StorageError):
        Analyzer(database_url)
    assert (version(database_url), query(database_url, "SELECT * FROM lessons")) == (old, rows)


def test_first_starts_at_once_do_not_collide(database_url):
    with ThreadPoolExecutor(3) as pool:
        for analyzer in pool.map(Analyzer, [database_url] * 3):
            analyzer.close()
    assert counts_are_exact(database_url)


def test_a_kill_at_each_stage_leaves_the_earlier_state(database_url, tmp_path):
    kill(database_url, "CREATE TABLE", "init")
    assert version(database_url) is None
    kill(database_url, "INSERT INTO segments", "init")
    assert query(database_url, "SELECT count(*) FROM segments") == [(0,)]

    with Analyzer(database_url) as analyzer:
        analyzer.learn("the parcel", "negative")
        before = analyzer.classify("a parcel came")
    (tmp_path / "rows.csv").write_text("text,label\n" + "".join(f"parcel {n} came,pos\n" for n in range(500)))
    kill(database_url, "INSERT INTO examples", "train", tmp_path / "rows.csv")
    kill(database_url, "DELETE FROM segments", "rebuild", "--empty")
    with Analyzer(database_url) as analyzer:
        assert analyzer.classify("a parcel came") == before
    assert taught(database_url, 0) == [("the parcel", "negative")]
    assert counts_are_exact(database_url)
