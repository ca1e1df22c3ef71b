"""What one person or chat may store, and whom the bot serves."""

import random

import pytest

from moodbayes import Analyzer
from moodbayes.chat import uploads, workers
from moodbayes.commands.privacy import TRIM
from moodbayes.services import privacy
from tests.conversations.harness import ANGRY, HAPPY, as_csv

TEN = {"stored_examples": 10}


def rows(number, name="parcel"):
    return as_csv([(("positive", "negative")[n % 2], f"{name} {n}") for n in range(number)])


def distinct_han(length):
    return "".join(chr(code) for code in random.Random(length).choices(range(0x4E00, 0x9FA5), k=length))


async def use(bot, person, content, button="Train this chat", **where):
    [preview] = await bot.answers(person.send_document("rows.csv", content, "/file", **where))
    return (await bot.press(person, preview, button)).sent[-1].text


async def test_a_persons_quota_holds_across_chats_and_undo_makes_room(start, telegram, admin, member, group):
    async with start(limits=TEN) as bot:
        assert "more than I can store" in await use(bot, admin, rows(11))
        assert "Learned and stored 8" in await use(bot, admin, rows(8))
        assert "You have no room" in await use(bot, admin, rows(3), to=group)
        group.promote(admin, anonymous=True)
        assert "You have no room" in await use(bot, admin, rows(3), to=group)
        await bot.ask(admin, "/undo")
        assert "Learned and stored 3" in await use(bot, admin, rows(3), to=group)
        await bot.ask(admin, "/forgetme confirm")
        assert bot.taught(group) == {}


async def test_a_chats_quota_holds_across_people_and_leaves_room_for_corrections(start, admin, member, group):
    async with start(limits=TEN) as bot:
        group.promote(member)
        await use(bot, admin, rows(10), to=group)
        assert "This chat has no room" in await use(bot, member, rows(1, "other"), to=group)
        assert "Learned" in (await bot.ask(member, "/feedback negative one more", to=group)).text
        assert "no room" in (await bot.ask(member, "/feedback negative and another", to=group)).text
        assert len(bot.taught(group)) == 11


async def test_anonymous_admins_share_a_quota_and_can_still_tap(start, telegram, admin):
    async with start(limits=TEN) as bot:
        answers = []
        for _ in range(3):
            group = telegram.group(admin, bot="administrator")
            group.promote(admin, anonymous=True)
            answers.append((await bot.ask(admin, "/feedback negative the parcel", to=group)).text)
        assert ["Learned" in answer for answer in answers] == [True, True, False]
        await bot.press(admin, await bot.ask(admin, f"/sentiment {HAPPY}", to=group), "Neutral")
        assert bot.taught(group) == {HAPPY: "neutral"}


async def test_what_is_learned_counts_as_well_as_the_text(start, member):
    async with start(limits={"stored_megabytes": 1}) as bot:
        content = as_csv([("positive", distinct_han(10_000)), ("negative", distinct_han(10_001))])
        assert len(content) < 100_000 and "more than I can store" in await use(bot, member, content)
        assert bot.rows("SELECT * FROM lessons") == []


async def test_operators_have_no_quota_and_use_up_no_chats(start, operator, member, db):
    async with start(limits=TEN) as bot:
        assert "Learned and stored 30" in await use(bot, operator, rows(30))
        with Analyzer(db) as analyzer:
            analyzer.train([(f"text {n}", "neutral") for n in range(30)], chat=member.id)
        assert "Learned and stored 10" in await use(bot, member, rows(10))


async def test_only_a_persons_latest_texts_are_kept_for_correcting(bot, admin, member, monkeypatch, telegram):
    monkeypatch.setattr(privacy, "KEPT_CHARACTERS", 2500)
    await bot.ask(admin, HAPPY)
    for number in range(5):
        await bot.ask(member, f"{number} " + "long " * 200)
    await bot.run_job(TRIM, telegram.timestamp())
    assert sorted(text[:1] for [text] in bot.rows("SELECT text FROM submissions")) == ["3", "4", HAPPY[:1]]


async def test_a_result_cannot_outgrow_its_room_on_the_disk(bot, member, monkeypatch):
    monkeypatch.setattr(uploads, "_MAX_RESULT_BYTES", 20_000)
    assert "too large" in await use(bot, member, rows(3000), "Add verdicts")
    assert not list(bot.db.parent.glob(".moodbayes-scratch*"))


@pytest.mark.skipif(workers.sys.platform != "linux", reason="only Linux enforces the limit")
async def test_running_out_of_memory_is_one_line(bot, member, monkeypatch, caplog):
    [preview] = await bot.answers(member.send_document("rows.csv", as_csv([("positive", distinct_han(10_000))] * 300)))
    monkeypatch.setattr(workers, "JOB_MEMORY_BYTES", 1)
    assert "not enough memory" in (await bot.press(member, preview, "Evaluate")).sent[-1].text
    assert "Traceback" not in caplog.text
    monkeypatch.undo()
    assert "Accuracy" in (await bot.press(member, preview, "Evaluate")).sent[-1].text


async def test_a_large_undo_is_counted_in_a_worker_and_a_small_one_beside_it_is_not(bot, member, monkeypatch):
    await bot.ask(member, "/feedback negative 太差了")
    await use(bot, member, as_csv([("positive", distinct_han(15_000)), ("negative", distinct_han(15_001))]))
    submitted, submit = [], workers.submit
    monkeypatch.setattr(workers, "submit", lambda job, **how: submitted.append(job) or submit(job, **how))
    imported = bot.rows("SELECT revision, part FROM segments WHERE imported")
    await bot.ask(member, "/feedback positive 太好了")
    await bot.ask(member, "/undo")
    assert not submitted and bot.rows("SELECT revision, part FROM segments WHERE imported") == imported
    assert "2 examples" in (await bot.ask(member, "/undo")).text
    assert len(submitted) == 1 and bot.taught(member.chat) == {"太差了": "negative"}


async def test_an_operator_can_close_the_bot_to_all_but_named_users_and_chats(
    start, telegram, operator, admin, member, group
):
    other_group = telegram.group(admin, member, bot="administrator")
    async with start() as bot:
        await bot.ask(admin, "/settings mode watch", to=other_group)
    async with start(access={"users": [admin.id], "chats": [group.id]}) as bot:
        for person, chat in ((operator, operator.chat), (admin, admin.chat), (admin, other_group), (member, group)):
            assert "Negative" in (await bot.ask(person, f"/sentiment {ANGRY}", to=chat)).text
        for chat in (member.chat, other_group):
            assert (await bot.ask(member, f"/feedback negative {HAPPY}", to=chat)).text.endswith(f"this id: {chat.id}")
        assert "private" in (await member.send_document("rows.csv", rows(2)).answer()).text
        await bot.answers(admin.say(HAPPY, to=other_group))
        assert (bot.tallied(other_group), bot.rows("SELECT * FROM lessons")) == (0, [])
        assert (
            "Done" in (await bot.press(member, question := await bot.ask(member, "/forgetme"), "Yes") and question).text
        )
