"""A group with insights and tags on: watching it, and each command at 10,000 kept messages and at ten times that."""

import asyncio
import random
import time
from collections import defaultdict
from itertools import cycle, islice
from statistics import median

from benchmarks.speed.common import report, round_trip, rows, serving
from benchmarks.streams import read_csv
from moodbayes import Analyzer
from moodbayes.insights.urgency import urgency
from moodbayes.services import mood, verdicts
from moodbayes.settings import load_settings
from moodbayes.storage.kept_messages import KeptMessage
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

KEPT, BURST, ROUNDS = 10_000, 2000, 5
COMMANDS = {"/themes 14d": 1, "/report 14d": 3, "/queue": 1, "/mood 3d": 2, "/mood export": 1, "/features tags": 1}


def run(corpora, scratch):
    asyncio.run(_run(corpora, scratch / "community.db"))


async def _run(corpora, db):
    texts = [text for text, _ in rows(corpora, "unseen/[ez][nh]_*.csv") if not text.startswith("/")]
    tagged = [(row["text"], row["label"]) for row in read_csv(corpora / "tags/en_airline_reasons.csv")[:100]]
    async with serving(db, pinned=False) as (telegram, _):
        telegram.patience = 90
        admin, figures = telegram.person(), defaultdict(list)

        async def group_with(*settings):
            group = telegram.group(admin, bot="administrator")
            for setting in settings:
                await round_trip(admin, f"/settings {setting}", to=group)
            if "insights on" in settings:
                with Analyzer(db) as analyzer:
                    analyzer.train(tagged, chat=group.id, tags=True)
            return group

        groups = [
            await group_with("mode watch"),
            await group_with("insights on"),
            await group_with("insights on", "alerts on"),
        ]
        turns = [[await watch(telegram, each, texts[at * BURST :][:BURST]) for each in groups] for at in range(ROUNDS)]
        plain, tagging, full = map(median, zip(*turns, strict=True))
        report("watching with insights and tags", tagging, plain, "with tallies alone", "a second")
        report("watching with insights, alerts and tags", full, plain, "with tallies alone", "a second")
        for times in (1, 10):
            group = await group_with("insights on")
            await asyncio.to_thread(_keep, db, group.id, list(islice(cycle(texts), KEPT * times)))
            for command, answers in COMMANDS.items():
                figures[command].append(
                    median([await round_trip(admin, command, answers=answers, to=group) for _ in range(3)])
                )
            figures["/tag"].append(
                median([await round_trip(admin, f"/tag other {text}", to=group) for text in texts[:9]])
            )
            figures["/settings insights off"].append(await round_trip(admin, "/settings insights off", to=group))
    for name, (usual, tenfold) in figures.items():
        print(f"| {name} | {usual:,.3f} | {tenfold:,.3f} |")


async def watch(telegram, group, texts):
    """A chat's updates are handled in order, so the answer to a last command marks the end."""
    people, start = cycle([telegram.person() for _ in range(100)]), time.perf_counter()
    for text in texts:
        next(people).say(text, to=group)
    await round_trip(next(people), "/start", to=group)
    return len(texts) / (time.perf_counter() - start)


def _keep(db, chat_id, texts):
    chance, now = random.Random(0), int(time.time())
    with Store(load_settings(db=db)) as store:
        for number, (text, verdict) in enumerate(
            zip(texts, verdicts.classify(store, ModelKey(chat_id), texts), strict=True)
        ):
            sent_at, topic, sender = now - chance.randrange(13 * 86400), chance.randrange(4), chance.randrange(2000)
            store.buffer.add(
                KeptMessage(chat_id, 10**6 + number, sent_at, topic, sender, None, text, urgency(text, verdict))
            )
            mood.tally(store, chat_id, topic, sent_at, verdict)
            if not number % 5000:
                store.buffer.flush()
