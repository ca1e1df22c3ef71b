"""One update on its way through the standalone bot. Only the event loop changes it."""

import asyncio
import time
from dataclasses import dataclass
from enum import Enum, auto

from moodbayes.storage.inbox import StoredUpdate


class State(Enum):
    """What a crash would do to the update."""

    UNSAVED = auto()
    """It would be lost, unless Telegram delivers it again."""
    STORING = auto()
    STORED = auto()
    """It would be replayed from the inbox."""
    NOTHING_TO_STORE = auto()
    """Its effects are saved, or it is not owed an answer, or it may not be stored."""
    REFUSED = auto()
    """It was past a limit on waiting updates, and is not handled."""


@dataclass(eq=False, slots=True)
class Delivery:
    key: int
    arrived_ns: int
    state: State = State.NOTHING_TO_STORE
    chat_id: int | None = None
    to_store: StoredUpdate | None = None
    """Set in the states `UNSAVED` and `STORING`."""
    erases_sender: bool = False
    task: asyncio.Task[None] | None = None
    """Set until it has been handled."""

    @property
    def age(self) -> float:
        return (time.time_ns() - self.arrived_ns) / 1e9

    def settle(self, state: State) -> None:
        self.state, self.to_store = state, None

    async def handled(self, timeout: float) -> bool:
        if self.task and timeout > 0:
            await asyncio.wait([self.task], timeout=timeout)
        return self.task is None
