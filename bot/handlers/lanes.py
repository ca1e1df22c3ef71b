"""Keeps each chat's updates in order while chats run side by side."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class Lanes:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, chat_id: int | None) -> AsyncIterator[Callable[[], None]]:
        """Wait for the chat's earlier updates. What is yielded lets later ones go ahead before this one ends."""
        held = [] if chat_id is None else [self._locks.setdefault(chat_id, asyncio.Lock())]
        for lock in held:
            await lock.acquire()

        def step_aside() -> None:
            if held:
                held.pop().release()

        try:
            yield step_aside
        finally:
            step_aside()
