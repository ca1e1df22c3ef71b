"""Alerts and digests. Each is claimed in the database before it is sent, so several workers send it once."""

from math import log
from typing import NamedTuple

from moodbayes.services import chats as chat_rules
from moodbayes.services.core import Core
from moodbayes.services.mood import judged, negative_share, total
from moodbayes.storage import chats, tallies
from moodbayes.storage.chats import Chat
from moodbayes.storage.tallies import SLOT_SECONDS, Tally

_WINDOW_SECONDS = 3600
_NORM_SECONDS = 14 * 86400
COOL_DOWN_SECONDS = 6 * 3600
MIN_RECENT = 15
MIN_NORM = 50
_MIN_RISE = 0.2
# The G statistic that chance exceeds about once in 250,000 looks; a busy chat is looked at thousands of times a week.
_MIN_SURPRISE = 20


class Alert(NamedTuple):
    recent: Tally
    norm: Tally


def is_jump(recent: Tally, norm: Tally) -> bool:
    """Whether the negative share is well above the norm, by more than chance would put it there."""
    if judged(recent) < MIN_RECENT or judged(norm) < MIN_NORM:
        return False
    if negative_share(recent) < negative_share(norm) + _MIN_RISE:
        return False
    return (
        2 * (_log_likelihood(recent) + _log_likelihood(norm) - _log_likelihood(total([recent, norm]))) > _MIN_SURPRISE
    )


def claim_alert(core: Core, chat_id: int, now: float) -> Alert | None:
    if not _may_alert(core.lookups.chat(chat_id), now):
        return None
    core.journal.flush()
    end = (int(now) // SLOT_SECONDS + 1) * SLOT_SECONDS
    start = end - _WINDOW_SECONDS
    with core.database.read() as connection:
        recent = total(tallies.by_topic(connection, chat_id, start, end).values())
        norm = total(tallies.by_topic(connection, chat_id, start - _NORM_SECONDS, start).values())
    if not is_jump(recent, norm):
        return None
    with core.database.write() as connection:
        chat = chats.read(connection, chat_id)
        if not _may_alert(chat, now):
            return None
        chat_rules.save(connection, chat._replace(alerted_at=int(now)))
    return Alert(recent, norm)


def claim_digest(core: Core, now: float) -> Chat | None:
    """One chat whose digest is due, so that a crash loses at most that one."""
    with core.database.read() as connection:
        if not chats.with_digest_due(connection, int(now)):
            return None
    with core.database.write() as connection:
        if chat := chats.with_digest_due(connection, int(now)):
            chat_rules.save(connection, chat._replace(digest_at=chat_rules.next_digest(chat, now)))
        return chat


def _may_alert(chat: Chat, now: float) -> bool:
    return chat.alerts and now >= chat.alerted_at + COOL_DOWN_SECONDS


def _log_likelihood(tally: Tally) -> float:
    whole = judged(tally)
    return sum(part * log(part / whole) for part in (tally.negative, whole - tally.negative) if part)
