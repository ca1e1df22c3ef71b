"""Messages are kept only by choice, for a stated time, and go as other texts do."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from moodbayes.commands.privacy import SCRUB, SWEEP, TRIM
from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY

SECRET = "xylozorbic quandary"


async def test_only_an_announced_choice_keeps_anything_and_it_teaches_nothing(bot, telegram, admin, member):
    group = telegram.group(admin, member, bot="left")
    group.add_bot()
    group.promote_bot()
    await bot.idle()
    [greeting] = group.sent
    assert ADMINS_ONLY in (await bot.press(member, greeting, "themes and queue")).toast
    await bot.press(admin, greeting, "Mood only")
    await bot.answers(member.say(SECRET, to=group))
    assert bot.tallied(group) == 1 and SECRET.encode() not in bot.stored_bytes()
    assert "Turn on Insights" in (await bot.ask(admin, "/queue", to=group)).text

    await bot.press(admin, greeting, "Insights")
    [announcement] = (await bot.press(admin, greeting, "14 days")).sent
    assert "keep this chat's messages for 14 days" in announcement.text
    assert "id: 14 days" in (await bot.ask(member, "/privacy", to=group)).text
    await bot.answers(member.say(ANGRY, to=group))
    assert bot.kept() == [ANGRY] and bot.rows("SELECT * FROM examples") == []


@pytest.mark.parametrize("way", ["optout", "forgetme", "off", "request", "removed", "expired", "edited"])
async def test_each_way_out_erases(bot, admin, member, insightful, way):
    said = member.say(SECRET, to=insightful)
    if way != "edited":
        admin.forward(said, to=insightful)
    await bot.idle()
    assert SECRET in bot.kept()
    commands = {"optout": "/privacy optout", "forgetme": "/forgetme confirm"}
    if way in commands:
        await bot.ask(member, commands[way])
    elif way in ("off", "request"):
        setting = "insights off" if way == "off" else "mode request"
        assert "have erased" in (await bot.ask(admin, f"/settings {setting}", to=insightful)).text
    elif way == "removed":
        insightful.remove_bot()
    elif way == "edited":
        member.edit(said, "never mind")
    await bot.idle()
    await bot.run_job(SWEEP, time.time() + (15 if way == "expired" else 13) * 86400)
    await bot.run_job(SCRUB, time.time())
    assert SECRET.encode() not in bot.stored_bytes()


async def test_nothing_is_kept_of_someone_who_opted_out_but_their_reply_still_answers(
    bot, telegram, admin, member, insightful
):
    await bot.ask(shy := telegram.person(), "/privacy optout")
    shy.say(SECRET, reply_to=member.say(ANGRY, to=insightful))
    assert "Nobody is waiting" in (await bot.ask(admin, "/queue", to=insightful)).text and bot.kept() == [ANGRY]


async def test_the_operator_can_shorten_or_forbid_it_even_afterwards(start, admin, member, group):
    async with start(privacy={"max_insight_days": 3}) as bot:
        assert "for 3 days" in (await bot.ask(admin, "/settings insights 30", to=group)).text
        await bot.answers(member.say(ANGRY, to=group))
    async with start(privacy={"max_insight_days": 0}) as bot:
        await bot.answers(member.say(HAPPY, to=group))
        await bot.run_job(SWEEP, time.time())
        assert bot.kept() == []
        for command in ("/settings insights 7", "/themes"):
            assert "does not let it keep" in (await bot.ask(admin, command, to=group)).text


async def test_a_chat_that_cannot_be_told_is_not_kept(bot, admin, member, group):
    await bot.ask(admin, "/groups", to=group)
    await bot.press(admin, await bot.ask(admin, "/groups"), "Community")
    bot.telegram.fail("sendMessage", 403, reason="not enough rights", chat=group)
    assert "couldn't tell the chat" in (await bot.ask(admin, "/settings insights on")).text
    await bot.answers(member.say(ANGRY, to=group))
    assert bot.kept() == [] and bot.tallied(group) == 0


async def test_a_flood_pushes_out_its_own_messages_and_one_persons_groups_share_a_quota(start, telegram, admin, member):
    async with start(limits={"kept_megabytes": 1}) as bot:
        groups = [telegram.group(admin, member, bot="administrator") for _ in range(2)]
        for group in groups:
            await bot.ask(admin, "/settings insights on", to=group)
        member.say(ANGRY, to=groups[0], date=datetime.now(UTC) - timedelta(hours=1))
        for number in range(14):
            flooder = telegram.person()
            for _ in range(40):
                flooder.say("差" * 4000, to=groups[number % 2])
            await bot.idle()
            await bot.run_job(TRIM, time.time())
            assert number > 5 or ANGRY in bot.kept()
        [(held, most)] = bot.rows(
            "SELECT sum(bytes), max(bytes) FROM (SELECT sum(byte_count) AS bytes FROM kept_messages GROUP BY sender_id)"
        )
        assert 900_000 < held <= 1_000_000 and most <= 100_000


async def test_a_group_that_becomes_a_supergroup_keeps_its_queue_without_false_links(bot, telegram, admin, member):
    old = telegram.group(admin, member, kind="group", bot="administrator")
    await bot.ask(admin, "/settings insights on", to=old)
    await bot.answers(member.say(ANGRY, to=old))
    waiting = await bot.ask(admin, "/queue", to=old.migrate())
    assert ANGRY in waiting.text and "href" not in waiting.html
    await bot.press(admin, waiting, "Done")
    assert "Nobody is waiting" in waiting.text
