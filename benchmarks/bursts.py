"""Alerts on the airline stream, one airline at a time: python -m benchmarks.bursts CORPORA_FOLDER"""

import random
import sys
import tempfile
import time
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

from benchmarks.streams import airline_streams, new_subjects
from moodbayes.insights.urgency import urgency
from moodbayes.services import alerts, causes, chats, mood, verdicts
from moodbayes.services.people import LOCAL_OPERATOR
from moodbayes.settings import load_settings
from moodbayes.storage.kept_messages import KeptMessage
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

TRIALS, PLANTED, SHUFFLES = 100, 20, 12
LOOK_SECONDS = 1800


def replay(store, chat_id, rows, first_look):
    """Yields each alert on pairs of date and text: its Cause, or None for a jump of the share. They end about now."""
    chats.change(store, chat_id, LOCAL_OPERATOR, {"insight_days": 14, "alerts": True})
    rows, looked_at = sorted(rows), 0
    shift = time.time() - rows[-1][0].timestamp()
    judged = verdicts.classify(store, ModelKey(chat_id), [text for _, text in rows])
    for number, ((date, text), verdict) in enumerate(zip(rows, judged, strict=True), 1):
        sent_at = int(date.timestamp() + shift)
        store.buffer.add(KeptMessage(chat_id, number, sent_at, 0, number, None, text, urgency(text, verdict)))
        mood.tally(store, chat_id, 0, sent_at, verdict)
        if date >= first_look and (sent_at >= looked_at + LOOK_SECONDS or number == len(rows)):
            store.buffer.flush()
            looked_at = sent_at
            if alerts.claim_alert(store, chat_id, sent_at):
                yield None
            if causes.may_have_burst(store, chat_id, sent_at, 0) and (
                cause := causes.claim_burst(store, chat_id, sent_at, 0)
            ):
                yield cause


def main(corpora):
    streams = [[(row["date"], row["text"]) for row in each] for each in airline_streams(corpora).values()]
    subjects, chance, caught, alarms, days = new_subjects(corpora), random.Random(0), 0, 0, 0.0
    with tempfile.TemporaryDirectory() as folder, Store(load_settings(db=Path(folder, "db"))) as store:
        for chat_id, stream in enumerate(islice(cycle(streams), TRIALS), -(10**6)):
            start, planted = (
                chance.choice(stream[len(stream) // 4 :])[0],
                chance.sample(chance.choice(subjects), PLANTED),
            )
            rows = [row for row in stream if row[0] < start + timedelta(hours=2)]
            rows += [(start + timedelta(hours=2 * chance.random()), text) for text in planted]
            caught += any(
                sum(text in planted for text, _ in cause.examples) >= 2
                and any(word[:4] in " ".join(planted).lower() for word in cause.name.split())
                for cause in filter(None, replay(store, chat_id, rows, start))
            )
        print(f"Caught and named within the two hours: {caught / TRIALS:.0%}", flush=True)
        for chat_id, stream in enumerate(islice(cycle(streams), SHUFFLES), -(10**7)):
            dates = chance.sample([date for date, _ in stream], len(stream))
            alarms += len(
                list(replay(store, chat_id, zip(dates, (text for _, text in stream), strict=True), stream[0][0]))
            )
            days += len({date.date() for date in dates})
        print(f"With dates shuffled: {alarms} alerts in {days:.0f} days")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
