"""A per-person limit on requests."""

from enum import Enum, auto

from cachetools import LRUCache

_PEOPLE_TRACKED = 10_000


class Admission(Enum):
    ADMITTED = auto()
    REFUSED = auto()
    IGNORED = auto()
    """The person has been told already in this minute."""


class RateLimit:
    """Counts by when a request was sent, not handled, so that a backlog after a restart is not taken for a flood."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._spent: LRUCache[tuple[int, int], int] = LRUCache(_PEOPLE_TRACKED)

    def admit(self, person_id: int, sent_at: float, cost: int) -> Admission:
        key = person_id, int(sent_at // 60)
        spent = self._spent.get(key, 0)
        if spent > self._per_minute:
            return Admission.IGNORED
        admitted = spent < self._per_minute
        self._spent[key] = min(spent + cost, self._per_minute) if admitted else spent + 1
        return Admission.ADMITTED if admitted else Admission.REFUSED
