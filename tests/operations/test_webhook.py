import asyncio
import socket
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from math import inf

import pytest

from benchmarks import workers
from moodbayes import Analyzer
from moodbayes.commands.alerts import PendingAlerts
from moodbayes.commands.queue import REMINDERS
from moodbayes.errors import MoodbayesError
from moodbayes.server import webhook
from moodbayes.services import chats as chat_rules
from moodbayes.services import inbox, privacy
from moodbayes.storage import tallies
from moodbayes.storage.chats import Chat
from moodbayes.storage.database import Database
from tests.operations.harness import (
    WEBHOOK_URL,
    Process,
    WebhookSender,
    bytes_on_disk,
    eventually,
    free_port,
    query,
    query_inbox,
    stored_updates,
    taught,
    write_lock,
)
from tests.samples import steady, with_outage


def tallied(chat, when, **counts):
    return {tallies.TallyKey(chat.id, "sentiment", when // 900 * 900, 0, label): n for label, n in counts.items()}


@pytest.fixture
async def sender(telegram, port):
    async with WebhookSender(telegram, [port]) as posting:
        yield posting


@pytest.mark.parametrize("secret", ["", "my-own_secret"])
async def test_only_telegram_is_listened_to(telegram, running, sender, port, db, secret):
    person = telegram.person()
    async with running(port, webhook={"secret": secret}):
        message, told = person.say("/feedback negative the parcel"), telegram.webhook["secret_token"]
        for wrong in ("", "guess", told[:-1], "秘密"):
            assert await sender.post(message.update, secret=wrong) == 403
        assert taught(db, person.id) == []
        assert await sender.post(message.update) == 200
        await message.answer()
    assert told == secret or (not secret and len(told) == 64)
    assert telegram.webhook["url"] == WEBHOOK_URL
    assert "callback_query" in telegram.webhook["allowed_updates"]


async def test_bad_bodies_are_refused(running, sender, port):
    async with running(port):
        for body in (b"", b"\xff\xfe{", b"[]", b'{"update_id": "1"}', b"[" * 100_000):
            assert await sender.post(body) == 400
        assert await sender.post(b" " * (webhook.MAX_BODY_BYTES + 1)) == 413
        assert await sender.post({"update_id": 1, "message": 5}) == 200  # Delivering it again would not help.


async def test_effects_are_saved_before_the_200(telegram, running, sender, port, db, monkeypatch):
    monkeypatch.setattr(webhook, "QUICK_SECONDS", 60)
    person = telegram.person()
    async with running(port):
        await sender.post(person.say("the parcel").update)
        assert query(db, "SELECT count(*) FROM submissions") == [(1,)]
        await sender.post(person.say("/feedback negative").update)
        assert taught(db, person.id) == [("the parcel", "negative")]


async def test_what_cannot_be_saved_gets_no_200_and_runs_once(telegram, running, sender, port, db, monkeypatch):
    monkeypatch.setattr(webhook, "QUICK_SECONDS", 0.1)
    monkeypatch.setattr(webhook, "SAVE_SECONDS", 0.1)
    person = telegram.person()
    async with running(port):
        message = person.say("/feedback negative the parcel")
        with write_lock(db), write_lock(f"{db}-inbox"):
            assert await asyncio.gather(sender.post(message.update), sender.post(message.update)) == [503, 503]
        await sender.deliver()
        await message.answer()
        await sender.post(message.update)
    assert len(person.chat.sent) == len(taught(db, person.id)) == 1


async def test_a_throttled_chat_frees_its_connection_and_survives_a_kill(telegram, config, running, sender, port, db):
    slow, other = telegram.person(), telegram.person()
    async with Process(config(webhook={"url": WEBHOOK_URL}), "run", "--port", port) as bot:
        await bot.says("takes updates")
        throttle = telegram.fail("sendMessage", retry_after=600, chat=slow.chat, times=inf)
        for number in range(20):
            last = slow.say(f"/feedback negative parcel {number}")
        hello = other.say("hello")
        await sender.deliver()
        await hello.answer()
    throttle.end()
    async with running(port):
        await last.answer()
    assert taught(db, slow.id) == [(f"parcel {number}", "negative") for number in range(20)]


async def test_a_slow_erasure_is_not_written_back(telegram, running, sender, port, db):
    person = telegram.person("Zebediah")
    async with running(port):
        telegram.hang("sendMessage", times=inf)
        person.say("/forgetme confirm")
        await sender.deliver()
        await telegram.until(lambda: telegram.calls_to("sendMessage"))
    assert b"Zebediah" not in bytes_on_disk(db)


async def test_a_living_workers_requests_are_left_alone_and_a_gone_ones_are_taken_over(
    telegram, running, sender, port, database_url, monkeypatch
):
    monkeypatch.setattr(inbox, "LEASE_SECONDS", 3)
    person, shared = telegram.person(), {"url": database_url}
    async with running(free_port(), database=shared) as heir:
        async with running(port, database=shared):
            stuck = telegram.hang("sendMessage")
            person.say("the parcel")
            correction = person.say("/feedback negative")
            await sender.deliver()
            [(first_lease,), *_] = query_inbox(database_url, "SELECT leased_until FROM inbox")
            await eventually(lambda: time.time() > first_lease + 1)
            assert not heir.plugin.runtime.handled
        stuck.end()
        await correction.answer()
        await eventually(lambda: not stored_updates(database_url))
    assert taught(database_url, person.id) == [("the parcel", "negative")]


async def test_digests_and_alerts_go_out_once(telegram, running, postgres_url):
    admin, ports, now = telegram.person(), [free_port() for _ in range(3)], int(time.time())
    group, readers = telegram.group(admin), [telegram.person() for _ in range(4)]
    for person in (admin, *readers):
        person.say("/start")  # A bot may write only to those who have.
    telegram.take_updates()
    Analyzer(postgres_url).close()
    with Database(postgres_url) as database, database.write() as connection:
        chat_rules.save(connection, Chat(group.id, mode="watch", alerts=True))
        tallies.add(connection, tallied(group, now - 86400, negative=10, neutral=100, positive=100))
        for reader in readers:
            chat_rules.save(connection, Chat(reader.id, digest="daily", digest_at=now))
            tallies.add(connection, tallied(reader, now - 4 * 3600, negative=1, neutral=2, positive=3))
    async with AsyncExitStack() as stack:
        starting = (stack.enter_async_context(running(port, database={"url": postgres_url})) for port in ports)
        servers = await asyncio.gather(*starting)
        sender = await stack.enter_async_context(WebhookSender(telegram, ports))
        for number in range(60):
            admin.say(f"this is terrible, I hate it {number}", to=group)
        await sender.deliver()
        await telegram.until(lambda: admin.chat.sent and all(len(reader.chat.sent) > 1 for reader in readers))
        await eventually(lambda: not any(server.plugin.runtime.state(PendingAlerts).negative for server in servers))
    [alert] = admin.chat.sent
    assert "has turned" in alert.text
    for reader in readers:
        assert [bool(message.photo) for message in reader.chat.sent] == [False, True]


async def test_workers_share_kept_messages_and_send_one_burst_and_one_reminder(telegram, running, postgres_url):
    admin, ports, now = telegram.person(), [free_port() for _ in range(2)], datetime.now(UTC)
    group = telegram.group(admin, bot="administrator")

    async def asked(text, **where):
        said = admin.say(text, **where)
        await sender.deliver()
        return await said.answer()

    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(running(port, database={"url": postgres_url})) for port in ports]
        sender = await stack.enter_async_context(WebhookSender(telegram, ports))
        await asked("/start")
        for command in ("/settings insights on", "/settings reminder 60", "/tag login my password is rejected"):
            await asked(command, to=group)
        rows = with_outage(steady(days=3), 12)
        for at, (_, subject, text) in enumerate(sorted(rows, key=lambda row: row[1] == "outage")):
            if at == len(rows) - 12:
                await asked("/settings alerts on", to=group)
            last = telegram.person().say(
                text, to=group, date=now - timedelta(hours=0.5 if subject == "outage" else 70 - at / 2)
            )
        await sender.deliver()
        await telegram.until(lambda: any("password" in each.text for each in admin.chat.sent), 60)
        admin.say("fixed", reply_to=last)
        await asyncio.gather(
            *(REMINDERS.run(s.plugin.runtime, s.plugin._application.bot, time.time()) for s in servers)
        )
        for command, words in (("/queue", "Waiting for an answer"), ("/themes", "password"), ("/mood 3d", "login: 12")):
            assert words in (await asked(command, to=group)).text
        await asyncio.to_thread(privacy.trim_recent_texts, servers[0].plugin.runtime.store, 0)
    assert [sum(sign in each.text for each in admin.chat.sent) for sign in ("Many are", "⏰")] == [1, 1]


async def test_three_workers_lose_nothing_when_one_is_killed(tmp_path, postgres_url):
    outcome = await workers.measure(tmp_path, postgres_url, 400)
    assert outcome.is_perfect, outcome
    assert outcome.lessons > 50
    assert outcome.posted_again > 0


async def test_a_port_in_use_is_explained(running):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(MoodbayesError, match="cannot listen"):
        async with running(taken.getsockname()[1]):
            pass


async def test_an_address_that_telegram_refuses_is_explained(running, port):
    with pytest.raises(MoodbayesError, match="https url"):
        async with running(port, webhook={"url": "http://bot.example.org"}) as server:
            await eventually(server.task.done)


async def test_a_revoked_token_ends_a_worker(telegram, running, sender, port):
    with pytest.raises(MoodbayesError, match="refuses the bot token"):
        async with running(port) as server:
            await telegram.until(lambda: len(telegram.commands) >= 6)
            telegram.revoke_token()
            await sender.post(telegram.person().say("hello").update)
            await eventually(server.task.done)
