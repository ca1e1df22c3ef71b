"""Keeps the inbox in step with the work in hand, so that a crash loses no request that Telegram has handed over."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence

from moodbayes.handlers.routing import AnyApplication
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.desk import Delivery, Desk
from moodbayes.server.logs import logger
from moodbayes.server.tasks import race
from moodbayes.services import inbox, verdicts
from moodbayes.services.core import Core
from moodbayes.storage.errors import StorageError
from moodbayes.storage.inbox import Letter
from moodbayes.storage.schema import SHARED

# How long Telegram's confirmation waits for a request that may not be stored, such as an opted-out person's.
HOLD_SECONDS = 5
_TICK_SECONDS = 0.2
_SUSPECT_ATTEMPTS = 2
_TRIAL_SECONDS = 3
_COMPLAINT_SECONDS = 60


class Intake:
    """Every write goes through the runtime's one writing thread, so it precedes the writes of later handlers."""

    def __init__(self, application: AnyApplication, plugin: SentimentPlugin, worker: str) -> None:
        self.desk = Desk(application, plugin.router, self._before_erasure, self._when_handled)
        self._runtime = plugin.runtime
        self._worker = worker
        self._to_secure: deque[Delivery] = deque()
        self._to_remove: set[Delivery] = set()
        self._next_write: asyncio.Task[None] | None = None
        self._quiet_until = 0.0

    def secure(self, deliveries: Iterable[Delivery]) -> asyncio.Task[None]:
        """Make these safe: store the unfinished, save the effects of the finished. Callers share one transaction."""
        self._to_secure.extend(deliveries)
        write = self._next_write
        if write is None:
            write = self._next_write = asyncio.create_task(self._runtime.write(self._secure))
        return write

    async def replay(self, *, own: bool = False, everything: bool = False) -> None:
        """Take up what was left unfinished. What has been through several crashes goes singly, to find their cause."""
        claimed = await self._runtime.write(inbox.claim, self._worker, own=own, everything=everything)
        for letter in claimed.given_up:
            self.desk.ignore(letter.key)
        if claimed.given_up:
            logger.warning("Requests given up, as two days old or in hand at every crash: %d.", len(claimed.given_up))
        if not (letters := deque(claimed.letters)):
            return
        logger.info("Taking up unfinished requests: %d.", len(letters))
        # Loading takes a while, and a crash during it is no letter's fault.
        await self._runtime.read(verdicts.classify, SHARED, ["ready", "准备"])
        while letters and letters[0].attempts >= _SUSPECT_ATTEMPTS:
            [suspect] = await self._resume([letters.popleft()])
            if not await suspect.handled(_TRIAL_SECONDS):
                break
            await self._remove_handled()
        await self._resume(letters)

    async def keep_tidy(self) -> None:
        await self._repeat(self._remove_handled, _TICK_SECONDS)

    async def keep_leases(self) -> None:
        """Among several workers: hold on to this one's letters, and take over those of one that has died."""
        seconds = inbox.LEASE_SECONDS / 5
        await race(self._repeat(self._renew, seconds), self._repeat(self.replay, seconds))

    async def close(self) -> None:
        await self.secure([])
        await self._remove_handled()
        if self.desk.in_hand:
            await self._runtime.write(inbox.release, self._worker)

    def _secure(self, core: Core) -> None:
        self._next_write = None  # From here on, callers need another write.
        asked = [self._to_secure.popleft() for _ in range(len(self._to_secure))]
        handled = [delivery for delivery in asked if not delivery.is_pending]
        waiting = {delivery: letter for delivery in asked if (letter := delivery.letter)}
        try:
            if handled:
                core.journal.flush()
            for delivery in handled:
                delivery.is_safe = True
            kept = inbox.keep(core, list(waiting.values()), self._worker)
        except StorageError as error:
            self._complain(error)
            kept, waiting = set(), {delivery: letter for delivery, letter in waiting.items() if delivery.is_last_chance}
        for delivery in waiting:
            delivery.is_stored = delivery.is_safe = delivery.key in kept
            delivery.letter = None

    def _before_erasure(self, concerned: list[Delivery]) -> None:
        """Store them now, for the erasure to delete, or never: a later write would bring the person back."""
        for delivery in concerned:
            delivery.is_last_chance = True
        self.secure(concerned)

    def _when_handled(self, delivery: Delivery) -> None:
        if delivery.is_owed:
            self._to_remove.add(delivery)

    async def _remove_handled(self) -> None:
        def remove(core: Core, handled: list[Delivery]) -> None:
            # Asked in the writing thread, where no write of theirs can still be under way.
            if keys := [delivery.key for delivery in handled if delivery.is_stored]:
                inbox.finish(core, keys)

        if handled := list(self._to_remove):
            await self._runtime.write(remove, handled)
            self._to_remove.difference_update(handled)

    async def _resume(self, letters: Sequence[Letter]) -> list[Delivery]:
        if letters:
            await self._runtime.write(inbox.count_attempt, [letter.key for letter in letters])
        deliveries = [self.desk.receive(json.loads(letter.payload), replayed=True) for letter in letters]
        for delivery in deliveries:
            delivery.is_stored = delivery.is_safe = True
            if not delivery.is_pending:
                self._to_remove.add(delivery)
        return deliveries

    async def _renew(self) -> None:
        if any(delivery.is_stored for delivery in self.desk.deliveries()):
            await self._runtime.write(inbox.renew, self._worker)

    async def _repeat(self, chore: Callable[[], Awaitable[None]], seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                await chore()
            except StorageError as error:
                self._complain(error)

    def _complain(self, error: StorageError) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _COMPLAINT_SECONDS
            logger.error("%s", error)
