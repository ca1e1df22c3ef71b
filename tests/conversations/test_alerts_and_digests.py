"""Alerts and digests."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from moodbayes.commands.alerts import ALERTS
from moodbayes.commands.digests import DIGESTS
from moodbayes.services.alerts import find_jump
from moodbayes.services.mood import Tally, total
from tests.conversations.harness import ANGRY, HAPPY

NOW = datetime.now(UTC).replace(minute=50)


@pytest.fixture
async def talk(bot, telegram, admin, member, group):
    """Says texts in a watched group whose norm is one negative message in ten, and returns the alerts so far."""

    async def talk(texts, hours):
        for text in texts:
            member.say(text, to=group, date=NOW + timedelta(hours=hours))
        await bot.idle()
        await bot.run_job(ALERTS, 0)
        await telegram.settle()
        return [sent for chat in telegram.chats.values() for sent in chat.sent if "has turned" in sent.text]

    await bot.ask(admin, "/start")
    await bot.ask(admin, "/settings mode watch", to=group)
    await talk([ANGRY] * 10 + [HAPPY] * 90, -24)
    return talk


async def test_a_jump_alerts_the_admins_in_private_once_until_the_cool_down_ends(bot, telegram, talk, admin, group):
    await bot.ask(admin, "/settings alerts on", to=group)
    assert await talk([ANGRY] * 3 + [HAPPY] * 27, -3) == []
    await talk([ANGRY] * 20, 0)
    alert = await telegram.until(lambda: admin.chat.sent[1:])
    assert "Community" in alert[0].text and "usual 10%" in alert[0].text
    assert await talk([ANGRY] * 20, 2) == alert
    await talk([ANGRY] * 30, 7)
    await telegram.until(lambda: admin.chat.sent[2:], 20)
    assert len(admin.chat.sent) == 3


async def test_no_alert_unless_chosen_or_on_a_few_messages(bot, talk, admin, group):
    assert await talk([ANGRY] * 20, 0) == []
    await bot.ask(admin, "/settings alerts on", to=group)
    assert await talk([ANGRY] * 8, 8) == []


async def test_a_quiet_chat_is_judged_over_six_hours_and_alerted_once(bot, telegram, talk, admin, group):
    await bot.ask(admin, "/settings alerts on", to=group)
    for hours in range(5):
        await talk([ANGRY] * 4, hours)
    [alert] = await telegram.until(lambda: admin.chat.sent[1:])
    assert "within 6 h" in alert.text
    assert await talk([ANGRY] * 12, 9.1) == [alert]


def test_a_share_that_is_a_jump_in_a_steady_chat_is_none_where_the_mood_comes_in_waves():
    def alert(hourly_negatives):
        hours = [Tally(bad, 200 - bad) for bad in hourly_negatives * 200] + [Tally(100, 100)]
        return find_jump(lambda start, end: total(hours[start // 3600 : end // 3600]), len(hours) * 3600 - 1, 0)

    assert alert([50, 50]).recent == Tally(100, 100)
    assert alert([20, 80]) is None


async def test_an_alert_that_reaches_no_admin_goes_to_the_chat(bot, telegram, talk, admin, group):
    await bot.ask(admin, "/settings alerts on", to=group)
    telegram.fail("sendMessage", 403, reason="bot was blocked by the user", chat=admin.chat)
    await talk([ANGRY] * 20, 0)
    await telegram.until(lambda: "has turned" in group.sent[-1].text)


@pytest.mark.parametrize(("digest", "title"), [("daily", "24 hours"), ("weekly", "7 days")])
async def test_a_digest_comes_once_at_nine_local_time(bot, admin, member, group, digest, title):
    for setting in ("mode watch", "timezone Tokyo", f"digest {digest}"):
        await bot.ask(admin, f"/settings {setting}", to=group)
    [(due,)] = bot.rows("SELECT digest_at FROM chats")
    local = datetime.fromtimestamp(due, ZoneInfo("Asia/Tokyo"))
    assert (local.hour, local.minute) == (9, 0) and (digest == "daily" or local.weekday() == 0)
    said = member.say(HAPPY, to=group, date=local - timedelta(hours=12))
    await bot.idle()

    await bot.run_job(DIGESTS, due - 1)
    assert said.answers == []
    await bot.run_job(DIGESTS, due)
    await bot.run_job(DIGESTS, due + 60)
    words, picture = said.answers
    assert title in words.text and "Messages: 1 " in words.text and picture.photo

    await bot.run_job(DIGESTS, due + 7 * 86400)
    assert len(said.answers) == 2, "a period without messages has no digest"


async def test_a_digest_is_in_the_owners_language_unless_the_chat_has_one(bot, telegram):
    owner = telegram.person(language_code="zh-hans")
    for chat in (owner.chat, telegram.group(owner, bot="administrator")):
        await bot.ask(owner, "/settings mode watch", to=chat)
        await bot.ask(owner, "/settings digest daily", to=chat)
        [(due,)] = bot.rows(f"SELECT digest_at FROM chats WHERE id = {chat.id}")
        await bot.answers(owner.say(HAPPY, to=chat, date=datetime.fromtimestamp(due - 7200, UTC)))
        await bot.run_job(DIGESTS, due)
        assert "最近 24 小时" in chat.sent[-2].text
