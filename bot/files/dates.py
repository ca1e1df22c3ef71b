"""Dates as people and programs write them. All are taken as the writer's own clock showed them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from moodbayes.errors import Phrase, RefusalError
from moodbayes.files.errors import Choice, ContentError, quoted

ORDERS = ("dmy", "mdy", "ymd")

_YEARS = range(1971, 2101)
_UNIX_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_NUMBER = re.compile(r"[0-9]{5,13}(?:\.[0-9]+)?")
_IN_FIGURES = re.compile(r"([0-9]{1,4}) ?[-/.年] ?([0-9]{1,2})(?: ?[-/.月] ?([0-9]{1,4}))?(?![0-9:])")
_NO_YEAR = re.compile(r"([0-9]{1,2}) ?月 ?([0-9]{1,2})")
_MONTH_NAME = re.compile(r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{,6}(?![a-z])")
_TIME = r"([0-9]{1,2})[SEPARATORS]([0-9]{2})(?:[:.分]([0-9]{2})(?:\.[0-9]+)?)?(?: ?([ap])\.? ?m\b\.?)?"
_TIME_AFTER_FIGURES = re.compile(_TIME.replace("SEPARATORS", ":.时点"))
_TIME_AMONG_WORDS = re.compile(
    _TIME.replace("SEPARATORS", ":") + r" ?(?:z\b|[a-z]{3,4}(?= ?[-+0-9]|$))?(?: ?[-+][0-9:]+)?"
)
_AFTERNOON, _MORNING = re.compile("下午|傍晚|晚上|中午"), re.compile("上午|凌晨|早上|清晨|半夜")
_LONGEST = 60


class _Day(NamedTuple):
    """Three numbers, or a day and a month, whose order only the whole column can tell."""

    first: int
    second: int
    third: int | None
    can_be_year_first: bool = False


class _Unordered(NamedTuple):
    day: _Day
    time: timedelta


def looks_like_date(cell: str) -> bool:
    """Plain numbers aside, which could be anything."""
    if len(cell) > _LONGEST or re.fullmatch(r"[-+]?[0-9]*[-.,/]?[0-9]*", cell.strip()):
        return False
    return _Parser().parse(cell) is not None


def read_dates(
    cells: Sequence[str], order: str | None, *, chronological: bool = False
) -> tuple[list[datetime | None], list[Phrase]]:
    """None for a cell that is no date. Cells known to be `chronological` settle the order of day and month."""
    if order not in (None, *ORDERS):
        raise ContentError("--date-order takes one of {orders}", orders=", ".join(ORDERS))
    parsed = list(map(_Parser().parse, cells))
    days = {each.day: cell for each, cell in zip(parsed, cells, strict=True) if isinstance(each, _Unordered)}
    readings = _likeliest_readings(days, order)
    notes = []
    if len(readings) > 1:
        differing = next(day for day in days if len({reading[day] for reading in readings.values()}) > 1)
        example = quoted(days[differing])
        if not chronological:
            raise ContentError(
                "in dates such as {example} the day and the month could be either way round; "
                "choose with --date-order: {orders}",
                example=example,
                orders=" / ".join(readings),
            ).settled_by(
                Choice("date_order", each, f"{reading[differing]:%Y-%m-%d}")
                for each, reading in readings.items()
                if reading[differing]
            )
        sequence = [each.day for each in parsed if isinstance(each, _Unordered)]
        # Between equals: the countries that put the month first write it with slashes and without a leading zero.
        usual = "mdy" if re.match(r"\W*[1-9][0-9]?/[1-9]", days[differing]) else "dmy"
        order = min(readings, key=lambda each: (_distance(map(readings[each].get, sequence)), each != usual))
        readings = {order: readings[order]}
        notes = [
            Phrase(
                "{example} was read as {day}; if that is wrong, use --date-order.",
                example=example,
                day=f"{readings[order][differing]:%Y-%m-%d}",
            )
        ]
    [reading] = readings.values()
    return [
        ((day := reading[each.day]) and day + each.time) if isinstance(each, _Unordered) else each for each in parsed
    ], notes


def typed_date(typed: str, order: str | None) -> datetime:
    try:
        [date], _ = read_dates([typed], order)
    except ContentError:
        raise RefusalError(
            "In {date} the day and the month could be either way round. Write it year first, as in 2026-03-01.",
            date=quoted(typed),
        ) from None
    if date is None:
        raise RefusalError("I can't read {date} as a date. Write it as in 2026-03-01.", date=quoted(typed))
    return date


class _Parser:
    def __init__(self) -> None:
        self._worded: dict[str, datetime | None] = {}

    def parse(self, cell: str) -> datetime | _Unordered | None:
        if len(cell := cell.strip()) > _LONGEST:
            return None
        with suppress(ValueError, OverflowError):
            found = _from_number(cell) if _NUMBER.fullmatch(cell) else self._from_text(cell)
            return None if isinstance(found, datetime) and found.year not in _YEARS else found
        return None

    def _from_text(self, cell: str) -> datetime | _Unordered | None:
        with suppress(ValueError):
            return datetime.fromisoformat(cell).replace(tzinfo=None)
        text = unicodedata.normalize("NFKC", cell).lower()
        if _MONTH_NAME.search(text):
            day = self._from_words(_TIME_AMONG_WORDS.sub(" ", text))
            return day and day + _time(_TIME_AMONG_WORDS.search(text), text)
        if found := _NO_YEAR.match(text):
            return _latest(int(found[1]), int(found[2])) + _time(_TIME_AFTER_FIGURES.search(text, found.end()), text)
        text = re.sub(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", "", text)
        if not (found := _IN_FIGURES.match(text)):
            return None
        first, second, third = found.groups()
        time = _time(_TIME_AFTER_FIGURES.search(text, found.end()), text)
        if len(first) == 4 or "年" in found[0]:
            return datetime(_year(int(first)), int(second), int(third or 1)) + time
        if not (third or time or found[0] == text):
            return None
        return _Unordered(
            _Day(int(first), int(second), int(third) if third else None, len(first) == 2 >= len(third or "...")), time
        )

    def _from_words(self, text: str) -> datetime | None:
        from dateutil import parser

        if text not in self._worded:
            self._worded[text] = None
            if any(map(str.isdigit, text)):
                day = parser.parse(text, default=datetime(1904, 1, 1), ignoretz=True, dayfirst=not text[:4].isdigit())
                self._worded[text] = _latest(day.month, day.day) if day.year == 1904 else day
        return self._worded[text]


def _from_number(cell: str) -> datetime | None:
    match len(cell.partition(".")[0]):
        case 5:
            return _EXCEL_EPOCH + timedelta(seconds=round(float(cell) * 86400))
        case 8:
            return datetime.fromisoformat(cell)
        case 9 | 10:
            return _UNIX_EPOCH + timedelta(seconds=float(cell))
        case 13:
            return _UNIX_EPOCH + timedelta(milliseconds=float(cell))
    return None


def _time(found: re.Match[str] | None, text: str) -> timedelta:
    if not found:
        return timedelta()
    hour = int(found[1])
    if found[4] == "a" or _MORNING.search(text):
        hour %= 12
    elif found[4] == "p" or (_AFTERNOON.search(text) and not ("中午" in text and hour == 11)):
        hour = hour % 12 + 12
    return timedelta(hours=hour, minutes=int(found[2]), seconds=int(found[3] or 0))


def _year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 70 else 1900)


def _latest(month: int, day: int) -> datetime:
    """For a date without a year."""
    now = datetime.now()
    return datetime(now.year - ((month, day) > (now.month, now.day)), month, day)


def _ordered(day: _Day, order: str) -> datetime | None:
    if order == "ymd":
        year, month, number = day[:3] if day.can_be_year_first else (None, 0, 0)
    else:
        year, month, number = (day.third, day.second, day.first) if order == "dmy" else (day.third, *day[:2])
    with suppress(ValueError):
        found = _latest(month, number or 0) if year is None else datetime(_year(year), month, number or 0)
        return found if found.year in _YEARS else None
    return None


def _likeliest_readings(days: Iterable[_Day], order: str | None) -> dict[str, dict[_Day, datetime | None]]:
    """By order, the different readings that make the most of the days valid."""
    readings = {each: {day: _ordered(day, each) for day in days} for each in ([order] if order else ORDERS)}
    valid = {each: sorted(filter(None, reading.values())) for each, reading in readings.items()}
    most = max(map(len, valid.values()))
    best = [each for each in readings if len(valid[each]) == most]
    # Nearly any two-digit date could start with its year, so that is considered only where it spans less time.
    if len(best) > 1 and "ymd" in best and _distance(valid["ymd"]) >= _distance(valid[best[0]]):
        best.remove("ymd")
    return {
        each: readings[each] for at, each in enumerate(best) if all(readings[each] != readings[o] for o in best[:at])
    }


def _distance(days: Iterable[datetime | None]) -> timedelta:
    """The time from each to the next, added up."""
    return sum((abs(later - earlier) for earlier, later in pairwise(filter(None, days))), timedelta())
