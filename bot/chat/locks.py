"""Keeps the work of each chat, or of each person, in order while others' runs side by side."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class KeyedLocks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, key: int | None) -> AsyncIterator[Callable[[], None]]:
        """Wait for earlier holders of `key`, unless it is None. What is yielded releases the lock early."""
        held = [] if key is None else [self._locks.setdefault(key, asyncio.Lock())]
        for lock in held:
            await lock.acquire()

        def release() -> None:
            if held:
                held.pop().release()

        try:
            yield release
        finally:
            release()
