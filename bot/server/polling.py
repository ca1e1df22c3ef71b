"""Long polling. Asking for later updates confirms the earlier ones, so each batch goes to the inbox first.

The bot never asks twice from an unconfirmed update: Telegram answers a quick repeat with that one update alone, which
would hold up every other chat.
"""

import asyncio
import warnings
from contextlib import suppress
from functools import partial
from time import monotonic

from telegram import Bot
from telegram.constants import PollingLimit
from telegram.error import TelegramError
from telegram.warnings import PTBUserWarning

from moodbayes.chat.routing import UPDATE_TYPES
from moodbayes.server.application import retry_forever
from moodbayes.server.delivery import Delivery
from moodbayes.server.inbox import DurableInbox
from moodbayes.server.logs import logger
from moodbayes.server.stored_updates import Json

POLL_SECONDS = 10
_READ_MARGIN_SECONDS = 10
_CATCH_UP_SECONDS = 1
_SILENCE_SECONDS = 60


class Poller:
    def __init__(self, bot: Bot, inbox: DurableInbox) -> None:
        self._bot = bot
        self._inbox = inbox
        self._batch: list[Delivery] = []
        self._offset = 0
        """From the latest batch alone: ids start afresh after a silent week, so there is no high-water mark."""
        self._answered_at: float | None = None
        # `get_updates` would not give the updates as they came, and would fail a whole batch for one bad update.
        warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'", PTBUserWarning)

    @property
    def is_receiving(self) -> bool:
        return self._answered_at is not None and monotonic() - self._answered_at < _SILENCE_SECONDS

    async def run(self) -> None:
        await retry_forever(self._bot.delete_webhook)
        await self._inbox.replay(everything=True)
        logger.info("@%s is polling.", self._bot.username)
        self._answered_at = monotonic()
        # The first batch is confirmed before it is begun: if it is what crashed the bot, it cannot come for ever.
        scheduler, first = self._inbox.scheduler, await self._fetch_until_answered(POLL_SECONDS)
        scheduler.may_start.clear()
        await self._take(first)
        if first:
            await self._take(await self._fetch_until_answered(0))
        scheduler.may_start.set()
        while True:
            await self._take(await self._fetch_until_answered(POLL_SECONDS))
            if len(self._batch) >= PollingLimit.MAX_LIMIT:
                await scheduler.catch_up(_CATCH_UP_SECONDS)

    async def stop_receiving(self) -> None:
        await self._inbox.store(self._batch)

    async def confirm_last_updates(self) -> None:
        """So that the next start does not answer them again."""
        if self._offset:
            with suppress(TelegramError, TimeoutError):
                await asyncio.wait_for(self._fetch(0), 0.5)

    async def _fetch_until_answered(self, seconds: int) -> list[Json]:
        updates = await retry_forever(partial(self._fetch, seconds))
        self._answered_at = monotonic()
        return updates

    async def _take(self, updates: list[Json]) -> None:
        self._batch = [self._inbox.scheduler.receive(raw) for raw in updates]
        self._offset = max((raw["update_id"] + 1 for raw in updates), default=0)
        # Should the inbox fail, as on a full disk, they are confirmed all the same, so that verdicts go on.
        await self._inbox.store(self._batch)

    async def _fetch(self, seconds: int) -> list[Json]:
        asking = {"offset": self._offset, "timeout": seconds, "allowed_updates": UPDATE_TYPES}
        updates: list[Json] = await self._bot.do_api_request(
            "getUpdates", asking, read_timeout=seconds + _READ_MARGIN_SECONDS
        )
        return updates
