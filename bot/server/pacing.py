"""Keeps outgoing messages within Telegram's limits, and any one person from using them up."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any

from cachetools import LRUCache
from telegram.ext import BaseRateLimiter

from moodbayes.chat.runtime import current_account

Answer = bool | dict[str, Any] | list[dict[str, Any]]

SENDS_A_SECOND = 30
PERSON_SENDS_A_SECOND = 10
GROUP_SENDS_A_MINUTE = 20
_WINDOWS_KEPT = 4096


class SlidingWindow:
    """At most `number` entries in any `seconds`. A leaky bucket lets twice that through at first."""

    def __init__(self, number: int, seconds: float) -> None:
        self._places = asyncio.Semaphore(number)
        self._seconds = seconds

    async def __aenter__(self) -> None:
        await self._places.acquire()

    async def __aexit__(self, *_exception: object) -> None:
        asyncio.get_running_loop().call_later(self._seconds, self._places.release)


class Pacer(BaseRateLimiter[None]):
    """Unlike `AIORateLimiter`, it lets look-ups through, and one chat's 429 halts no other chat."""

    def __init__(self) -> None:
        self._overall = SlidingWindow(SENDS_A_SECOND, 1)
        self._people: LRUCache[int, SlidingWindow] = LRUCache(_WINDOWS_KEPT)
        self._groups: LRUCache[int, SlidingWindow] = LRUCache(_WINDOWS_KEPT)

    async def initialize(self) -> None:
        pass

    async def shutdown(self) -> None:
        pass

    async def process_request(
        self,
        callback: Callable[..., Coroutine[Any, Any, Answer]],
        args: Any,
        kwargs: dict[str, Any],
        endpoint: str,
        data: dict[str, Any],
        rate_limit_args: None,
    ) -> Answer:
        if endpoint.startswith("send") and endpoint != "sendChatAction":
            windows = []
            if (chat_id := data["chat_id"]) < 0:
                windows.append(self._groups.setdefault(chat_id, SlidingWindow(GROUP_SENDS_A_MINUTE, 60)))
            if (account := current_account.get()) is not None:
                windows.append(self._people.setdefault(account, SlidingWindow(PERSON_SENDS_A_SECOND, 1)))
            # Each window's time starts only when all have let the message through.
            async with AsyncExitStack() as entered:
                for window in (*windows, self._overall):
                    await entered.enter_async_context(window)
        return await callback(*args, **kwargs)
