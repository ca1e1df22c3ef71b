"""The standalone bot at work: its menu, its order, its pace and its bounds."""

import asyncio
import time
from itertools import count
from math import inf

import pytest

from moodbayes.chat.runtime import current_account
from moodbayes.server import backlog, pacing
from tests.operations.harness import eventually, stored_updates, taught, write_lock


async def test_menus_are_set_for_each_language_and_audience(telegram, running):
    async with running():
        await telegram.until(lambda: len(telegram.commands) >= 6)
    private, members, admins = (
        telegram.commands[scope, ""] for scope in ("all_private_chats", "all_group_chats", "all_chat_administrators")
    )
    assert "feedback" in members
    assert "settings" not in members
    assert "settings" in admins
    assert "undo" in private
    assert "teach" not in private
    assert telegram.commands["all_private_chats", "zh"]["feedback"] != private["feedback"]
    assert telegram.rejections == []


async def test_a_refused_menu_does_not_stop_the_bot(telegram, running, caplog):
    telegram.fail("setMyCommands", 400, times=inf)
    async with running():
        assert "Positive" in (await telegram.person().ask("I love it, thank you")).text
    assert "command menu" in caplog.text


async def test_a_backlog_is_handled_in_order(telegram, running, db):
    person = telegram.person()
    for number in range(60):
        person.say(f"parcel {number}")
        last = person.say("/feedback negative")
    async with running():
        await last.answer()
    assert taught(db, person.id) == [(f"parcel {number}", "negative") for number in range(60)]
    assert stored_updates(db) == []
    assert not telegram.updates.pending


async def test_an_update_delivered_twice_is_answered_once(telegram, running):
    person = telegram.person()
    async with running():
        first = person.say("/feedback positive the first")
        telegram.redeliver(first)
        await first.answer()
        telegram.redeliver(first)
        await person.ask("the last")
    assert len(person.chat.sent) == 2


async def test_ids_may_start_afresh(telegram, running, db):
    person = telegram.person()
    async with running():
        first = person.say("/feedback positive before")
        await first.answer()
        for lowest in (first.update["update_id"], 5):
            await telegram.confirmed()
            telegram.updates.ids = count(lowest)
            await person.ask(f"/feedback positive after {lowest}")
    assert len(taught(db, person.id)) == 3


async def test_an_unreadable_update_is_skipped(telegram, running, caplog):
    telegram.updates.add("message", {"text": "a secret, and no chat"})
    async with running():
        await telegram.person().ask("hello")
        await telegram.confirmed()
    assert caplog.text.count("could not be read") == 1


async def test_a_throttled_person_stalls_no_other_and_their_backlog_is_bounded(telegram, running, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_UPDATES", 150)
    noisy, other = telegram.person(), telegram.person()
    async with running(telegram={"rate_limit": True}) as server:
        telegram.fail("sendMessage", retry_after=600, chat=noisy.chat, times=inf)
        for number in range(400):
            noisy.say(f"message {number}")
        await other.ask("anyone there?")
        await eventually(lambda: server.inbox.scheduler.backlog.size == 150)
        assert server.inbox.scheduler.backlog.refused == 250


async def test_one_person_cannot_fill_the_inbox_through_many_chats(telegram, running, db, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_CHARACTERS", 50_000)
    noisy = telegram.person()
    async with running():
        telegram.hang("sendMessage", times=inf)
        for _ in range(60):
            noisy.say("/sentiment " + "long " * 800, to=telegram.group(noisy))
        await telegram.confirmed()
        assert 5 < len(stored_updates(db)) < 15


@pytest.mark.parametrize("flood", ["watched", "/help"])
async def test_an_admins_command_gets_past_a_flood_in_the_group(telegram, running, db, monkeypatch, flood):
    monkeypatch.setattr(backlog, "MAX_UPDATES", 20)
    admin, member = telegram.person(), telegram.person()
    group = telegram.group(admin, member)
    async with running() as server:
        await admin.ask("/settings mode watch", to=group)
        stuck = telegram.hang("sendMessage")
        member.say("/help", to=group)
        for number in range(50):
            member.say(f"{flood} {number}", to=group)
        correction = admin.say("/feedback negative the parcel", to=group)
        await telegram.confirmed()
        stuck.end()
        await telegram.until(lambda: any(sent.reply_to is correction for sent in group.sent))
        assert server.inbox.scheduler.backlog.refused >= 30
    assert taught(db, group.id) == [("the parcel", "negative")]


async def test_a_correction_that_waits_for_the_database_stalls_no_verdict(telegram, running, db):
    teacher, other = telegram.person(), telegram.person()
    async with running():
        with write_lock(db):
            correction = teacher.say("/feedback negative the parcel")
            for number in range(120):
                await other.ask(f"message {number}", timeout=5)
            assert correction.update in stored_updates(db)
            assert correction.answers == []
        assert "Learned" in (await correction.answer()).text
    offsets = [call.parameters["offset"] for call in telegram.calls_to("getUpdates") if call.parameters["offset"]]
    assert len(set(offsets)) >= len(offsets) - 1  # The last is confirmed once more at the stop.


async def test_a_throttled_person_who_has_opted_out_stalls_no_verdict(telegram, running):
    person, other = telegram.person(), telegram.person()
    async with running():
        await person.ask("/privacy optout")
        telegram.fail("sendMessage", retry_after=600, chat=person.chat, times=inf)
        throttled = person.say("private words")
        await telegram.until(lambda: throttled.update not in telegram.updates.pending, timeout=3)
        await other.ask("anyone there?", timeout=3)


async def test_the_pacer_holds_back_only_a_groups_sends():
    pacer, done = pacing.Pacer(), []

    async def call(endpoint, chat_id):
        async def send():
            done.append((endpoint, chat_id))

        await pacer.process_request(send, (), {}, endpoint, {"chat_id": chat_id}, None)

    crowd = [asyncio.create_task(call("sendMessage", -1)) for _ in range(25)]
    await asyncio.gather(call("getChatAdministrators", -1), call("sendMessage", -2), call("sendPhoto", 3))
    assert done.count(("sendMessage", -1)) == pacing.GROUP_SENDS_A_MINUTE
    for task in crowd:
        task.cancel()


async def send_at_once(pacer, chats, done):
    async def send():
        done.append(time.monotonic())

    await asyncio.gather(*(pacer.process_request(send, (), {}, "sendMessage", {"chat_id": n}, None) for n in chats))


async def test_the_pacer_keeps_every_second_within_the_limit():
    done = []
    await send_at_once(pacing.Pacer(), range(70), done)
    assert len(done) == 70
    assert min(later - earlier for earlier, later in zip(done, done[pacing.SENDS_A_SECOND :], strict=False)) > 0.99


async def test_one_person_cannot_use_up_the_pace():
    pacer, theirs, others = pacing.Pacer(), [], []

    async def flood():
        current_account.set(7)
        await send_at_once(pacer, range(100), theirs)

    flooding = asyncio.create_task(flood())
    await eventually(lambda: theirs)
    await send_at_once(pacer, range(15), others)
    assert (len(theirs), len(others)) == (pacing.PERSON_SENDS_A_SECOND, 15)
    flooding.cancel()


async def test_files_go_both_ways(telegram, running):
    person = telegram.person()
    async with running():
        preview = await person.send_document("评论.csv", "text,label\n很好,pos\n很差,neg\n".encode()).answer()
        await person.press(preview, "Add verdicts")
        [result] = await telegram.until(lambda: [message for message in person.chat.sent if message.document])
    assert "评论" in result.file_name
    assert "很差" in result.document.decode()
    assert telegram.rejections == []


async def test_any_character_reaches_telegram_unchanged(telegram, running):
    text = 'a+b=c&d;e %41 100% #f?g/h\\ "好" 👍'
    async with running():
        assert text in (await telegram.person().ask(f"/feedback positive {text}")).text
