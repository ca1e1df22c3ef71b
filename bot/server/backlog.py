"""Bounds the updates that wait to be handled, so that no flood can fill the memory or the inbox."""

from collections import Counter
from typing import NamedTuple

MAX_UPDATES = 5000
MAX_CHARACTERS = 3_000_000
MAX_UPDATES_IN_ALL = 20_000
# A source with fewer waiting than this did not cause the crowd, and is let in regardless.
_FEW = 10


class Source(NamedTuple):
    """A chat for its watched messages, and a person for their requests. Neither can use up the other's room."""

    is_owed: bool
    id: int | None


class Backlog:
    def __init__(self) -> None:
        self.size = 0
        self.refused = 0
        self._updates: Counter[Source] = Counter()
        self._characters: Counter[Source] = Counter()

    def has_room(self, source: Source) -> bool:
        most = _FEW if self.size >= MAX_UPDATES_IN_ALL else MAX_UPDATES
        return self._updates[source] < most and self._characters[source] < MAX_CHARACTERS

    def add(self, source: Source, characters: int) -> None:
        self.size += 1
        self._updates[source] += 1
        self._characters[source] += characters

    def remove(self, source: Source, characters: int) -> None:
        self.size -= 1
        self._updates[source] -= 1
        self._characters[source] -= characters
        if not self._updates[source]:
            del self._updates[source], self._characters[source]
