"""Runs a host's callbacks, so that a slow or failing one harms neither the plugin nor the other callbacks."""

import asyncio
import inspect
import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

logger = logging.getLogger("moodbayes")

MOST_PENDING = 1000
_FINISH_SECONDS = 2


class HostCallback:
    def __init__(self, function: Callable[[Any], object]) -> None:
        self._function = function
        self._is_async = bool(inspect.iscoroutinefunction(function))
        self._name = getattr(function, "__qualname__", type(function).__name__)
        self._thread = ThreadPoolExecutor(1, "moodbayes-callback")
        self._pending: set[asyncio.Task[None]] = set()
        self._is_behind = False

    def start(self, event: object) -> None:
        """Never waits."""
        if len(self._pending) < MOST_PENDING:
            self._is_behind = self._is_behind and bool(self._pending)
            task = asyncio.create_task(self._call(event))
            self._pending.add(task)
            task.add_done_callback(self._pending.discard)
        elif not self._is_behind:
            self._is_behind = True
            logger.warning("The callback %s is %d events behind, and misses new ones.", self._name, MOST_PENDING)

    async def finish(self) -> None:
        if self._pending:
            _, late = await asyncio.wait(self._pending, timeout=_FINISH_SECONDS)
            for task in late:
                task.cancel()

    async def _call(self, event: object) -> None:
        try:
            if self._is_async:
                result = self._function(event)
            else:
                result = await asyncio.get_running_loop().run_in_executor(self._thread, self._function, event)
            if inspect.isawaitable(result):
                await result
        except Exception as error:
            # Without the error's own message, which may quote the text or the token.
            where = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            logger.error("The callback %s raised %s:\n%s", self._name, type(error).__name__, where)
