"""What is kept of an unfinished request, for how long, and what a crash does to it."""

import asyncio
import json
import time
from math import inf

import pytest

from benchmarks import kills
from moodbayes.server.stored_updates import key_of
from moodbayes.services import inbox as rules
from moodbayes.storage import inbox
from tests.operations.harness import (
    Process,
    bytes_on_disk,
    eventually,
    inbox_of,
    query,
    query_inbox,
    stored_updates,
    taught,
    write_lock,
)

# Runs the bot with a handler that takes the whole process down, as running out of memory would.
POISONED = """
import os
from moodbayes.cli import main
from moodbayes.services import corrections
correct = corrections.correct
corrections.correct = lambda *given: os._exit(9) if "poison" in given[3].text else correct(*given)
main()
"""


def leave_in_inbox(db, message, *, attempts=1, age=0):
    arrived = time.time_ns() - age * 10**9
    stored = inbox.StoredUpdate(
        key_of(message.update), arrived, message.author.id, None, json.dumps(message.update), attempts
    )
    with inbox_of(db) as database, database.write() as connection:
        inbox.add(connection, [stored], "gone", 0)


async def test_random_kills_lose_and_double_nothing(tmp_path):
    outcome = await kills.measure(tmp_path, 7)
    assert outcome.is_perfect, outcome
    assert outcome.lessons > 0


async def test_confirmed_corrections_outlive_a_kill_in_order(telegram, config, running, db):
    person = telegram.person()
    async with Process(config(), "run"):
        stuck = telegram.hang("sendMessage", times=inf)
        for text in (
            "the parcel",
            "/feedback negative",
            "/feedback positive another",
            "/undo",
            "/feedback neutral last",
        ):
            last = person.say(text)
        await telegram.confirmed()
    stuck.end()
    assert len(stored_updates(db)) == 5
    async with running():
        await last.answer()
    assert taught(db, person.id) == [("the parcel", "negative"), ("last", "neutral")]
    assert stored_updates(db) == []


async def test_only_the_text_that_a_request_needs_is_stored(telegram, running, db):
    admin, member = telegram.person(), telegram.person()
    group = telegram.group(admin, member)
    async with running():
        await admin.ask("/settings mode watch", to=group)
        telegram.hang("sendMessage", times=inf)
        admin.say("/help", reply_to=member.say("bystander one", to=group))
        admin.say("/feedback negative typed words", reply_to=member.say("bystander two", to=group))
        admin.say("/sentiment more words", reply_to=member.say("bystander three", to=group))
        admin.say("/feedback negative", reply_to=member.say("pointed at", to=group))
        await telegram.confirmed()
        stored = bytes_on_disk(db)
    assert b"typed words" in stored
    assert b"pointed at" in stored
    assert b"bystander" not in stored


async def test_every_kind_of_request_works_from_what_was_stored(telegram, running, db):
    admin, member = telegram.person(), telegram.person()
    group = telegram.group(admin, member)
    async with running():
        verdict = await admin.ask("/sentiment pressed", to=group)
        other = await admin.ask("/sentiment through its verdict", to=group)
        stuck = telegram.hang("sendMessage", times=inf)
        admin.say("/help", to=group)
        admin.tap(
            verdict,
            data=verdict.keyboard[0][0]["callback_data"].replace("negative", "neutral").replace("positive", "neutral"),
        )
        admin.say("/feedback 正面", reply_to=other)
        last = admin.say("/feedback -", reply_to=member.say("replied to", to=group))
        await telegram.confirmed()
    stuck.end()
    async with running():
        await last.answer()
    assert taught(db, group.id) == [
        ("pressed", "neutral"),
        ("through its verdict", "positive"),
        ("replied to", "negative"),
    ]


async def test_an_opted_out_persons_requests_are_never_stored_and_stall_nobody(telegram, running, db):
    person = telegram.person()
    async with running():
        await person.ask("/privacy optout")
        await person.ask("private words")
        telegram.hang("sendMessage", times=inf)
        person.say("more private words")
        await telegram.confirmed()
        assert b"private words" not in bytes_on_disk(db)


@pytest.mark.parametrize("by", ["command", "button"])
async def test_forgetting_leaves_no_byte_behind(telegram, running, db, by):
    person = telegram.person("Zebediah")
    group = telegram.group(person)
    async with running():
        question = await person.ask("/forgetme")
        telegram.hang("sendMessage", chat=group, times=inf)
        person.say("/help waiting marmalade", to=group)
        person.say("/feedback positive taught marmalade")
        person.say("judged marmalade")
        if by == "command":
            await person.ask("/forgetme confirm")
        else:
            await person.tap(question, data=question.keyboard[0][0]["callback_data"]).edited()
        person.block_bot()
        await telegram.confirmed()
        while_running = bytes_on_disk(db)
    for content in (while_running, bytes_on_disk(db)):
        for trace in (b"marmalade", b"Zebediah", str(person.id).encode(), person.id.to_bytes(6)):
            assert trace not in content


async def test_an_update_that_crashes_the_bot_is_given_up_and_its_neighbours_are_not(telegram, config, running, db):
    person = telegram.person()
    messages = [person.say(f"/feedback negative {text}") for text in ("before", "poison", "after")]
    for message in messages:
        leave_in_inbox(db, message, attempts=rules.MAX_ATTEMPTS - 1)
    async with Process(config(), "run", program=("-c", POISONED)) as bot:
        assert await bot.ended() == 9
    async with running():  # Telegram, told nothing so far, delivers all three again.
        await person.ask("hello")
    assert taught(db, person.id) == [("before", "negative"), ("after", "negative")]
    assert stored_updates(db) == []


async def test_an_orderly_stop_counts_against_no_request(telegram, running, db):
    telegram.hang("sendMessage", times=inf)
    telegram.person().say("hello")
    async with running():
        await eventually(lambda: stored_updates(db))
    assert query_inbox(db, "SELECT attempts, leased_until FROM inbox") == [(0, 0)]


async def test_a_request_older_than_its_receipt_might_be_is_not_run(telegram, running, db, caplog):
    person = telegram.person()
    leave_in_inbox(db, person.say("/feedback negative stale"), age=rules.KEPT_SECONDS + 1)
    telegram.take_updates()
    async with running():
        await person.ask("hello")
    assert taught(db, person.id) == stored_updates(db) == []
    assert "given up" in caplog.text


async def test_a_verdict_stays_in_the_inbox_until_a_bare_feedback_could_find_it(telegram, running, db):
    async with running():
        with write_lock(db):
            message = telegram.person().say("the parcel")
            await message.answer()
            await telegram.confirmed()
            await asyncio.sleep(0.5)
            assert stored_updates(db) == [message.update]
        await eventually(lambda: not stored_updates(db))
        assert query(db, "SELECT text FROM submissions") == [("the parcel",)]


async def test_an_update_is_not_confirmed_before_it_is_in_the_inbox(telegram, running, db):
    async with running():
        await telegram.person().ask("The first batch of a start is not begun until it is confirmed.")
        with write_lock(f"{db}-inbox"):
            message = telegram.person().say("the parcel")
            await message.answer()
            await asyncio.sleep(0.5)
            assert message.update in telegram.updates.pending
        await telegram.confirmed()
