"""Kills the polling bot at random moments while people correct it, then compares what it learned with what they sent.

python -m benchmarks.kills [--kills 200] [--seed 0]
"""

import argparse
import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass
from itertools import count, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.operations.harness import PATIENCE, Process, eventually, sections, stored_updates, taught, write_config
from tests.stand_in import Telegram

SENTIMENTS = ("negative", "neutral", "positive")
CHATS = 12


@dataclass
class Outcome:
    kills: int
    updates: int
    lessons: int
    replayed: int
    lost: int
    doubled: int
    chats_differing: int
    unanswered: int
    check_is_clean: bool

    @property
    def is_perfect(self):
        return self.check_is_clean and not (self.lost or self.doubled or self.chats_differing or self.unanswered)


class Teacher:
    """Sends what shows when it is lost, doubled or reordered: a repeated /undo or relabelling changes the history."""

    def __init__(self, telegram, chance):
        self.person = telegram.person()
        self.expected = []
        self.sent = []
        self._telegram, self._chance, self._numbers = telegram, chance, count()

    def act(self):
        label, text = self._chance.choice(SENTIMENTS), f"parcel {next(self._numbers)} 到了"
        [move] = self._chance.choices(
            ["typed", "bare", "reply", "relabel", "undo", "again", "edit"], [4, 2, 2, 3, 2, 1, 1]
        )
        if move == "typed" or not self.expected:
            self._teach(f"/feedback {label} {text}", text, label)
        elif move == "bare":
            self._say(text)
            self._teach(f"/feedback {label}", text, label)
        elif move == "reply":
            self._teach(f"/feedback {label}", text, label, reply_to=self._say(text))
        elif move == "relabel":
            text, old = self.expected[-1]
            label = self._chance.choice([other for other in SENTIMENTS if other != old])
            self._teach(f"/feedback {label} {text}", text, label)
        elif move == "undo":
            self._say("/undo")
            self.expected.pop()
        else:
            old = self._chance.choice([message for message in self.sent[-20:] if message.text.startswith("/")])
            self._telegram.redeliver(old) if move == "again" else self.person.edit(old)

    def explain(self, held):
        """Print the conversation around the first lesson that is not as it was sent."""
        for expected, actual in zip_longest(self.expected, held):
            if expected != actual:
                print(f"expected {expected}, found {actual}")
                place = next(n for n, message in enumerate(self.sent) if (expected or actual)[0] in message.text)
                for message in self.sent[max(place - 3, 0) : place + 6]:
                    print(" ", message, [reply.text for reply in message.answers if reply.reply_to is message])
                return

    def _teach(self, command, text, label, **where):
        self._say(command, **where)
        self.expected.append((text, label))

    def _say(self, text, **where):
        self.sent.append(self.person.say(text, **where))
        return self.sent[-1]


async def measure(folder, kills, seed=0):
    chance, db, log = random.Random(seed), Path(folder, "kills.db"), ""
    async with Telegram(validate=False) as telegram:
        config = write_config(folder, sections(telegram, db))
        teachers = [Teacher(telegram, chance) for _ in range(CHATS)]

        async def keep_teaching(seconds):
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                for teacher in chance.choices(teachers, k=chance.choice([1, 1, 2, 5])):
                    teacher.act()
                await asyncio.sleep(min(chance.expovariate(15), until - time.monotonic()))

        start_seconds = 1.0
        for kill in range(kills):
            began = time.monotonic()
            async with Process(config, "run") as bot:
                if kill % 5 == 0:  # While it starts, which the first time creates the database.
                    await asyncio.sleep(chance.uniform(0.5, 1.0) * start_seconds)
                else:
                    await bot.says("is polling")
                    start_seconds = time.monotonic() - began
                    await keep_teaching(chance.uniform(0.05, 1.5))
            log += bot.log
            chance.choice(teachers).act()

        async with Process(config, "run") as bot:
            await bot.says("is polling")
            await telegram.confirmed(PATIENCE)
            await eventually(lambda: not stored_updates(db))
            await bot.stop()
        async with Process(config, "check") as check:
            is_clean = await check.ended() == 0

    found = [taught(db, teacher.person.id) for teacher in teachers]
    pairs = [(teacher.expected, held) for teacher, held in zip(teachers, found, strict=True)]
    for teacher, held in zip(teachers, found, strict=True):
        teacher.explain(held)
    answered = {reply.reply_to for teacher in teachers for reply in teacher.person.chat.sent}
    return Outcome(
        kills=kills,
        updates=sum(len(teacher.sent) for teacher in teachers),
        lessons=sum(map(len, found)),
        replayed=sum(map(int, re.findall(r"unfinished requests: (\d+)", log + bot.log))),
        lost=sum((Counter(expected) - Counter(held)).total() for expected, held in pairs),
        doubled=sum((Counter(held) - Counter(expected)).total() for expected, held in pairs),
        chats_differing=sum(expected != held for expected, held in pairs),
        unanswered=sum(message not in answered for teacher in teachers for message in teacher.sent),
        check_is_clean=is_clean,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        outcome = asyncio.run(measure(folder, arguments.kills, arguments.seed))
    print(outcome)
    raise SystemExit(not outcome.is_perfect)


if __name__ == "__main__":
    main()
