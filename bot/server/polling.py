"""Long polling. Asking for later updates confirms the earlier ones, so it waits until those can survive a crash."""

import asyncio
import warnings
from contextlib import suppress
from functools import partial
from itertools import takewhile
from time import monotonic

from telegram import Bot
from telegram.constants import PollingLimit
from telegram.error import TelegramError
from telegram.warnings import PTBUserWarning

from moodbayes.handlers.routing import UPDATE_TYPES
from moodbayes.server.application import insist
from moodbayes.server.desk import Delivery
from moodbayes.server.intake import HOLD_SECONDS, Intake
from moodbayes.server.letters import Json
from moodbayes.server.logs import logger

POLL_SECONDS = 10
_READ_MARGIN_SECONDS = 10
# While the database is busy, polling goes on without confirming, so that new updates are still answered.
# It slows down the longer that lasts.
_LEAST_PATIENCE_SECONDS, _MOST_PATIENCE_SECONDS = 0.005, 0.1
_BLOCKED_SECONDS = 1
_CATCH_UP_SECONDS = 1
_SILENCE_SECONDS = 60


class Poller:
    def __init__(self, bot: Bot, intake: Intake) -> None:
        self._bot = bot
        self._intake = intake
        self._batch: list[tuple[int, Delivery]] = []
        self._answered_at: float | None = None
        # `get_updates` would not give the updates as they came, and would fail a whole batch for one bad update.
        warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'", PTBUserWarning)

    @property
    def is_receiving(self) -> bool:
        return self._answered_at is not None and monotonic() - self._answered_at < _SILENCE_SECONDS

    @property
    def _is_batch_full(self) -> bool:
        """Then Telegram may have more, which it hands out only as these are confirmed."""
        return len(self._batch) >= PollingLimit.MAX_LIMIT

    async def run(self) -> None:
        await insist(self._bot.delete_webhook)
        await self._intake.replay(everything=True)
        logger.info("@%s is polling.", self._bot.username)
        # The first batch is confirmed before it is begun: if it is what crashed the bot, it cannot come for ever.
        desk = self._intake.desk
        desk.is_open.clear()
        await self._poll(0)
        if self._batch:
            await self._poll(0)
        desk.is_open.set()
        while True:
            await self._poll(POLL_SECONDS)
            if self._is_batch_full:
                await desk.catch_up(_CATCH_UP_SECONDS)

    async def stop_receiving(self) -> None:
        pass

    async def say_goodbye(self) -> None:
        """Confirm the last batch, so that the next start does not answer it again."""
        if unsafe := self._unconfirmable():
            await self._intake.secure(unsafe)
        if offset := self._offset():
            with suppress(TelegramError, TimeoutError):
                await asyncio.wait_for(self._fetch(offset, 0), 2)

    async def _poll(self, seconds: int) -> None:
        updates = await insist(partial(self._fetch, self._offset(), seconds))
        self._answered_at = monotonic()
        self._batch = [(raw["update_id"], self._intake.desk.receive(raw)) for raw in updates]
        if unsafe := self._unconfirmable():
            patience = min(max(unsafe[0].age / 100, _LEAST_PATIENCE_SECONDS), _MOST_PATIENCE_SECONDS)
            has_ended, _ = await asyncio.wait([self._intake.secure(unsafe)], timeout=patience)
            if has_ended and self._unconfirmable():
                await asyncio.sleep(patience)

    def _unconfirmable(self) -> list[Delivery]:
        return [delivery for _, delivery in self._batch if not self._may_confirm(delivery)]

    def _may_confirm(self, delivery: Delivery) -> bool:
        if delivery.is_safe or not delivery.is_owed:
            return True
        if delivery.is_pending:
            return delivery.letter is None and delivery.age > HOLD_SECONDS
        # It has its answer, and only the journal's note of it is unsaved. That must not hold up newer updates for long.
        return delivery.age > (_BLOCKED_SECONDS if self._is_batch_full else HOLD_SECONDS)

    def _offset(self) -> int:
        """From the latest batch alone: ids start afresh after a silent week, so there is no high-water mark."""
        confirmable = takewhile(lambda pair: self._may_confirm(pair[1]), self._batch)
        return max((update_id + 1 for update_id, _ in confirmable), default=0)

    async def _fetch(self, offset: int, seconds: int) -> list[Json]:
        asking = {"offset": offset, "timeout": seconds, "allowed_updates": UPDATE_TYPES}
        updates: list[Json] = await self._bot.do_api_request(
            "getUpdates", asking, read_timeout=seconds + _READ_MARGIN_SECONDS
        )
        return updates
