"""Three webhook workers on one PostgreSQL database take mixed updates; one is killed midway and never comes back.

python -m benchmarks.workers postgresql://user@host/empty_database [--updates 10000]
"""

import argparse
import asyncio
import random
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from tests.operations.harness import (
    WEBHOOK_URL,
    Process,
    WebhookSender,
    eventually,
    free_port,
    query,
    sections,
    stored_updates,
    write_config,
)
from tests.stand_in import Telegram

SENTIMENTS = ("negative", "neutral", "positive")
TEXTS = ("the delivery was quick and I love it", "又坏了，太失望了", "the meeting is at noon", "服务很好，谢谢")
WORKERS = 3


@dataclass
class Outcome:
    updates: int
    updates_a_second: int
    posted_again: int
    lessons: int
    lessons_lost: int
    lessons_doubled: int
    unanswered: int
    watched: int
    watched_untallied: int
    watched_tallied_twice: int
    corrections_unseen_by_next_worker: int
    check_is_clean: bool

    @property
    def is_perfect(self):
        faults = self.lessons_lost, self.lessons_doubled, self.unanswered, self.corrections_unseen_by_next_worker
        return self.check_is_clean and not any(faults)


class Crowd:
    """Private verdicts, corrections and undoing, operators teaching the shared model at once, and watched groups."""

    def __init__(self, telegram, chance):
        self.people = [telegram.person() for _ in range(30)]
        self.operators = self.people[:6]
        self.groups = [(admin, telegram.group(admin, *self.people[-5:])) for admin in self.people[6:12]]
        self.requests, self.lessons, self.watched = [], Counter(), Counter()
        self._chance = chance

    def act(self, number):
        chance = self._chance
        person, (admin, group) = chance.choice(self.people), chance.choice(self.groups)
        text, label = f"{chance.choice(TEXTS)} {number}", chance.choice(SENTIMENTS)
        [move] = chance.choices(["verdict", "watched", "feedback", "group", "teach", "undo"], [35, 35, 17, 5, 4, 4])
        if move == "watched":
            chance.choice(self.people[-5:]).say(text, to=group)
            self.watched[group.id] += 1
        elif move == "feedback":
            self._teach(person.id, person.say(f"/feedback {label} {text}"))
        elif move == "group":
            self._teach(group.id, admin.say(f"/feedback {label} {text}", to=group))
        elif move == "teach":
            self._teach(0, chance.choice(self.operators).say(f"/teach {label} {text}"))
        elif move == "undo" and person not in self.operators and self.lessons[person.id] > 2:
            self._teach(person.id, person.say("/undo"), -1)
        else:
            self.requests.append(person.say(text))

    def _teach(self, scope, message, change=1):
        self.requests.append(message)
        self.lessons[scope] += change


async def unseen_corrections(telegram, sender, ports, tries):
    """Correct through one worker and, the moment it has answered, ask the next, which has the old model cached."""
    person, unseen = telegram.person(), 0
    for number in range(tries):
        one, other, text = ports[number % len(ports)], ports[(number + 1) % len(ports)], f"I love it, number {number}"
        for port, words in ((other, text), (one, f"/feedback negative {text}"), (other, text)):
            message = person.say(words)
            await sender.deliver(port)
            answer = await message.answer()
        unseen += "Negative" not in answer.text
    return unseen


async def measure(folder, url, updates, seed=0):
    ports = [free_port() for _ in range(WORKERS)]
    async with AsyncExitStack() as stack:
        telegram = await stack.enter_async_context(Telegram(validate=False, privacy_mode=False))
        crowd = Crowd(telegram, random.Random(seed))
        admins = {"admins": [operator.id for operator in crowd.operators]}
        config = write_config(folder, sections(telegram, url, webhook={"url": WEBHOOK_URL}, telegram=admins))
        workers = [await stack.enter_async_context(Process(config, "run", "--port", port)) for port in ports]
        for worker in workers:
            await worker.says("takes updates")
        sender = await stack.enter_async_context(WebhookSender(telegram, ports))
        unseen = await unseen_corrections(telegram, sender, ports, max(3, updates // 200))
        for admin, group in crowd.groups:
            admin.say("/settings mode watch", to=group)
        await sender.deliver()
        await eventually(lambda: not stored_updates(url))

        async def kill_midway():
            await eventually(lambda: len(telegram.calls) > calls_before + len(crowd.requests) / 2, None)
            await workers[0].kill()

        for number in range(updates):
            crowd.act(number)
        calls_before, began = len(telegram.calls), time.monotonic()
        await asyncio.gather(sender.deliver(), kill_midway())
        seconds = time.monotonic() - began
        await eventually(lambda: not stored_updates(url))
        for worker in workers[1:]:
            await worker.stop()
        is_clean = await (await stack.enter_async_context(Process(config, "check"))).ended() == 0

    held = dict(query(url, "SELECT scope, count(*) FROM lessons GROUP BY scope"))
    lessons = Counter({scope: held.get(scope, 0) for scope in crowd.lessons})
    sums = "SELECT chat_id, sum(count) FROM tallies WHERE chat_id < 0 GROUP BY chat_id"
    tallied = Counter(dict(query(url, sums)))
    answered = {reply.reply_to for chat in telegram.chats.values() for reply in chat.sent}
    return Outcome(
        updates=updates,
        updates_a_second=round(updates / seconds),
        posted_again=sender.retries,
        lessons=lessons.total(),
        lessons_lost=(crowd.lessons - lessons).total(),
        lessons_doubled=(lessons - crowd.lessons).total(),
        unanswered=sum(message not in answered for message in crowd.requests),
        watched=crowd.watched.total(),
        watched_untallied=(crowd.watched - tallied).total(),
        watched_tallied_twice=(tallied - crowd.watched).total(),
        corrections_unseen_by_next_worker=unseen,
        check_is_clean=is_clean,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--updates", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        outcome = asyncio.run(measure(folder, arguments.url, arguments.updates, arguments.seed))
    print(outcome)
    raise SystemExit(not outcome.is_perfect)


if __name__ == "__main__":
    main()
