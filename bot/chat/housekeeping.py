"""Runs the work that recurs: saving the write buffer, and the jobs that features declare."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial

from telegram import Bot

from moodbayes.chat.runtime import Runtime
from moodbayes.storage.errors import StorageError

logger = logging.getLogger("moodbayes")

_TICK_SECONDS = 0.2
_PAUSE_AFTER_FAILURE_SECONDS = 5


async def run_jobs(runtime: Runtime, bot: Bot, is_running: Callable[[], bool]) -> None:
    """Ends by itself when the application stops, so that it needs none of the host's lifecycle hooks."""
    await asyncio.gather(
        _repeat(lambda _now: runtime.flush(), _TICK_SECONDS, is_running),
        *(_repeat(partial(job.run, runtime, bot), job.seconds, is_running) for job in runtime.features.jobs),
    )
    await runtime.finish_sending()


async def _repeat(job: Callable[[float], Awaitable[None]], seconds: float, is_running: Callable[[], bool]) -> None:
    due = 0.0
    while is_running():
        if time.monotonic() >= due:
            pause = max(seconds, _PAUSE_AFTER_FAILURE_SECONDS)
            try:
                await job(time.time())
                pause = seconds
            except StorageError as error:
                logger.error("%s", error)
            except Exception:
                logger.exception("A background task failed and will be tried again.")
            due = time.monotonic() + pause
        await asyncio.sleep(_TICK_SECONDS)
