"""When a chat has turned negative. An alert is claimed in the database first, so several workers send it once."""

from collections.abc import Callable, Sequence
from math import ceil, log
from typing import NamedTuple

from moodbayes.services import chats as chat_rules
from moodbayes.services.mood import Tally, judged, negative_share, tallies_by, total
from moodbayes.storage import chats, tallies
from moodbayes.storage.schema import ModelKey
from moodbayes.storage.tallies import SLOT_SECONDS
from moodbayes.store.store import Store

# A quiet chat needs the longer window to gather enough messages.
_WINDOW_HOURS = (1, 6)
_NORM_SECONDS = 14 * 86400
COOL_DOWN_SECONDS = 6 * 3600
MIN_RECENT = 15
MIN_NORM = 50
_MIN_RISE = 0.2
# High, because a busy chat is looked at thousands of times a week. benchmarks/alerts.py measures the outcome.
_MIN_SURPRISE = 15
_WORST_ONE_IN = 80


class Alert(NamedTuple):
    recent: Tally
    norm: Tally
    hours: int
    topic: str | None = None
    """The one that holds most of the negative messages, in a forum."""


def find_jump(between: Callable[[int, int], Tally], now: float, alerted_at: float) -> Alert | None:
    """The whole rule. `between` sums the chat's tallies from one moment up to another."""
    end = (int(now) // SLOT_SECONDS + 1) * SLOT_SECONDS
    for hours in _WINDOW_HOURS:
        # The longer window waits longer, or it would report the last alert's messages again.
        if now >= alerted_at + COOL_DOWN_SECONDS + (hours - 1) * 3600:
            start = end - hours * 3600
            recent, norm = between(start, end), between(start - _NORM_SECONDS, start)
            if (surprise := _surprise(recent, norm)) > _MIN_SURPRISE:
                starts = range(start - _NORM_SECONDS, start, end - start)
                alike = _correlation([between(each, each + end - start) for each in starts])
                # Messages that resemble each other count as fewer.
                if surprise / (1 + (judged(recent) - 1) * alike) > _MIN_SURPRISE:
                    return Alert(recent, norm, hours)
    return None


def claim_alert(store: Store, chat_id: int, now: float) -> Alert | None:
    seen = store.lookups.chat(chat_id)
    if not seen.alerts or now < seen.alerted_at + COOL_DOWN_SECONDS:
        return None
    with store.buffer.snapshot() as snapshot:
        slots = tallies_by(snapshot, chat_id, "slot", int(now) - _NORM_SECONDS - 86400, int(now) + 1)

    def between(start: int, end: int) -> Tally:
        return total(slots[slot] for slot in range(start, end, SLOT_SECONDS) if slot in slots)

    alert = find_jump(between, now, seen.alerted_at)
    if alert is None:
        return None
    with store.write() as connection:
        chat = chats.read(connection, chat_id)
        if not chat.alerts or chat.alerted_at != seen.alerted_at:
            return None
        chat_rules.save(connection, chat._replace(alerted_at=int(now)))
        names = tallies.topic_names(connection, chat_id)
        end = (int(now) // SLOT_SECONDS + 1) * SLOT_SECONDS
        by_topic = tallies.summed(connection, ModelKey(chat_id), "topic_id", end - alert.hours * 3600, end)
    worst = (topic for topic, counts in by_topic.items() if 2 * counts["negative"] > alert.recent.negative)
    return alert._replace(topic=names.get(next(worst, 0)))


def _log_likelihood(tally: Tally) -> float:
    whole = judged(tally)
    return sum(part * log(part / whole) for part in (tally.negative, whole - tally.negative) if part)


def _surprise(recent: Tally, norm: Tally) -> float:
    """The G statistic of a share well above the norm; 0 for any other, or on too few messages."""
    if judged(recent) < MIN_RECENT or judged(norm) < MIN_NORM:
        return 0
    if negative_share(recent) < negative_share(norm) + _MIN_RISE:
        return 0
    return 2 * (_log_likelihood(recent) + _log_likelihood(norm) - _log_likelihood(total([recent, norm])))


def _correlation(every: Sequence[Tally]) -> float:
    """How much alike the messages of one window are: 0 in a steady chat, more where the mood comes in waves."""
    # The worst few are left out, so that one incident does not hide the next.
    usual = negative_share(total(every))
    windows = sorted(every, key=lambda each: usual * judged(each) - each.negative)[ceil(len(every) / _WORST_ONE_IN) :]
    share = negative_share(total(windows))
    variance = share * (1 - share)
    excess = sum((each.negative - share * judged(each)) ** 2 - variance * judged(each) for each in windows)
    pairs = variance * sum(judged(each) * (judged(each) - 1) for each in windows)
    return max(excess / pairs, 0) if pairs else 0
