"""Through the bot, over HTTP to the stand-in, with pacing off."""

import asyncio
import gc
import sys
import time
from collections import Counter
from itertools import cycle
from statistics import median, quantiles

from benchmarks.speed.common import (
    MOODBAYES,
    OPERATOR,
    in_cipher,
    report,
    round_trip,
    rows,
    serving,
    taught_database,
    write_csv,
)
from moodbayes import Analyzer

BURST, ROUNDS = 3000, 7
ROUND_TRIPS = 400
TAUGHT = 10_000
# A message every 20 ms, whether or not the last was answered: more than Telegram would let a bot answer.
STEADY_GAP = 0.02


def run(corpora, scratch):
    asyncio.run(_run(corpora, scratch))


async def _run(corpora, scratch):
    fresh = [pair for pair in rows(corpora, "test/*.csv") if len(pair[0]) < 1000 and not pair[0].startswith("/")]
    texts, training = [text for text, _ in fresh], rows(corpora, "train/*.csv")
    usual = taught_database(scratch / "usual.db", rows(corpora, "unseen/[ez][nh]_*.csv")[:TAUGHT])

    await _beside_echo_bots(usual, texts)
    async with serving(usual) as (telegram, process):
        await _throughput(telegram, texts[:BURST])
        verdict, feedback = await _latencies(telegram, fresh)
        report("/feedback, median", feedback, verdict, "a verdict", "ms", 2)
        print(f"memory while serving: {process.memory_info().rss / 2**20:.0f} MB")

    english = 2 * rows(corpora, "train/en_*.csv")
    ciphered = [pair for start in range(0, 10 * TAUGHT, 100) for pair in in_cipher(english[start : start + 100], start)]
    large = taught_database(scratch / "large.db", ciphered)
    async with serving(large) as (telegram, process):
        report("/feedback on the large database", (await _latencies(telegram, fresh))[1], feedback, "usual", "ms", 2)
        print(f"memory while serving it: {process.memory_info().rss / 2**20:.0f} MB")
    report("its vocabulary", _vocabulary(large), _vocabulary(usual), "usual", "words")

    await _under_load(usual, texts, write_csv(scratch / "import.csv", training[:100_000]))


async def _beside_echo_bots(db, texts):
    """They take turns, so that a slow spell of the machine falls on all of them."""
    echo = (sys.executable, "-m", "benchmarks.speed.echo_bot")
    async with serving(db) as ours, serving(db, (*echo, "1")) as serial, serving(db, (*echo, "8")) as concurrent:
        rates = {telegram: [] for telegram, _ in (ours, serial, concurrent)}
        for turn in range(ROUNDS + 1):
            for telegram, measured in rates.items():
                measured.append(await _throughput(telegram, texts[turn * BURST : (turn + 1) * BURST]))
    rate, *echoes = (median(measured[1:]) for measured in rates.values())
    report("verdicts through the bot", rate, max(echoes), "echo bot", "a second")


async def _throughput(telegram, texts):
    people = cycle([telegram.person() for _ in range(100)])
    start, chats = time.perf_counter(), Counter(next(people).say(text).chat for text in texts)
    for chat, expected in chats.items():
        await telegram.until(lambda chat=chat, expected=expected: len(chat.sent) >= expected)
    return len(texts) / (time.perf_counter() - start)


async def _latencies(telegram, pairs):
    """Median milliseconds for a verdict, and for the correction that follows it."""
    person, verdicts, corrections = telegram.person(), [], []
    for text, label in pairs[-ROUND_TRIPS - 100 : -100]:
        verdicts.append(await round_trip(person, text))
        corrections.append(await round_trip(person, f"/feedback {label}"))
    return 1000 * median(verdicts), 1000 * median(corrections)


async def _under_load(db, texts, file):
    gc.freeze()  # A collection in this process, which holds the corpora, would count against the bot.
    async with serving(db, pinned=False) as (telegram, _):
        operator, remaining = telegram.person(id=OPERATOR), cycle(texts)
        people = cycle([telegram.person() for _ in range(20)])

        async def slowest_during(work):
            task, trips = asyncio.ensure_future(work), []
            while not task.done():
                trips.append(asyncio.ensure_future(round_trip(next(people), next(remaining))))
                await asyncio.sleep(STEADY_GAP)
            await task
            return 1000 * quantiles(await asyncio.gather(*trips), n=100, method="inclusive")[-1]

        async def import_in_chat():
            preview = await operator.send_document(file.name, content).answer()
            await operator.press(preview, "Train this chat")
            await telegram.until(lambda: "Learned" in operator.chat.sent[-1].text)

        async def import_by_command():
            await (
                await asyncio.create_subprocess_exec(*MOODBAYES, "train", file, "--db", db, stdout=-3, stderr=-3)
            ).wait()

        async def figures():
            for command in ("/stats", "/mood") * 6:
                await round_trip(operator, command, answers=2)

        content = file.read_bytes()
        await round_trip(operator, "今天很开心, thank you")
        await slowest_during(asyncio.sleep(1))
        idle = await slowest_during(asyncio.sleep(15))
        for name, work in (
            ("/stats and charts", figures),
            ("an import in chat", import_in_chat),
            ("`train`", import_by_command),
        ):
            report(f"99th percentile during {name}", await slowest_during(work()), idle, "idle", "ms", 1)


def _vocabulary(db):
    with Analyzer(db) as analyzer:
        return len(analyzer.features(10**9, all_words=True))
