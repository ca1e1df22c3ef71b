"""Dates in the reader's language."""

from datetime import date, datetime, time

from moodbayes.errors import translatable
from moodbayes.insights.periods import Unit
from moodbayes.locales import Translator

_MONTHS = (
    *(translatable("Jan"), translatable("Feb"), translatable("Mar"), translatable("Apr")),
    *(translatable("May"), translatable("Jun"), translatable("Jul"), translatable("Aug")),
    *(translatable("Sep"), translatable("Oct"), translatable("Nov"), translatable("Dec")),
)


def month_name(t: Translator, when: date) -> str:
    return t.plain("{month} {year}", month=t.plain(_MONTHS[when.month - 1]), year=when.year)


def day_name(t: Translator, when: date, *, with_year: bool = True) -> str:
    month = t.plain(_MONTHS[when.month - 1])
    if with_year:
        return t.plain("{day} {month} {year}", day=when.day, month=month, year=when.year)
    return t.plain("{day} {month}", day=when.day, month=month)


def moment_name(t: Translator, when: datetime, *, with_year: bool = True) -> str:
    """A date that came without a time is at midnight."""
    return day_name(t, when, with_year=with_year) + (f" {when:%H:%M}" if when.time() != time.min else "")


def span_name(t: Translator, first: datetime, last: datetime, *, with_year: bool = True) -> str:
    """
    >>> span_name(Translator("en"), datetime(2026, 2, 27, 9), datetime(2026, 3, 2))
    '27 Feb to 2 Mar 2026'
    """
    if first.date() == last.date():
        return day_name(t, first, with_year=with_year)
    start, end = (day_name(t, each, with_year=first.year != last.year) for each in (first, last))
    if with_year and first.year == last.year:
        return t.plain("{first} to {last} {year}", first=start, last=end, year=last.year)
    return t.plain("{first} to {last}", first=start, last=end)


def period_names(t: Translator, unit: Unit, starts: list[datetime]) -> list[str]:
    if unit == "year":
        return [str(start.year) for start in starts]
    if unit == "month":
        return [month_name(t, start) for start in starts]
    if unit == "hour":
        is_one_day = starts[0].date() == starts[-1].date()
        return [f"{'' if is_one_day else day_name(t, each, with_year=False)} {each:%H:%M}".strip() for each in starts]
    return [day_name(t, start, with_year=False) for start in starts]


def duration_name(t: Translator, seconds: float) -> str:
    """
    >>> [duration_name(Translator("en"), seconds) for seconds in (20, 3600, 86400, 200_000)]
    ['1 min', '1 h', '24 h', '2 days']
    """
    if seconds < 3570:
        return t.plain("{minutes} min", minutes=max(round(seconds / 60), 1))
    return (
        t.plain("{hours} h", hours=round(seconds / 3600))
        if seconds < 171_000
        else t.plain("{days} days", days=round(seconds / 86400))
    )
