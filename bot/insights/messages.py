"""What a report is made from."""

from datetime import datetime
from typing import NamedTuple


class Message(NamedTuple):
    text: str
    date: datetime | None = None
    """As the writer's clock showed it; any time zone is ignored."""
    topic: str | None = None
    author: str | None = None
    """Only ever used to tell one person's messages from many people's."""
    answered: bool | None = None
    """None outside a conversation."""
