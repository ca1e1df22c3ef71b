"""Who has just opted out or been erased, so that a verdict still on its way does not store their text afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from cachetools import TTLCache

# Longer than a throttled chat can hold up one answer.
_REMEMBER_SECONDS = 3600


class Withdrawals:
    def __init__(self) -> None:
        self._ended: TTLCache[int | None, float] = TTLCache(4096, _REMEMBER_SECONDS)

    @contextmanager
    def of(self, person_id: int) -> Iterator[None]:
        self._ended[person_id] = inf
        try:
            yield
        finally:
            self._ended[person_id] = monotonic()

    def since(self, moment: float, *person_ids: int | None) -> bool:
        return any(self._ended.get(each, -inf) > moment for each in person_ids)
