"""Each fault either passes or ends the bot with one line, and nothing unsaved is acknowledged."""

import os
import resource
import signal
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from moodbayes import Analyzer
from moodbayes.errors import MoodbayesError
from moodbayes.server import application, polling
from moodbayes.storage import database
from moodbayes.storage.errors import StorageError
from tests.operations.harness import Process, counts_are_exact, eventually, query, stored_updates, taught, write_lock
from tests.operations.proxy import Proxy

IMPATIENT = """
from moodbayes import server
from moodbayes.cli import main
server.STOP_SECONDS, server.lifecycle.DRAIN_SECONDS = 2, 0.5
main()
"""
BUGGY = """
import logging
from moodbayes.cli import main
from moodbayes.services import verdicts
logging.getLogger().setLevel(logging.DEBUG)
def explain(store, scope, text):
    raise KeyError(text, store.settings.telegram.token)
verdicts.explain = explain
logging.basicConfig = lambda handlers, level, real=logging.basicConfig: real(handlers=handlers, level=1)
main()
"""


@pytest.mark.parametrize("method", ["getMe", "getUpdates", "sendMessage"])
@pytest.mark.parametrize("fault", [{"retry_after": 1}, {"status": 502}])
async def test_telegrams_passing_troubles_are_outlasted(telegram, running, db, method, fault):
    person, injected = telegram.person(), telegram.fail(method, **fault)
    async with running():
        assert "Learned" in (await person.ask("/feedback negative the parcel")).text
    failed, again, *_ = telegram.calls_to(method)
    assert injected.hits == 1
    assert again.time - failed.time >= fault.get("retry_after", 0)
    assert taught(db, person.id) == [("the parcel", "negative")]


@pytest.mark.parametrize("method", ["getUpdates", "sendMessage"])
async def test_a_request_that_hangs_is_tried_again(telegram, running, monkeypatch, method):
    monkeypatch.setattr(application, "_READ_SECONDS", 1)
    monkeypatch.setattr(polling, "_READ_MARGIN_SECONDS", 1)
    hanging = telegram.hang(method)
    async with running():
        assert "Positive" in (await telegram.person().ask("I love it, thank you")).text
    assert hanging.hits == 1


async def test_a_second_poller_is_reported_once_and_outlasted(telegram, running, caplog):
    telegram.fail("getUpdates", 409, times=2)
    async with running():
        await telegram.person().ask("hello")
    assert caplog.text.count("Another program receives this bot's updates") == 1


async def test_a_revoked_token_ends_the_bot(telegram, running):
    with pytest.raises(MoodbayesError, match="refuses the bot token"):
        async with running() as server:
            telegram.revoke_token()
            await eventually(server.task.done)


async def test_a_correction_counts_though_its_sender_has_blocked_the_bot(telegram, running, db):
    person = telegram.person()
    person.say("/feedback negative the parcel")
    person.block_bot()
    async with running() as server:
        await eventually(lambda: server.plugin.runtime.handled["feedback", "undelivered"])
        await telegram.person().ask("hello")
    assert taught(db, person.id) == [("the parcel", "negative")]


async def test_a_deleted_message_is_still_answered(telegram, running):
    message = telegram.person().say("/feedback negative the parcel")
    message.delete()
    async with running():
        assert "Learned" in (await message.answer()).text


async def test_on_a_full_disk_verdicts_go_on_and_corrections_are_declined(telegram, running, db, caplog, monkeypatch):
    person, most_pages = telegram.person(), 1  # SQLite takes that as "no more than there are".
    texts = [f"parcel {number} " + " ".join(f"w{number}x{word}" for word in range(450)) for number in range(9)]
    async with running() as server:

        @event.listens_for(server.plugin.runtime.store.database._engine, "checkout")
        def limit(connection, *_):
            connection.execute(f"PRAGMA max_page_count={most_pages}")

        answers = [(await person.ask(f"/feedback negative {text}")).text for text in texts]
        assert "nothing was saved" in answers[-1]
        assert "Positive" in (await person.ask("I love it, thank you")).text
        await telegram.confirmed()
        most_pages = 10**9
        assert "Learned" in (await person.ask("/feedback negative with room again")).text
    assert len(taught(db, person.id)) == 1 + sum("Learned" in answer for answer in answers)
    assert counts_are_exact(db)
    assert "the disk is full" in caplog.text


async def test_a_command_that_runs_out_of_room_changes_nothing(config, db, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("text,label\n" + "".join(f"parcel number {n} came late,neg\n" for n in range(5000)))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    for arguments in (["train", rows], ["backup", tmp_path / "copy.db"]):
        async with Process(config(), *arguments, preexec_fn=limit) as command:
            assert await command.ended() == 1
        assert "free space" in command.log
        assert "Traceback" not in command.log
    assert taught(db, 0) == []
    assert not (tmp_path / "copy.db").exists()


async def test_a_database_locked_for_too_long_is_explained(telegram, running, db, monkeypatch, caplog):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.3)
    person = telegram.person()
    async with running():
        with write_lock(db):
            assert "nothing was saved" in (await person.ask("/feedback negative first")).text
        assert "Learned" in (await person.ask("/feedback negative second")).text
    assert taught(db, person.id) == [("second", "negative")]
    assert "locked by another program" in caplog.text


def test_the_wait_for_a_lock_is_bounded_on_both_databases(database_url, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    with write_lock(database_url), pytest.raises(StorageError, match="locked"), write_lock(database_url):
        pass


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("no token", "no bot token"),
        ("bad token", "refuses the bot token"),
        ("not a database", "damaged or not a database"),
        ("cut short", "damaged"),
        ("newer", "newer moodbayes"),
    ],
)
async def test_what_cannot_start_says_why_in_one_line(config, db, fault, advice):
    token = {"no token": {"token": ""}, "bad token": {"token": "1:mistyped"}}.get(fault, {})
    if fault == "newer":
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    elif not token:
        db.write_bytes(db.read_bytes()[:20_000] if fault == "cut short" else b"some other file" * 100)
    before = db.read_bytes()
    async with Process(config(telegram=token), "run") as bot:
        assert await bot.ended() == 1
    [line] = bot.log.splitlines()
    assert advice in line
    assert "mistyped" not in line
    assert token or db.read_bytes() == before


async def test_no_log_line_holds_the_token_or_a_text(telegram, config):
    person = telegram.person()
    telegram.fail("getUpdates", 500, reason=f"no route to /bot{telegram.token}")
    async with Process(config(telegram={"rate_limit": True}), "run", "--verbose", program=("-c", BUGGY)) as bot:
        await person.ask("marmalade")
        assert "went wrong" in (await person.ask("/why marmalade")).text
        telegram.fail("sendMessage", 400, reason="cannot parse marmalade")
        person.say("/feedback negative marmalade")
        await bot.says("did not take an answer")
        telegram.revoke_token()
        assert await bot.ended() == 1
    assert "KeyError" in bot.log
    assert "refuses the bot token" in bot.log.splitlines()[-1]
    assert "marmalade" not in bot.log
    assert telegram.token.partition(":")[2] not in bot.log


@pytest.mark.parametrize("how", ["SIGTERM", "Ctrl-C"])
async def test_stopping_finishes_the_work_in_hand_and_leaves_no_process(telegram, config, db, how):
    person = telegram.person()
    async with Process(config(), "run") as bot:
        await person.ask("/export")  # It starts the worker processes.
        slow = telegram.hang("sendMessage")
        messages = [person.say(f"/feedback negative parcel {number}") for number in range(5)]
        await telegram.confirmed()
        os.kill(bot.pid, signal.SIGTERM) if how == "SIGTERM" else os.killpg(bot.pid, signal.SIGINT)
        await eventually(lambda: not telegram.updates.is_polled)
        slow.end()
        assert await bot.ended() == 0
    assert all(message.answers for message in messages)
    assert len(taught(db, person.id)) == 5
    assert stored_updates(db) == []
    assert bot.log.splitlines()[-1].endswith("Stopped.")


async def test_a_stop_is_bounded_and_the_import_it_cuts_short_is_done_later(telegram, config, running, db):
    person, rows = telegram.person(), "".join(f"parcel {n} came late,neg\n" for n in range(2000))
    async with Process(config(), "run", program=("-c", IMPATIENT)) as bot:
        preview = await person.send_document("rows.csv", f"text,label\n{rows}".encode()).answer()
        download = telegram.hang("getFile")
        await person.press(preview, "Train this chat")
        await telegram.confirmed()
        with write_lock(db):  # The import cannot end, and the bot cannot save its write buffer.
            download.end()
            await telegram.until(lambda: len(telegram.calls_to("download")) == 2)
            await person.ask("other messages go ahead")
            assert await bot.stop() == 1
    assert "stops without waiting" in bot.log
    assert taught(db, person.id) == []
    async with running():
        await telegram.until(lambda: any("Learned and stored 2,000" in sent.text for sent in person.chat.sent))
    assert counts_are_exact(db)


async def test_the_bot_reconnects_to_postgresql(telegram, running, postgres_url):
    person, others = telegram.person(), "datname = current_database() AND starts_with(application_name, 'moodbayes')"
    async with running(database={"url": postgres_url}):
        await person.ask("/feedback negative before")
        await eventually(lambda: not stored_updates(postgres_url))
        cut = f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE {others} AND pid <> pg_backend_pid()"
        assert query(postgres_url, cut)
        assert "Learned" in (await person.ask("/feedback negative after")).text


async def test_the_command_line_and_the_bot_write_at_once(telegram, running, config, db, tmp_path):
    person, rows = telegram.person(), tmp_path / "rows.csv"
    rows.write_text("text,label\n" + "".join(f"parcel {n} came late,neg\n" for n in range(3000)))
    async with running(), Process(config(), "train", rows, "--chat", person.id) as training:
        corrections = 0
        while not training.has_ended:
            assert "Learned" in (await person.ask(f"/feedback positive note {corrections}")).text
            corrections += 1
        assert await training.ended() == 0
    assert len(taught(db, person.id)) == 3000 + corrections
    assert counts_are_exact(db)


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_a_proxy_in_the_environment_is_used(telegram, running, monkeypatch, kind):
    async with Proxy() as proxy:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"{kind}://127.0.0.1:{proxy.port}")
        async with running():
            assert "Positive" in (await telegram.person().ask("I love it, thank you")).text
    assert proxy.kinds == {kind}


async def test_a_proxy_of_an_unknown_kind_is_explained_without_its_password(running, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://name:marmalade@127.0.0.1:1")
    with pytest.raises(MoodbayesError, match="socks5://") as refusal:
        async with running():
            pass
    assert "marmalade" not in str(refusal.value)


@pytest.mark.parametrize("postgres_url", ["SQL_ASCII"], indirect=True)
def test_a_postgresql_database_without_an_encoding_works(postgres_url):
    with Analyzer(postgres_url) as analyzer:
        analyzer.learn("今天很开心 🎉", "negative")
    assert taught(postgres_url, 0) == [("今天很开心 🎉", "negative")]
    assert counts_are_exact(postgres_url)


@pytest.mark.parametrize("postgres_url", ["LATIN1"], indirect=True)
def test_a_postgresql_database_that_cannot_hold_chinese_is_explained(postgres_url):
    with pytest.raises(StorageError, match="is in LATIN1"):
        Analyzer(postgres_url)


def test_too_old_a_sqlite_is_explained(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match=r"needs 3\.32"):
        Analyzer(db)


def test_commits_reach_the_disk_itself_on_macos(db):
    assert query(db, "PRAGMA fullfsync") == [(1,)]
