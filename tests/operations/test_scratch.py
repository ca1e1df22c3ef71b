"""No copy of anyone's text is left outside the database, however a job ends."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

import pytest

from moodbayes import Analyzer
from moodbayes.files import write_rows
from moodbayes.services import backups, privacy
from moodbayes.settings import load_settings
from moodbayes.storage import scrub
from moodbayes.storage.errors import StorageError
from moodbayes.storage.scratch import Scratch, put_in_place
from moodbayes.store.store import Store
from tests.operations.harness import Process, counts_are_exact, eventually, taught, write_lock

# Stops a restore just before the restored copy takes the database's place.
KILLED_RESTORE = """
import os
from moodbayes.cli import main
from moodbayes.storage import restore
restore.put_in_place = lambda *_: os._exit(9)
main()
"""
IMPATIENT = """
from moodbayes.cli import main
from moodbayes.server import lifecycle
lifecycle.DRAIN_SECONDS = 0.1
main()
"""


@pytest.fixture(autouse=True)
def system_temporary_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "system").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield
    assert list(folder.iterdir()) == []


def scratch_files(db):
    return [path for path in db.parent.glob(".moodbayes*/*/*") if path.is_file()]


async def test_an_upload_does_not_outlive_a_kill_and_nor_does_its_worker(telegram, config, running, db):
    person = telegram.person()
    async with Process(config(), "run") as bot:
        preview = await person.send_document("rows.csv", b"text,label\nmarmalade,neg\njam,pos\n").answer()
        with write_lock(db):
            await person.press(preview, "Train this chat")
            await eventually(lambda: len(scratch_files(db)) > 1)
            assert stat.S_IMODE((db.parent / ".moodbayes-scratch").stat().st_mode) == 0o700
            os.kill(bot.pid, 9)
            await bot.ended()
    assert scratch_files(db) and taught(db, person.id) == []
    Analyzer(db).close()
    assert not list(db.parent.glob(".moodbayes*"))


async def test_a_stop_during_a_workbook_leaves_no_file_and_no_traceback(telegram, config, db, tmp_path):
    person = telegram.person()
    write_rows(path := tmp_path / "rows.xlsx", ["text"], ([f"marmalade {n}"] for n in range(20_000)))
    async with Process(config(), "run", program=("-c", IMPATIENT)) as bot:
        await person.press(await person.send_document(path.name, path.read_bytes()).answer(), "Add verdicts")
        await eventually(lambda: any(each.suffix == ".progress" for each in scratch_files(db)))
        assert await bot.stop() == 0
    assert "Traceback" not in bot.log and "unfinished" in bot.log
    assert not list(db.parent.glob(".moodbayes*"))


async def test_a_killed_restores_copy_is_swept_by_the_next_command(config, db):
    copy = backups.back_up(load_settings(db=db))
    async with Process(config(), "restore", copy, program=("-c", KILLED_RESTORE)) as command:
        assert await command.ended() == 9
    assert scratch_files(db)
    Analyzer(db).close()
    assert not list(db.parent.glob(".moodbayes*"))


def test_a_sweep_leaves_a_running_jobs_folder_alone(tmp_path):
    with Scratch(tmp_path).folder() as folder:
        (folder / "upload").touch()
        Scratch(tmp_path).sweep()
        assert (folder / "upload").exists()


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_file_reaches_another_disk_whole_or_leaves_no_copy_there(tmp_path, monkeypatch, is_cut_short):
    (other_disk := tmp_path / "other").mkdir()
    replace = Path.replace

    def within_a_disk(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        if is_cut_short:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", within_a_disk)
    with suppress(KeyboardInterrupt), Scratch(tmp_path).folder() as folder:
        (folder / "draft").write_text("marmalade")
        put_in_place(folder / "draft", other_disk / "out.csv")
    assert {path.name: path.read_text() for path in other_disk.iterdir()} == (
        {} if is_cut_short else {"out.csv": "marmalade"}
    )


def test_a_scratch_folder_that_someone_else_planted_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    scratch = Scratch(None)
    scratch.root.symlink_to(tmp_path / "system")
    with pytest.raises(StorageError, match="another user"), scratch.folder():
        pass


def test_a_scrub_sends_its_copy_to_scratch_and_gives_way_when_told(db, monkeypatch):
    report_folder = "import os, sys, time; open(sys.argv[1] + '.where', 'w').write(os.environ['SQLITE_TMPDIR'])"
    with Store(load_settings(db=db)) as store:
        privacy.forget(store, 5)
        with monkeypatch.context() as patch:
            patch.setattr(scrub, "_VACUUM", report_folder + "; time.sleep(600)")
            where = Path(f"{db}.where")
            assert not privacy.scrub_if_due(store, lambda: where.exists() and bool(where.read_text()))
        assert Path(where.read_text()).parent == store.database.scratch.root
        assert privacy.scrub_if_due(store)
    assert counts_are_exact(db)
