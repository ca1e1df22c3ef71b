"""A chat's sentiment over time, from tallies that hold no text and no people."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from moodbayes.classifier.model import Verdict
from moodbayes.storage import tallies
from moodbayes.storage.schema import ModelKey
from moodbayes.storage.tallies import SLOT_SECONDS, UNSURE, Grouping, TallyKey
from moodbayes.store.store import Store
from moodbayes.store.write_buffer import Snapshot

Period = Literal["day", "week", "month"]
_BUCKETS: dict[Period, int] = {"day": 24, "week": 7, "month": 30}


class Tally(NamedTuple):
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    unsure: int = 0


@dataclass(frozen=True)
class Mood:
    period: Period
    timezone: str
    starts: list[datetime]
    """When each hour or day of the period begins, in the chat's time zone."""
    current: list[Tally]
    previous: list[Tally]
    topics: list[tuple[str | int, Tally]]
    """Busiest first, by name or else by id; empty unless the chat has topics."""


def total(some: Iterable[Tally]) -> Tally:
    return Tally._make(map(sum, zip(Tally(), *some, strict=True)))


def judged(tally: Tally) -> int:
    return tally.negative + tally.neutral + tally.positive


def negative_share(tally: Tally) -> float:
    return tally.negative / max(judged(tally), 1)


def tally(store: Store, key: ModelKey, topic_id: int, sent_at: float, verdict: Verdict) -> None:
    """Never blocks."""
    slot = int(sent_at) // SLOT_SECONDS * SLOT_SECONDS
    store.buffer.add(TallyKey(*key, slot, topic_id, UNSURE if verdict.unsure else verdict.label))


def tallies_by(snapshot: Snapshot, chat_id: int, by: Grouping, start: int, end: int) -> dict[int, Tally]:
    return {group: Tally(**counts) for group, counts in snapshot.tallies(ModelKey(chat_id), by, start, end).items()}


def report(store: Store, chat_id: int, period: Period, now: float) -> Mood:
    """The period whose last hour or day holds `now`, beside the period before."""
    timezone, size = store.lookups.chat(chat_id).timezone, _BUCKETS[period]
    edges = _edges(datetime.fromtimestamp(now, ZoneInfo(timezone)), period, 2 * size)
    with store.buffer.snapshot() as snapshot:
        slots = tallies_by(snapshot, chat_id, "slot", edges[0], edges[-1])
        by_topic = tallies_by(snapshot, chat_id, "topic_id", edges[size], edges[-1])
        names = tallies.topic_names(snapshot.connection, chat_id)
    buckets: list[list[Tally]] = [[] for _ in edges[1:]]
    for slot, counts in slots.items():
        buckets[bisect_right(edges, slot) - 1].append(counts)
    totals = list(map(total, buckets))
    topics: list[tuple[str | int, Tally]] = [(names.get(topic, topic), counts) for topic, counts in by_topic.items()]
    topics.sort(key=lambda topic: (-judged(topic[1]), str(topic[0])))
    starts = [datetime.fromtimestamp(edge, ZoneInfo(timezone)) for edge in edges[size:-1]]
    return Mood(period, timezone, starts, totals[size:], totals[:size], topics if any(by_topic) else [])


def _edges(now: datetime, period: Period, buckets: int) -> list[int]:
    steps = range(1 - buckets, 2)
    hour = now.replace(minute=0, second=0, microsecond=0)
    if period == "day":
        return [int(hour.timestamp()) + 3600 * step for step in steps]
    # By the calendar, since a day has 23 or 25 hours when the clocks change.
    return [int((hour.replace(hour=0) + timedelta(days=step)).timestamp()) for step in steps]
