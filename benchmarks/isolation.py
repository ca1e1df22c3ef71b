"""What one stranger can do to other chats, the memory and the disk, under the default limits and pacing.

python -m benchmarks.isolation CORPORA_FOLDER [SCENARIO...]    # about eight minutes; Linux
"""

import asyncio
import codecs
import csv
import gc
import io
import random
import resource
import sys
import time
from contextlib import suppress
from itertools import cycle
from math import inf
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil
import xlsxwriter

from benchmarks.speed.common import round_trip, rows, taught_database
from tests.operations.harness import Process, write_config
from tests.stand_in import Telegram

SECONDS = 40
VERDICT_GAP, CORRECTION_GAP, SAMPLE_GAP = 0.07, 0.4, 0.1
SLOW_GAP, QUICK_GAP = 2.2, 0.25  # Just inside the limit on requests.
MEMORY_CAP = 1 << 30
UPLOAD_BYTES = 20_000_000


def as_csv(pairs):
    """As many of the pairs as fit in an upload."""
    content = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(content))
    for pair in [("text", "label"), *pairs]:
        if content.tell() < UPLOAD_BYTES - 50_000:
            writer.writerow(pair)
    return content.getvalue()


def distinct_han(chance, texts, length):
    han = [chr(code) for code in range(0x4E00, 0x9FA5)]
    return [("".join(chance.choices(han, k=length)), chance.choice(["positive", "negative"])) for _ in range(texts)]


def workbook(lines):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "strings_to_urls": False}) as book:
        book.add_worksheet().write_column(0, 0, ["text", *lines])
    return content.getvalue()


class Stranger:
    """Each public method is one round of a scenario."""

    def __init__(self, telegram, files):
        self._telegram, self._files, self._chance = telegram, files, random.Random(0)
        self._person = telegram.person("stranger")
        self._groups = [telegram.group(self._person, bot="administrator") for _ in range(30)]
        self.answers = set()

    async def imports_and_undoes_reviews(self):
        await self._say("/feedback negative a lesson that stays, so that the undo has to count")
        await self._use("reviews.csv", "Train this chat")
        await self._say("/undo")

    async def imports_and_undoes_the_most_that_fits(self):
        await self._say("/feedback negative a lesson that stays, so that the undo has to count")
        await self._use("fits.csv", "Train this chat")
        await self._say(f"/feedback negative {self._chance.random()}")
        await self._say("/undo")
        await self._say("/undo")

    async def corrects_and_undoes_beside_an_import(self):
        if not self.answers:
            await self._use("reviews.csv", "Train this chat")
        await self._say(f"/feedback negative 太差了 {self._chance.random()}")
        await self._say("/undo")

    async def uploads_20_mb(self):
        for name in ("han.csv", "chinese.csv"):
            await self._use(name, "Train this chat")
            await self._use(name, "Add verdicts")

    async def asks_for_reports(self):
        for name in ("chinese.csv", "han.csv", "reviews.xlsx"):
            await self._use(name, "📊 Report")

    async def uploads_workbooks(self):
        for name in ("repeated.xlsx", "reviews.xlsx"):
            await self._use(name, "Add verdicts")

    async def imports_into_many_groups(self):
        await self._use("fits.csv", "Train this chat", self._chance.choice(self._groups))

    async def asks_to_be_forgotten(self):
        await self._use("reviews.csv", "Train this chat")
        for _ in range(3):
            await self._say("/forgetme confirm", SLOW_GAP)

    async def floods_with_long_texts(self):
        for group in self._groups:
            [(text, label)] = distinct_han(self._chance, 1, 4000)
            self._person.say(self._chance.choice([f"/feedback {label} {text}", f"/sentiment {text}"]), to=group)
        await asyncio.sleep(len(self._groups) * QUICK_GAP)

    async def opts_out_and_is_throttled(self):
        if not self.answers:
            await self._say("/privacy optout")
            self._telegram.fail("sendMessage", retry_after=600, chat=self._person.chat, times=inf)
        self._person.say("anyone there?")
        await asyncio.sleep(QUICK_GAP)

    async def _say(self, text, gap=QUICK_GAP):
        self.answers.add((await self._person.ask(text)).text[:40])
        await asyncio.sleep(gap)

    async def _use(self, name, button, chat=None):
        await asyncio.sleep(2 * SLOW_GAP)
        last = await self._person.send_document(name, self._files[name], "/file", to=chat).answer()
        if button in last.buttons:
            press = self._person.tap(last, button)
            sent = last.chat.sent
            await self._telegram.until(lambda: sent[press.sent_before :] and "⏳" not in sent[press.sent_before].text)
            await asyncio.sleep(1)
            last = [each for each in sent if each.text][-1]
        self.answers.add(f"{name}: {last.text[:60]}")


def usage(bot, folder):
    """Megabytes of memory in the bot and its workers, and of disk. Pages that they share count once."""
    memory = disk = 0
    for process in [bot, *bot.children(recursive=True)]:
        with suppress(psutil.Error):
            memory += process.memory_full_info().pss
    for path in folder.rglob("*"):
        with suppress(OSError):
            disk += path.stat().st_blocks * 512
    return memory / 1e6, disk / 1e6


async def meanwhile(telegram, pairs, one_round, sample):
    """The 99th percentile of others' verdicts, their slowest correction, and the samples taken."""
    people, remaining = cycle([telegram.person() for _ in range(50)]), cycle(pairs)

    async def rounds():
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            await one_round()

    async def steadily(gap, work):
        tasks = []
        while not running.done():
            tasks.append(asyncio.ensure_future(work()))
            await asyncio.sleep(gap)
        return await asyncio.gather(*tasks)

    running = asyncio.ensure_future(rounds())
    teachers = cycle([telegram.person() for _ in range(10)])
    verdicts, corrections, samples = await asyncio.gather(
        steadily(VERDICT_GAP, lambda: round_trip(next(people), next(remaining)[0])),
        steadily(CORRECTION_GAP, lambda: round_trip(next(teachers), "/feedback {1} {0}".format(*next(remaining)))),
        steadily(SAMPLE_GAP, lambda: asyncio.to_thread(sample)),
    )
    await running
    return quantiles(verdicts, n=100, method="inclusive")[-1], max(corrections), samples


async def measure(scenario, files, shared, pairs):
    with TemporaryDirectory() as name:
        folder = Path(name)
        async with Telegram(validate=False, privacy_mode=False) as telegram:
            telegram.patience = 300
            (db := folder / "bot.db").write_bytes(shared.read_bytes())
            settings = {
                "telegram": {"token": telegram.token, "base_url": telegram.base_url},
                "database": {"url": str(db)},
            }
            cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))}
            async with Process(write_config(folder, settings), "run", **cap) as bot:
                await telegram.person().ask("/feedback positive 今天很开心, thank you")
                process, stranger = psutil.Process(bot.pid), Stranger(telegram, files)
                _, disk_before = usage(process, folder)
                one_round = getattr(stranger, scenario) if scenario != "idle" else lambda: asyncio.sleep(1)
                verdict, correction, samples = await meanwhile(
                    telegram, pairs, one_round, lambda: usage(process, folder)
                )
                memory, disk = map(max, zip(*samples, strict=True))
                assert "Traceback" not in bot.log, bot.log
    print(*sorted(stranger.answers)[:6], sep=" / ", file=sys.stderr)
    return verdict, correction, memory, disk - disk_before


def main(corpora, *chosen):
    corpora, chance = Path(corpora), random.Random(0)
    reviews = rows(corpora, "train/zh_shopping.csv")
    files = {
        "reviews.csv": as_csv(reviews[:30_000]),
        "fits.csv": as_csv(distinct_han(chance, 45_000, 7)),
        "han.csv": as_csv(distinct_han(chance, 700, 10_000)),
        "chinese.csv": as_csv(rows(corpora, "t[er]*/zh_*.csv")),
        "reviews.xlsx": workbook(text for text, _ in reviews[:30_000]),
        "repeated.xlsx": workbook(5000 * [distinct_han(chance, 1, 20_000)[0][0]]),
    }
    pairs = [pair for pair in rows(corpora, "test/*.csv")[:5000] if len(pair[0]) < 1000 and pair[0][0] != "/"]
    with TemporaryDirectory() as folder:
        shared = taught_database(Path(folder, "shared.db"), rows(corpora, "unseen/[ez][nh]_*.csv")[:10_000])
        gc.freeze()  # A collection in this process would count against the bot.
        print("| The stranger | Others' verdicts, ms | Times idle | Slowest correction, s | Memory, MB | Disk, MB |")
        idle = None
        for scenario in ["idle", *(chosen or (name for name in vars(Stranger) if not name.startswith("_")))]:
            verdict, correction, memory, disk = asyncio.run(measure(scenario, files, shared, pairs))
            idle = idle or verdict
            cells = f"{1000 * verdict:.0f} | {verdict / idle:.1f} | {correction:.2f} | {memory:.0f} | {disk:.0f}"
            print(f"| {scenario.replace('_', ' ')} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
