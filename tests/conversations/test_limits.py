from datetime import UTC, datetime, timedelta

import pytest

from moodbayes.services import rate_limits
from tests.conversations.harness import HAPPY

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def stopped_clock(telegram):
    telegram.now = NOON


async def test_a_flood_is_told_once_then_ignored_for_the_minute(start, telegram, admin, member, operator):
    async with start(limits={"requests_per_minute": 3}) as bot:
        for person in [member, operator] * 8 + [admin]:
            person.say(HAPPY)
        await bot.idle()
        assert ["too many" in sent.text for sent in member.chat.sent] == [False, False, False, True]
        assert (len(operator.chat.sent), len(admin.chat.sent)) == (8, 1)

        member.say(HAPPY, date=NOON - timedelta(hours=1))
        await bot.idle()
        assert await bot.answers(member.say(HAPPY)) == []
        telegram.now += timedelta(minutes=1)
        assert "Positive" in (await bot.ask(member, HAPPY)).text


async def test_a_backlog_is_not_a_flood(start, member):
    for minutes in range(6):
        member.say(HAPPY, date=NOON + timedelta(minutes=minutes))
    async with start(limits={"requests_per_minute": 2}) as bot:
        await bot.idle()
    assert ["Positive" in sent.text for sent in member.chat.sent] == [True] * 6


async def test_a_flood_that_lasts_is_ignored_for_the_day(start, telegram, admin, member):
    async with start(limits={"requests_per_minute": 1}) as bot:
        for _ in range(63):
            member.say(HAPPY)
            telegram.now += timedelta(minutes=1)
        await bot.idle()
        assert ["for one day" in sent.text for sent in member.chat.sent] == [False] * 60 + [True]
        assert "Positive" in (await bot.ask(admin, HAPPY)).text
        telegram.now += timedelta(days=1)
        assert "Positive" in (await bot.ask(member, HAPPY)).text


async def test_one_person_adds_only_so_many_tallies_a_day(start, telegram, monkeypatch, admin, member, group):
    monkeypatch.setattr(rate_limits, "NEW_TALLIES_A_DAY", 3)
    async with start() as bot:
        await bot.ask(admin, "/settings mode watch", to=group)
        for _ in range(5):
            telegram.now += timedelta(minutes=15)
            member.say(HAPPY, to=group)
            member.say(HAPPY, to=group)
        await bot.idle()
        assert bot.tallied(group) == 3 * 2
        admin.say(HAPPY, to=group)
        member.say(HAPPY, to=group)
        await bot.idle()
        assert bot.tallied(group) == 3 * 2 + 2


async def test_a_member_cannot_use_up_a_groups_messages(start, admin, member, group):
    async with start(limits={"requests_per_minute": 30}) as bot:
        for number in range(10):
            member.say(f"/sentiment {HAPPY}", to=group)
            admin.say(f"/feedback neutral text {number}", to=group)
        await bot.idle()
        assert sum(sent.reply_to.author is member for sent in group.sent) == 3 + 1
        assert len(bot.taught(group)) == 10
        assert "Positive" in (await bot.ask(member, HAPPY)).text


async def test_talking_in_a_watched_group_is_not_limited(start, admin, member, group):
    async with start(limits={"requests_per_minute": 2}) as bot:
        await bot.ask(admin, "/settings mode watch", to=group)
        for _ in range(10):
            member.say(HAPPY, to=group)
        await bot.idle()
        assert bot.tallied(group) == 10


async def test_a_member_has_only_so_many_suggestions_waiting(start, member, group):
    async with start(limits={"pending_suggestions": 2}) as bot:
        replies = [await bot.ask(member, f"/feedback neutral text {number}", to=group) for number in range(3)]
        assert "2 suggestions waiting" in replies[2].text
        assert len(bot.rows("SELECT * FROM suggestions")) == 2
