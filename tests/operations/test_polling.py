"""The standalone bot at work: its menu, its order, its pace and its bounds."""

import asyncio
from itertools import count
from math import inf

from moodbayes.server import desk, pacing
from tests.operations.harness import eventually, letters, taught, write_lock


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
    assert letters(db) == []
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


async def test_a_throttled_chat_stalls_no_other_and_its_backlog_is_bounded(telegram, running, monkeypatch):
    monkeypatch.setattr(desk, "MOST_IN_CHAT", 150)
    noisy, other = telegram.person(), telegram.person()
    async with running(telegram={"rate_limit": True}) as server:
        telegram.fail("sendMessage", retry_after=600, chat=noisy.chat, times=inf)
        for number in range(400):
            noisy.say(f"message {number}")
        await other.ask("anyone there?")
        await eventually(lambda: server.intake.desk.in_hand == 150)
        assert server.intake.desk.turned_away == 250


async def test_a_busy_database_stalls_no_verdict_and_unsaved_corrections_stay_unconfirmed(telegram, running, db):
    teacher, other = telegram.person(), telegram.person()
    async with running():
        with write_lock(db):
            for number in range(120):  # More than one poll can hold unconfirmed.
                last = other.say(f"message {number}")
            await last.answer()
            correction = teacher.say("/feedback negative the parcel")
            await other.ask("still there?")
            assert correction.update in telegram.updates.pending
            assert correction.answers == []
        assert "Learned" in (await correction.answer()).text
        await telegram.confirmed()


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


async def test_the_pacer_spreads_sends_over_all_chats():
    pacer, done = pacing.Pacer(), []

    async def send():
        done.append(None)

    sends = [
        asyncio.create_task(pacer.process_request(send, (), {}, "sendMessage", {"chat_id": n}, None)) for n in range(45)
    ]
    await asyncio.sleep(0)
    assert pacing.SENDS_A_SECOND <= len(done) < 45
    await asyncio.gather(*sends)
    assert len(done) == 45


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
