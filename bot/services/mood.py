"""A chat's sentiment over time, from tallies that hold no text and no people."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.files import write_rows
from moodbayes.insights.change import is_real_change
from moodbayes.services.people import Actor
from moodbayes.services.windows import Window
from moodbayes.storage import tallies
from moodbayes.storage.schema import SENTIMENT, TAGS, ModelKey
from moodbayes.storage.tallies import SLOT_SECONDS, UNSURE, Grouping, TallyKey
from moodbayes.store.store import Store
from moodbayes.store.write_buffer import Snapshot

_MOST_TOPICS = 8
_FALSE_ALARMS = 0.01


class Tally(NamedTuple):
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    unsure: int = 0


class Compared(NamedTuple):
    before: Tally
    after: Tally
    is_real: bool
    """The negative shares differ by more than chance."""


@dataclass(frozen=True)
class Mood:
    window: Window
    is_ongoing: bool
    timezone: str
    starts: list[datetime]
    """When each hour or day of the window begins, in the chat's time zone."""
    current: list[Tally]
    previous: list[Tally]
    change: Compared
    topic: str | int | None
    """The one asked about, by name or else by id."""
    topics: list[tuple[str | int, Compared]]
    """The busiest; empty unless the chat has topics."""
    tags: list[tuple[Label, int, int]]
    """Each one's messages now and before, the most first."""


def total(some: Iterable[Tally]) -> Tally:
    return Tally._make(map(sum, zip(Tally(), *some, strict=True)))


def judged(tally: Tally) -> int:
    return tally.negative + tally.neutral + tally.positive


def negative_share(tally: Tally) -> float:
    return tally.negative / max(judged(tally), 1)


def tally(
    store: Store, chat_id: int, topic_id: int, sent_at: float, verdict: Verdict, tag: Label | None = None
) -> None:
    """Never blocks."""
    slot = int(sent_at) // SLOT_SECONDS * SLOT_SECONDS
    store.buffer.add(TallyKey(chat_id, SENTIMENT, slot, topic_id, UNSURE if verdict.unsure else verdict.label))
    if tag:
        store.buffer.add(TallyKey(chat_id, TAGS, slot, topic_id, tag))


def tallies_by(snapshot: Snapshot, chat_id: int, by: Grouping, start: int, end: int) -> dict[int, Tally]:
    return {group: Tally(**counts) for group, counts in snapshot.tallies(ModelKey(chat_id), by, start, end).items()}


def report(store: Store, chat_id: int, window: Window, now: float) -> Mood:
    """The window beside equally long a time before."""
    timezone = store.lookups.chat(chat_id).timezone
    edges = window.edges(timezone)
    size = len(edges) // 2
    with store.buffer.snapshot() as snapshot:

        def buckets(topic_id: int | None) -> list[Tally]:
            return [Tally(**counts) for counts in _bucketed(snapshot, ModelKey(chat_id), edges, topic_id)]

        totals, names = buckets(window.topic_id), tallies.topic_names(snapshot.connection, chat_id)
        by_topic = tallies_by(snapshot, chat_id, "topic_id", edges[size], edges[-1]) if window.topic_id is None else {}
        busiest = (
            sorted(by_topic, key=lambda topic: (-judged(by_topic[topic]), topic))[:_MOST_TOPICS]
            if any(by_topic)
            else []
        )
        topics = [(names.get(topic, topic), _compared(buckets(topic), len(busiest))) for topic in busiest]
        before, after = _bucketed(snapshot, ModelKey(chat_id, TAGS), edges[::size], window.topic_id)
    return Mood(
        window,
        window.end > now,
        timezone,
        [datetime.fromtimestamp(edge, ZoneInfo(timezone)) for edge in edges[size:-1]],
        totals[size:],
        totals[:size],
        _compared(totals, 1),
        None if window.topic_id is None else names.get(window.topic_id, window.topic_id),
        topics,
        [(tag, number, before[tag]) for tag, number in after.most_common()],
    )


def export(store: Store, chat_id: int, actor: Actor, window: Window, path: Path) -> int:
    actor.must_teach(chat_id)
    header, rows = table(store, chat_id, window)
    return write_rows(path, header, ([f"{start:%Y-%m-%d %H:%M}", *rest] for start, *rest in rows))


def table(store: Store, chat_id: int, window: Window) -> tuple[list[str], list[list[Any]]]:
    """A header, and a row for each hour or day and topic that had messages."""
    timezone = store.lookups.chat(chat_id).timezone
    edges = (every := window.edges(timezone))[len(every) // 2 :]
    with store.buffer.snapshot() as snapshot:
        names = tallies.topic_names(snapshot.connection, chat_id)
        found = [
            (start, topic, moods, tags)
            for topic in tallies_by(snapshot, chat_id, "topic_id", edges[0], edges[-1])
            if window.topic_id in (None, topic)
            for start, moods, tags in zip(
                edges,
                *(_bucketed(snapshot, ModelKey(chat_id, model), edges, topic) for model in (SENTIMENT, TAGS)),
                strict=False,
            )
            if moods
        ]
    tag_names = sorted({tag for *_, tags in found for tag in tags})
    rows = [
        [
            datetime.fromtimestamp(start, ZoneInfo(timezone)),
            names.get(topic, str(topic or "")),
            *Tally(**moods),
            *(tags[tag] for tag in tag_names),
        ]
        for start, topic, moods, tags in sorted(found, key=lambda each: each[:2])
    ]
    return ["start", "topic", *Tally._fields, *(f"#{tag}" for tag in tag_names)], rows


def _bucketed(snapshot: Snapshot, key: ModelKey, edges: Sequence[int], topic_id: int | None) -> list[Counter[str]]:
    buckets = [Counter[str]() for _ in edges[1:]]
    for slot, counts in snapshot.tallies(key, "slot", edges[0], edges[-1], topic_id).items():
        buckets[bisect_right(edges, slot) - 1].update(counts)
    return buckets


def _compared(buckets: list[Tally], among: int) -> Compared:
    size, counts = len(buckets) // 2, np.array(buckets)[:, :3]
    return Compared(
        total(buckets[:size]),
        total(buckets[size:]),
        is_real_change(counts[:size], counts[size:], _FALSE_ALARMS / among),
    )
