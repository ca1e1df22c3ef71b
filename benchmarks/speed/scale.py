"""Everything else, at the usual size and at ten times it."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from statistics import median

from benchmarks.speed.common import MOODBAYES, OPERATOR, round_trip, rows, run_process, serving, write_csv
from moodbayes.services import corrections, imports
from moodbayes.services.mood import Tally
from moodbayes.services.people import Actor, Subject
from moodbayes.settings import load_settings
from moodbayes.storage import tallies
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

CHATS, EXAMPLES, TALLIED, FILE_ROWS = 1_000, 10_000, 100_000, 100_000
# The operator's chat is the busy one. It holds half of the examples and all of the tallies.
COMMANDS = {"/stats": 2, "/features": 1, "/mood month": 2, "/review": 1, "/history": 1, "/export": 1}


def run(corpora, scratch):
    pairs, figures = rows(corpora, "train/*.csv"), defaultdict(list)
    for times in (1, 10):
        db = _populate(scratch / f"{times}.db", pairs, times)
        for name, figure in (_command_line(db, pairs, times) | asyncio.run(_bot(db, times))).items():
            figures[name].append(figure)
    print(f"first start: {run_process([*MOODBAYES, 'init', '--db', scratch / 'new.db'])[0]:.2f} s")
    for name, (usual, tenfold) in figures.items():
        print(f"| {name} | {usual:,.3f} | {tenfold:,.3f} |")


def _populate(db, pairs, times):
    half, chance = EXAMPLES * times // 2, random.Random(0)
    with Store(load_settings(db=db)) as store:
        operator = Actor(OPERATOR, "operator", is_admin=True, is_operator=True)
        imports.learn_all(store, ModelKey(OPERATOR), operator, *zip(*pairs[:half], strict=True), "examples.csv")
        for number, (text, label) in enumerate(pairs[half : 2 * half]):
            person = Actor(1000 + number % (CHATS * times), "member", is_admin=True, is_operator=False)
            corrections.correct(store, ModelKey(person.id), person, Subject(text, person.id), label)
        counts, now = Counter(), int(time.time()) // tallies.SLOT_SECONDS
        for _ in range(TALLIED * times):
            slot = (now - chance.randrange(60 * 96)) * tallies.SLOT_SECONDS
            counts[tallies.TallyKey(*ModelKey(OPERATOR), slot, chance.randrange(8), chance.choice(Tally._fields))] += 1
        with store.database.write() as connection:
            tallies.add(connection, counts)
    return db


def _command_line(db, pairs, times):
    def timed(*arguments):
        return run_process([*MOODBAYES, *arguments, "--db", db], cwd=db.parent)

    long_file = write_csv(db.with_suffix(".csv"), (pairs * times)[: FILE_ROWS * times])
    classify_seconds, classify_memory = timed("classify", "--file", long_file, "--json")
    return {
        "`classify TEXT`, s": timed("classify", "hello")[0],
        "`classify --file`, s": classify_seconds,
        "`classify --file`, MB": classify_memory,
        "`export --all`, s": timed("export", "--all", "all.csv")[0],
        "`check`, s": timed("check")[0],
        "`rebuild`, s": timed("rebuild")[0],
        "`backup`, s": timed("backup", f"backup{times}.db")[0],
        "`compare`, s": timed("compare", write_csv(db.with_suffix(".csv"), pairs[: 1000 * times]))[0],
    }


async def _bot(db, times):
    figures = {}
    async with serving(db, pinned=False) as (telegram, process):
        people = [telegram.person(id=1000 + number) for number in range(CHATS * times)]
        for start in range(0, len(people), 100):
            await asyncio.gather(*(person.ask("今天很开心, thank you") for person in people[start : start + 100]))
        figures["serving after a verdict in every chat, MB"] = process.memory_info().rss / 2**20
        operator = telegram.person(id=OPERATOR)
        for command, answers in COMMANDS.items():
            figures[f"{command}, s"] = median([await round_trip(operator, command, answers=answers) for _ in range(3)])
        await round_trip(operator, "/feedback negative the build is slow")
        figures["/undo, s"] = await round_trip(operator, "/undo")
        figures["/forgetme, s"] = await round_trip(people[0], "/forgetme confirm")
    return figures
