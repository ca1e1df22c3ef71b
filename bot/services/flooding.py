"""A per-person limit on requests."""

from typing import Literal

from cachetools import LRUCache

_PEOPLE_TRACKED = 10_000


class FloodGuard:
    """Counts by when a request was sent, not handled, so that a backlog after a restart is not taken for a flood."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._spent: LRUCache[tuple[int, int], int] = LRUCache(_PEOPLE_TRACKED)

    def admit(self, person_id: int, sent_at: float, cost: int) -> Literal["yes", "no", "no, and told so already"]:
        key = person_id, int(sent_at // 60)
        spent = self._spent.get(key, 0)
        if spent > self._per_minute:
            return "no, and told so already"
        admitted = spent < self._per_minute
        self._spent[key] = min(spent + cost, self._per_minute) if admitted else spent + 1
        return "yes" if admitted else "no"
