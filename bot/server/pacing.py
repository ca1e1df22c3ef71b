"""Keeps outgoing messages within Telegram's limits."""

from collections.abc import Callable, Coroutine
from typing import Any

from aiolimiter import AsyncLimiter
from cachetools import LRUCache
from telegram.ext import BaseRateLimiter

Answer = bool | dict[str, Any] | list[dict[str, Any]]
SENDS_A_SECOND = 30
GROUP_SENDS_A_MINUTE = 20
_GROUPS_TRACKED = 4096


class Pacer(BaseRateLimiter[None]):
    """Unlike `AIORateLimiter`, it lets look-ups through, and one chat's 429 halts no other chat."""

    def __init__(self) -> None:
        self._overall = AsyncLimiter(SENDS_A_SECOND, 1)
        self._groups: LRUCache[int, AsyncLimiter] = LRUCache(_GROUPS_TRACKED)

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
            if (chat_id := data["chat_id"]) < 0:
                await self._groups.setdefault(chat_id, AsyncLimiter(GROUP_SENDS_A_MINUTE, 60)).acquire()
            await self._overall.acquire()
        return await callback(*args, **kwargs)
