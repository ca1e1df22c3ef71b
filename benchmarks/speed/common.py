"""Texts, databases and processes for the timings."""

import asyncio
import csv
import os
import random
import string
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

import psutil

from moodbayes import Analyzer
from moodbayes.starter.corpora import read_examples
from tests.stand_in import Telegram

MOODBAYES = [sys.executable, "-m", "moodbayes"]
OPERATOR = 1


def rows(corpora, pattern):
    """Pairs of text and label from the matching files, shuffled."""
    found = [example[:2] for example in read_examples(*sorted(corpora.glob(pattern)))]
    random.Random(0).shuffle(found)
    return found


def write_csv(path, pairs):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *pairs])
    return path


def in_cipher(pairs, key):
    """The same texts with their letters swapped around, so that nearly every word is new."""
    swaps = str.maketrans(string.ascii_lowercase, "".join(random.Random(key).sample(string.ascii_lowercase, 26)))
    return [(text.lower().translate(swaps), label) for text, label in pairs]


def taught_database(path, pairs):
    with Analyzer(path) as analyzer:
        analyzer.train(pairs)
    return path


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run_process(command, **options):
    """Its seconds from start to end, and its peak memory in MB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 2**20


@contextmanager
def one_core():
    """Processes started inside stay on that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@asynccontextmanager
async def serving(db, command=(*MOODBAYES, "run"), *, pinned=True, wait=True):
    """A bot in a process of its own, polling the stand-in, which runs here."""
    async with Telegram(validate=False, privacy_mode=False) as telegram:
        telegram.patience = 300
        config = db.with_suffix(".toml")
        config.write_text(
            f'[telegram]\ntoken = "{telegram.token}"\nbase_url = "{telegram.base_url}"\nadmins = [{OPERATOR}]\n'
            f'rate_limit = false\n[database]\nurl = "{db}"\n[limits]\nrequests_per_minute = 1000000\n'
        )
        process = psutil.Popen(command, env=os.environ | {"MOODBAYES_CONFIG": str(config)}, stderr=subprocess.DEVNULL)
        if pinned:
            process.cpu_affinity([max(os.sched_getaffinity(0))])
        try:
            if wait:
                await telegram.polled()
            yield telegram, process
        finally:
            process.terminate()
            await asyncio.to_thread(process.wait)


async def round_trip(person, text, *, answers=1, **where):
    start, message = time.perf_counter(), person.say(text, **where)
    await person.world.until(lambda: len(message.answers) >= answers)
    return time.perf_counter() - start


def report(what, ours, theirs, peer, unit, digits=0):
    print(f"{what}: {ours:,.{digits}f} {unit}; {peer} {theirs:,.{digits}f}; ratio {ours / theirs:.2f}", flush=True)
