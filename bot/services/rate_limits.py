"""Limits on how much one person may ask for in a minute or a day."""

from collections.abc import Hashable
from enum import Enum, auto

from cachetools import LRUCache

from moodbayes.services.windows import DAY
from moodbayes.storage.tallies import SLOT_SECONDS

NEW_TALLIES_A_DAY = 1000
_PEOPLE_TRACKED = _TALLIES_TRACKED = 10_000


class Admission(Enum):
    ADMITTED = auto()
    REFUSED = auto()
    IGNORED = auto()
    """The person has been told already in this period."""


class RateLimit:
    """Counts by when a request was sent, not handled, so that a backlog after a restart is not taken for a flood."""

    def __init__(self, allowed: int, seconds: int = 60) -> None:
        self._allowed, self._seconds = allowed, seconds
        self._spent: LRUCache[tuple[int, int], int] = LRUCache(_PEOPLE_TRACKED)

    def admit(self, person_id: int, sent_at: float, cost: int) -> Admission:
        key = person_id, int(sent_at // self._seconds)
        spent = self._spent.get(key, 0)
        if spent > self._allowed:
            return Admission.IGNORED
        admitted = spent < self._allowed
        self._spent[key] = min(spent + cost, self._allowed) if admitted else spent + 1
        return Admission.ADMITTED if admitted else Admission.REFUSED


class TallyLimit:
    """Bounds the rows that one person adds to the tallies in a day. Adding to a row that is there costs nothing."""

    def __init__(self) -> None:
        self._limit = RateLimit(NEW_TALLIES_A_DAY, DAY)
        self._recent: LRUCache[tuple[int, Hashable], bool] = LRUCache(_TALLIES_TRACKED)

    def admits(self, person_id: int, sent_at: int, row: Hashable) -> bool:
        """`row` tells the rows of one time slot apart."""
        key = sent_at // SLOT_SECONDS, row
        if key not in self._recent and self._limit.admit(person_id, sent_at, 1) is Admission.ADMITTED:
            self._recent[key] = True
        return key in self._recent
