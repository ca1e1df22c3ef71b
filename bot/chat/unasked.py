"""Counts the reactions and replies that nobody asked for and that are waiting to go out."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

# A group takes 20 messages a minute. Past this backlog, messages are only tallied and answers to commands get through.
_MAX_WAITING = 5


class UnaskedSends:
    def __init__(self) -> None:
        self._by_chat = Counter[int]()

    def has_room(self, chat_id: int) -> bool:
        return self._by_chat[chat_id] < _MAX_WAITING

    @contextmanager
    def waiting(self, chat_id: int) -> Iterator[None]:
        self._by_chat[chat_id] += 1
        try:
            yield
        finally:
            self._by_chat -= Counter([chat_id])
