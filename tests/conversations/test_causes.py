"""Alerts that say why, and /mood, /themes and /report around a release."""

import asyncio
import csv
import random
from datetime import UTC, datetime, timedelta
from itertools import cycle

import pytest

from moodbayes.commands.alerts import ALERTS, BURSTS
from tests.samples import ENGLISH, OUTAGE, written

NOW = datetime.now(UTC)


class Forum:
    def __init__(self, bot, telegram, admin):
        self.bot, self.chance = bot, random.Random(0)
        self.chat = telegram.group(admin, forum=True, bot="administrator")
        self.app, self.shop = self.chat.topic("📱 Mobile app"), self.chat.topic("Shop")
        self.people = cycle([telegram.person() for _ in range(30)])

    async def talk(self, topic, subjects, number, hours_ago, hours, person=None):
        for at in range(number):
            date = NOW - timedelta(hours=hours_ago - hours * at / number)
            (person or next(self.people)).say(written(self.chance.choice(subjects), self.chance), to=topic, date=date)
        await self.bot.idle()
        for job in (ALERTS, BURSTS):
            await self.bot.run_job(job, 0)


@pytest.fixture
async def forum(bot, telegram, admin):
    made = Forum(bot, telegram, admin)
    await bot.ask(admin, "/start")
    await bot.ask(admin, "/settings insights on", to=made.chat)
    for topic in (made.app, made.shop):
        await made.talk(topic, list(ENGLISH.values()), 120, 140, 66)
    return made


async def test_a_burst_is_named_once_with_its_topic_and_links_though_the_share_barely_moves(
    bot, telegram, admin, forum
):
    await forum.talk(forum.shop, list(ENGLISH.values()), 100, 70, 68)
    await bot.ask(admin, "/settings alerts on", to=forum.chat)
    await forum.talk(forum.shop, [(["Football"], ["tonight", "on the radio", "at nine"])], 12, 9, 0.5)
    await forum.talk(forum.app, [OUTAGE], 8, 2, 1)
    [alert] = await telegram.until(lambda: [each for each in admin.chat.sent if "Many are" in each.text])
    assert "password" in alert.text.splitlines()[1] and "Mostly in 📱 Mobile app" in alert.text
    assert alert.html.count(f'href="https://t.me/c/{-forum.chat.id - 10**12}/{forum.app.id}/') == 3
    await forum.talk(forum.app, [OUTAGE], 4, 0.3, 0.2)
    assert [each for each in admin.chat.sent if "Many are" in each.text] == [alert]
    assert "Waiting for an answer" in (await bot.press(admin, alert, "Who is waiting")).sent[0].text


async def test_a_jump_names_what_the_complaints_are_about(bot, telegram, admin, member, forum):
    events = asyncio.Queue()
    bot.plugin.on_alert(events.put)
    await bot.ask(admin, "/settings alerts on", to=forum.chat)
    await forum.talk(forum.shop, [ENGLISH["refund"]], 30, 0.4, 0.3, member)
    [alert] = await telegram.until(lambda: admin.chat.sent[1:])
    assert (
        "has turned" in alert.text and "complaints are about “refund”" in alert.text and "Mostly in Shop" in alert.text
    )
    event = await asyncio.wait_for(events.get(), telegram.patience)
    assert (event.chat_id, event.theme, event.topic, len(event.examples)) == (forum.chat.id, "refund", "Shop", 3)
    assert event.negative_share > event.usual_share


async def test_a_release_shows_in_its_topic_by_length_date_or_reply(bot, admin, forum):
    release = admin.say("Version 2 is out", to=forum.app, date=NOW - timedelta(hours=72))
    await forum.talk(forum.shop, list(ENGLISH.values()), 150, 71, 70)
    await forum.talk(forum.app, [OUTAGE, OUTAGE, ENGLISH["refund"]], 60, 71, 70)
    admin.say("Looking into it", reply_to=forum.chat.messages[max(forum.chat.messages)], date=NOW)

    mood = await bot.ask(admin, "/mood", reply_to=release)
    assert "Mood since" in mood.text and "more than chance" in mood.text
    assert [line.endswith("📉") for line in mood.text.splitlines()[-2:]] == [False, True]
    assert "3 days · 📱 Mobile app" in (await bot.ask(admin, "/mood mobile 3d", to=forum.chat)).text
    [exported] = (await bot.press(admin, mood, "Export")).sent
    rows = list(csv.DictReader(exported.document.decode("utf-8-sig").splitlines()))
    assert sum(int(row[name]) for row in rows for name in ("negative", "neutral", "positive", "unsure")) == 212
    first, last = (f"{NOW - timedelta(days=days):%Y-%m-%d}" for days in (5, 4))
    assert (await bot.ask(admin, f"/mood {first} to {last}", to=forum.chat)).text.startswith("Mood, ")
    assert "within the last 90 days" in (await bot.ask(admin, "/mood 200d", to=forum.chat)).text

    summary, picture, page = await bot.answers(admin.say("/report", reply_to=release))
    assert "In 📱 Mobile app, negative messages went" in summary.text and "password" in summary.text
    assert "usually had it within 2 h" in summary.text and picture.photo and b'href="https://t.me/c/' in page.document
    assert "password" not in (await bot.ask(admin, "/themes shop", to=forum.chat)).text

    themes = await bot.ask(admin, "/themes 3d", to=forum.chat)
    assert "is a tag now" in (await bot.press(admin, themes, "🏷 password")).sent[0].text
    assert (
        "password"
        in (await bot.ask(admin, "/sentiment cannot sign in to my account", to=forum.chat)).text.split("🏷")[1]
    )
    assert not {text for (text,) in bot.rows("SELECT text FROM examples")} & set(bot.kept())
