"""False alarms and detection of the product's alert rule, on simulated chats: python benchmarks/alerts.py"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from moodbayes.services.alerts import find_jump
from moodbayes.services.mood import Tally
from moodbayes.storage.tallies import SLOT_SECONDS

HOUR, DAY = 3600, 86400
VOLUMES = (100, 500, 2000, 10_000)
SHARES = (0.1, 0.25, 0.4)
RISES = (0.2, 0.35, 0.5)
WARM_UP_DAYS, STEADY_DAYS, JUMPS = 14, 365, 200
JUMP_HOURS = 3
# In an uneven chat each hour has a share of its own, this far from the usual one (a standard deviation).
UNEVENNESS = 0.08
NIGHT_HOURS, NIGHT_WEIGHT = 8, 0.1

Floats = NDArray[np.float64]


def arrivals(random: np.random.Generator, daily: int, days: int) -> Floats:
    """Poisson arrivals, ten times as frequent by day as by night."""
    weights = np.where(np.arange(24) < NIGHT_HOURS, NIGHT_WEIGHT, 1)
    hours = np.arange(days * 24).repeat(random.poisson(np.tile(daily * weights / weights.sum(), days)))
    return np.sort((hours + random.random(len(hours))) * HOUR)


def alerts(times: Floats, negative: NDArray[np.bool_], since: float) -> Iterator[float]:
    """Looks after every negative message, as the bot does."""
    negatives_before = [0, *negative.cumsum().tolist()]
    first_of_slot = times.searchsorted(np.arange(0, times[-1] + 2 * SLOT_SECONDS, SLOT_SECONDS)).tolist()
    seen, alerted_at = 0, -float(DAY)

    def between(start: int, end: int) -> Tally:
        first, last = first_of_slot[max(start, 0) // SLOT_SECONDS], min(first_of_slot[end // SLOT_SECONDS], seen)
        bad = negatives_before[last] - negatives_before[first]
        return Tally(bad, last - first - bad)

    for index in np.flatnonzero(negative & (times >= since)).tolist():
        seen, now = index + 1, float(times[index])
        if find_jump(between, now, alerted_at):
            alerted_at = now
            yield now


def false_alarms(random: np.random.Generator, daily: int, share: float, unevenness: float) -> int:
    days = WARM_UP_DAYS + STEADY_DAYS
    times = arrivals(random, daily, days)
    hourly = random.normal(share, unevenness, days * 24)
    negative = random.random(len(times)) < hourly[(times // HOUR).astype(int)]
    return sum(1 for _ in alerts(times, negative, WARM_UP_DAYS * DAY))


def minutes_to_alert(random: np.random.Generator, daily: int, share: float, rise: float) -> float | None:
    """For a jump that starts at a random moment of the daytime. None if it ends unreported."""
    start = WARM_UP_DAYS * DAY + random.uniform(NIGHT_HOURS, 24 - JUMP_HOURS) * HOUR
    times = arrivals(random, daily, WARM_UP_DAYS + 1)
    times = times[times < start + JUMP_HOURS * HOUR]
    negative = random.random(len(times)) < share + rise * (times >= start)
    first = next(alerts(times, negative, start), None)
    return None if first is None else (first - start) / 60


def caught(delays: list[float | None]) -> str:
    found = [delay for delay in delays if delay is not None]
    return f"{len(found) / len(delays):.0%}" + (f", {np.median(found):.0f} min" if found else "")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    random = np.random.default_rng(1)
    print(f"False alarms in {STEADY_DAYS} days: steady chat / uneven chat")
    row("messages a day", *(f"{share:.0%} negative" for share in SHARES))
    for daily in VOLUMES:
        counts = [false_alarms(random, daily, *case) for case in product(SHARES, (0, UNEVENNESS))]
        row(f"{daily:,}", *(f"{steady} / {uneven}" for steady, uneven in zip(counts[::2], counts[1::2], strict=True)))

    usual = SHARES[1]
    print(f"\nOf {JUMPS} jumps from {usual:.0%} that last {JUMP_HOURS} hours: share caught, median delay")
    row("messages a day", *(f"to {usual + rise:.0%}" for rise in RISES))
    for daily in VOLUMES:
        cells = (caught([minutes_to_alert(random, daily, usual, rise) for _ in range(JUMPS)]) for rise in RISES)
        row(f"{daily:,}", *cells)


if __name__ == "__main__":
    main()
