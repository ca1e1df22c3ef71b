"""What a report is made from."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

_FEWEST_VOICES = 3


class Message(NamedTuple):
    text: str
    date: datetime | None = None
    """As the writer's clock showed it; any time zone is ignored."""
    topic: str | None = None
    author: str | None = None
    """Only ever used to tell one person's messages from many people's."""
    answered: bool | None = None
    """None outside a conversation."""
    wait: int | None = None
    """Seconds to the first reply, if it needed one and got one."""
    link: str | None = None
    tag: str | None = None


def has_enough_voices(messages: Sequence[Message], rows: Iterable[int]) -> bool:
    """One person's flood, or a talk between two of many, is no trend."""
    voices = {messages[row].author or row for row in rows}
    return len(voices) >= _FEWEST_VOICES or len(voices) == len({each.author for each in messages})
