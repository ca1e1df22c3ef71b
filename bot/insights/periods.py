"""Time cut into hours, days, weeks, months or years, whichever gives a chart a readable number of bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints

Unit = Literal["hour", "day", "week", "month", "year"]

_HOUR, _DAY = 3600, 86400
_LONGEST_SPANS: dict[Unit, int] = {"hour": 2 * _DAY, "day": 62 * _DAY, "week": 400 * _DAY, "month": 1900 * _DAY}
_NUMPY_UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}
_MONDAY_TO_THURSDAY = 3 * _DAY  # numpy's weeks start on Thursday.
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)


@dataclass(frozen=True)
class Periods:
    unit: Unit
    starts: list[datetime]
    """And last, the end of the last one."""
    rows: Ints
    """The messages that are in a period."""
    numbers: Ints
    """The period of each of `rows`."""
    seconds: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def is_from(self, moment: datetime) -> Bools:
        return self.seconds >= _seconds(moment)

    def span(self, chosen: Bools | slice = slice(None)) -> tuple[datetime, datetime]:
        """The dates of the first and the last message."""
        seconds = self.seconds[chosen]
        return _EPOCH + int(seconds.min()) * _SECOND, _EPOCH + int(seconds.max()) * _SECOND


def periods_of(dates: Sequence[datetime | None]) -> Periods | None:
    """None without two different dates."""
    rows = np.array([row for row, date in enumerate(dates) if date], np.int64)
    seconds = np.array([_seconds(date) for date in dates if date], np.int64)
    if not len(rows) or not np.ptp(seconds):
        return None
    # One mistyped year must not squeeze all the rest into a single bar.
    low, high = np.quantile(seconds, [0.01, 0.99], method="nearest")
    margin = max(3 * (high - low), 30 * _DAY)
    is_near = (low - margin <= seconds) & (seconds <= high + margin)
    rows, seconds = rows[is_near], seconds[is_near]
    has_times = (seconds % _DAY).any()
    fitting = (
        unit for unit, most in _LONGEST_SPANS.items() if np.ptp(seconds) <= most and (has_times or unit != "hour")
    )
    unit: Unit = next(fitting, "year")
    shift, in_unit = _MONDAY_TO_THURSDAY * (unit == "week"), f"datetime64[{_NUMPY_UNITS[unit]}]"
    numbers = (seconds + shift).astype("datetime64[s]").astype(in_unit).astype(np.int64)
    starts = (
        np.arange(numbers.min(), numbers.max() + 2).astype(in_unit).astype("datetime64[s]").astype(np.int64) - shift
    )
    return Periods(
        unit, [_EPOCH + start * _SECOND for start in starts.tolist()], rows, numbers - numbers.min(), seconds
    )


def _seconds(date: datetime) -> int:
    return ((date.replace(tzinfo=None) if date.tzinfo else date) - _EPOCH) // _SECOND
