"""A stretch of a chat's time, and how people type one."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from moodbayes.errors import RefusalError
from moodbayes.files.dates import looks_like_date, typed_date
from moodbayes.storage import tallies
from moodbayes.storage.tallies import SLOT_SECONDS
from moodbayes.store.store import Store

HOUR, DAY = 3600, 86400
MOST_DAYS = 90
_LONGEST_BY_HOUR = 49 * HOUR
_WORDS = {
    **dict.fromkeys(("day", "today", "天", "日", "今天"), "24h"),
    **dict.fromkeys(("week", "周", "週", "本周"), "7d"),
    **dict.fromkeys(("month", "月", "本月"), "30d"),
}
_LENGTH = re.compile(r"([0-9]{1,4}) ?(?:(h|hours?|小时|小時)|(d|days?|天)|w|weeks?|周|週)", re.IGNORECASE)
_JOINING = ("since", "from", "to", "-", "–", "last", "到", "至")
_GENERAL = ("general", "常规", "一般")


class Window(NamedTuple):
    start: int
    end: int
    is_since: bool = False
    """It starts at a date or an announcement, which someone wants to compare before and after."""
    topic_id: int | None = None

    @property
    def is_by_hour(self) -> bool:
        return self.end - self.start <= _LONGEST_BY_HOUR

    def edges(self, timezone: str) -> list[int]:
        """Of its hours or days, after those of equally many before it."""
        step = HOUR if self.is_by_hour else DAY
        number = max(-((self.start - self.end + HOUR * (step == DAY)) // step), 1)
        if self.is_by_hour:
            return [self.start + HOUR * at for at in range(-number, number + 1)]
        # By the calendar, since a day has 23 or 25 hours when the clocks change.
        start = datetime.fromtimestamp(self.start, ZoneInfo(timezone))
        return [*(int((start + timedelta(days=at)).timestamp()) for at in range(-number, number)), self.end]


def last_hours(number: int, now: float, timezone: str) -> Window:
    hour = datetime.fromtimestamp(now, ZoneInfo(timezone)).replace(minute=0, second=0, microsecond=0)
    end = int(hour.timestamp()) + HOUR
    return Window(end - number * HOUR, end)


def last_days(number: int, now: float, timezone: str) -> Window:
    """Up to the end of today."""
    today = datetime.fromtimestamp(now, ZoneInfo(timezone)).replace(hour=0, minute=0, second=0, microsecond=0)
    start, end = (int((today + timedelta(days=days)).timestamp()) for days in (1 - number, 1))
    return Window(start, end)


def parse(store: Store, chat_id: int, typed: str, now: float, announced_at: float | None, usual_days: int) -> Window:
    """From a length such as 3d, one or two dates, and a topic's name, in any order."""
    timezone = store.lookups.chat(chat_id).timezone
    with store.read() as connection:
        topics = {name.casefold(): topic for topic, name in tallies.topic_names(connection, chat_id).items()}
    topics = dict.fromkeys(_GENERAL, 0) | topics if topics else {}
    rest, topic_id = _without_topic(" ".join(typed.casefold().split()), topics)
    rest = " ".join(word for word in rest.split() if word not in _JOINING)
    if rest:
        window = _typed_window(_WORDS.get(rest, rest), now, timezone)
    elif announced_at is not None:
        window = _since(int(announced_at) // SLOT_SECONDS * SLOT_SECONDS, now)
    else:
        window = last_days(usual_days, now, timezone)
    if not now - (MOST_DAYS + 1) * DAY < window.start < min(window.end, now + 1):
        raise RefusalError("Choose a time within the last {days} days.", days=MOST_DAYS)
    return window._replace(topic_id=topic_id)


def _without_topic(typed: str, topics: dict[str, int]) -> tuple[str, int | None]:
    """The longest run of words that names one topic, with or without its emoji."""
    words = typed.split()[:12]
    for size in range(len(words), 0, -1):
        for start in {0, len(words) - size}:
            name = " ".join(words[start : start + size])
            alike = [topic for known, topic in topics.items() if name in known and len(name) > 1]
            is_time = name in _WORDS or name in _JOINING or any(map(str.isdigit, name))
            if name in topics or (len(alike) == 1 and not is_time):
                return " ".join(words[:start] + words[start + size :]), topics.get(name, *alike[:1])
    return typed, None


def _typed_window(typed: str, now: float, timezone: str) -> Window:
    if length := _LENGTH.fullmatch(typed):
        hours = int(length[1]) * (1 if length[2] else 24 if length[3] else 168)
        if not hours:
            raise _not_understood()
        return last_hours(hours, now, timezone) if hours <= 48 else last_days(-(-hours // 24), now, timezone)
    words, zone = typed.split()[:12], ZoneInfo(timezone)
    for at in range(1, len(words)):
        if all(map(looks_like_date, parts := (" ".join(words[:at]), " ".join(words[at:])))):
            first, last = sorted(_date(part, zone) for part in parts)
            return Window(int(first.timestamp()), int(min((last + timedelta(days=1)).timestamp(), now + DAY)))
    if not looks_like_date(typed):
        raise _not_understood()
    return _since(int(_date(typed, zone).timestamp()), now)


def _date(typed: str, zone: ZoneInfo) -> datetime:
    return typed_date(typed, None).replace(tzinfo=zone)


def _since(start: int, now: float) -> Window:
    return Window(start, int(now) + 1, is_since=True)


def _not_understood() -> RefusalError:
    return RefusalError("Give a length such as 3d or 12h, a date such as 2026-03-01, two dates, or a topic's name.")
