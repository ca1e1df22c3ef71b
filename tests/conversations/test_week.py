"""A week in a busy forum, after a quieter one. The transcript and pictures are left in the test's folder."""

import csv
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from moodbayes import Analyzer
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.digests import DIGESTS
from tests.conversations.harness import as_csv

ROOT = Path(__file__).parents[2]
# Each topic's name in both languages, its share of the talk, and its weights for negative, neutral and positive.
TOPICS = [
    ({"en": "Support", "zh": "售后支持"}, 4, (3, 4, 2)),
    ({"en": "Off topic", "zh": "闲聊"}, 3, (1, 4, 4)),
    ({"en": "Releases", "zh": "新版本"}, 2, (1, 3, 6)),
]
OUTAGE_DAY = 10


def texts_by_label(language):
    corpus = ROOT.parent / "shared/corpora/test" / {"en": "en_reddit.csv", "zh": "zh_weibo.csv"}[language]
    found = {label: [] for label in SENTIMENTS}
    for path in [corpus] if corpus.exists() else sorted(ROOT.glob(f"bot/starter/supplement/{language}_*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if not row["text"].startswith("/"):
                    found[row["label"]].append(row["text"].strip())
    return found


class Forum:
    def __init__(self, bot, telegram, language):
        self.bot, self.telegram, self.random = bot, telegram, random.Random(4)
        self.texts = texts_by_label(language)
        self.owner, self.moderator, self.shy, *self.members = (
            telegram.person(name, language_code=language)
            for name in ("owner", "moderator", *(f"member {number}" for number in range(10)))
        )
        self.chat = telegram.group(self.owner, self.moderator, self.shy, *self.members, forum=True, bot="administrator")
        self.chat.promote(self.moderator)
        self.topics = [self.chat.topic(names[language]) for names, _, _ in TOPICS]
        self.watched = []

    def talk(self, start, hours, size, weights=None):
        """Returns each message with its true label."""
        said = []
        for moment in sorted(self.random.uniform(0, hours) for _ in range(size)):
            [place] = [0] if weights else self.random.choices(range(len(TOPICS)), [topic[1] for topic in TOPICS])
            [label] = self.random.choices(SENTIMENTS, weights or TOPICS[place][2])
            text, date = self.random.choice(self.texts[label]), start + timedelta(hours=moment)
            said.append((self.random.choice(self.members).say(text, to=self.topics[place], date=date), label))
        self.watched += [message for message, _ in said]
        return said

    async def press(self, person, message, data_ending):
        """By its data, which is the same in every language."""
        every = (button["callback_data"] for row in message.keyboard for button in row)
        return await self.bot.press(person, message, data=next(data for data in every if data_ending in data))

    async def teach(self, said):
        """Members ask and suggest, the moderator corrects, and the owner reviews."""
        for number, (message, label) in enumerate(said):
            asker = self.members[number]
            verdict = await self.bot.ask(asker, "/sentiment", reply_to=message)
            await self.press(self.moderator if number % 2 else asker, verdict, f":{label}")
        item = await self.bot.ask(self.owner, "/review", to=self.topics[0])
        while item.keyboard:
            [item] = (await self.press(self.owner, item, "review:")).sent

    def save(self, folder):
        with (folder / "transcript.txt").open("w", encoding="utf-8") as file:
            for chat in (self.chat, self.owner.chat):
                for sent in chat.sent:
                    name = f"{chat.type}-{sent.id}.png"
                    if sent.photo:
                        (folder / name).write_bytes(sent.photo)
                    print(name if sent.photo else sent.text, *sent.buttons, sep=" | ", end="\n\n", file=file)


@pytest.mark.parametrize(("language", "daily"), [("en", 300), ("zh", 150)])
async def test_a_week_in_a_busy_forum(start, telegram, cli, db, tmp_path, monkeypatch, language, daily):
    first_day = (datetime.now(UTC) - timedelta(days=13)).replace(hour=0, minute=0, second=0, microsecond=0)
    monkeypatch.setattr("time.time", lambda: telegram.now.timestamp())
    telegram.now = first_day
    async with start() as bot:
        forum = Forum(bot, telegram, language)
        owner, moderator, chat, support = forum.owner, forum.moderator, forum.chat, forum.topics[0]
        for admin in (owner, moderator):
            await bot.ask(admin, "/start")
        panel = await bot.ask(owner, "/settings", to=chat)
        for choice in ("mode:watch", "alerts:on", "digest:weekly"):
            await forum.press(owner, panel, choice)
        await forum.press(forum.shy, await bot.ask(forum.shy, "/privacy", to=chat), "optout")

        for day in range(14):
            morning = first_day + timedelta(days=day, hours=8)
            telegram.now = morning + timedelta(hours=1, minutes=1)
            await bot.run_job(DIGESTS, telegram.now.timestamp())
            said = forum.talk(morning, 13, int(daily * forum.random.uniform(0.7, 1.2)) // (1 if day >= 7 else 3))
            forum.shy.say("leave me out of the count", to=support)
            if day == OUTAGE_DAY:
                assert len(owner.chat.sent) == 1, "no alert on ordinary days"
                forum.talk(morning + timedelta(hours=13), 0.7, daily // 3, weights=(8, 2, 0))
                await bot.idle()
                await telegram.until(lambda: owner.chat.sent[1:], 15, "an alert")
            await bot.idle()
            telegram.now = morning + timedelta(hours=15)
            if day >= OUTAGE_DAY:
                await forum.teach([pair for label in SENTIMENTS for pair in [p for p in said if p[1] == label][:2]])
        assert len(owner.chat.sent) == 2 and len(forum.watched) > 7 * daily
        assert bot.tallied(chat) == len(forum.watched)
        assert 1 <= sum(bool(sent.photo) for sent in chat.sent) <= 2, "a digest each Monday"

        rows = [(label, text) for label in SENTIMENTS for text in forum.texts[label][-20:] if '"' not in text]
        preview = await moderator.send_document("labelled.csv", as_csv(rows), "/file", to=support).answer()
        for use in ("evaluate", "classify", "train"):
            await forum.press(moderator, preview, use)
        mixed = f"{forum.texts['positive'][0]}\n{forum.texts['negative'][0]}"
        for command in (f"/why {mixed}", "/mood day", "/mood week", "/mood month", "/stats", "/history", "/help"):
            await bot.ask(owner, command, to=support)
        await forum.press(owner, await bot.ask(owner, "/features", to=support), "chart")
        await bot.ask(owner, "/export", to=chat)
        taught = bot.taught(chat)
        assert len(list(csv.DictReader(owner.chat.sent[-1].document.decode("utf-8-sig").splitlines()))) == len(taught)
        assert (await owner.inline(mixed[:200])).results

        await forum.press(owner, panel, "mode:react")
        reacted = forum.talk(telegram.now, 0.1, 30)
        await bot.idle()
        assert "👍" in {emoji for message, _ in reacted for emoji in message.reactions}

        leaver = next(message.author for message in forum.watched if message.text in taught)
        await forum.press(leaver, await bot.ask(leaver, "/forgetme", to=chat), "forget")
        assert len(bot.taught(chat)) < len(taught)
        stored = bot.stored_bytes()
        unasked = {message.text for message in forum.watched if len(message.text) > 25}
        unasked = {text for text in unasked if text not in "".join([mixed, *taught])}
        assert not [text for text in sorted(unasked)[::10] if text.encode() in stored]
        assert {outcome for _, outcome in bot.runtime.handled} == {"done"}
        forum.save(tmp_path)
    cli("check")
    with Analyzer(db) as analyzer:
        assert not any(verdict.taught for verdict in analyzer.classify_many(list(taught))), "nothing is shared"
