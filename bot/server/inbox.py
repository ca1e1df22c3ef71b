"""Keeps unhandled updates in the inbox, so that a crash loses no request that Telegram has handed over."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from telegram import Bot

from moodbayes.plugin import SentimentPlugin
from moodbayes.server.delivery import Delivery, State
from moodbayes.server.logs import logger
from moodbayes.server.scheduler import UpdateScheduler
from moodbayes.server.tasks import race
from moodbayes.services import inbox, verdicts
from moodbayes.storage.errors import StorageError
from moodbayes.storage.inbox import StoredUpdate
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

_TICK_SECONDS = 0.2
_SUSPECT_ATTEMPTS = 2
_TRIAL_SECONDS = 3
_LOG_ERRORS_EVERY_SECONDS = 60


class DurableInbox:
    def __init__(self, bot: Bot, plugin: SentimentPlugin, worker: str) -> None:
        self.scheduler = UpdateScheduler(bot, plugin, self._store_before_erasure, self._note_handled)
        self._runtime = plugin.runtime
        self._worker = worker
        self._thread = ThreadPoolExecutor(1, "moodbayes-inbox")
        self._to_store: list[Delivery] = []
        self._storing: asyncio.Task[None] | None = None
        self._handled: set[Delivery] = set()
        """Those that are not yet known to have their effects saved."""
        self._quiet_until = 0.0

    async def store(self, deliveries: Sequence[Delivery]) -> None:
        """Write the unsaved ones to the inbox, in a transaction shared with others. A failure leaves them unsaved."""
        for delivery in deliveries:
            if delivery.state is State.UNSAVED:
                delivery.state = State.STORING
                self._to_store.append(delivery)
        while any(delivery.state is State.STORING for delivery in deliveries):
            self._storing = self._storing or asyncio.create_task(self._store_waiting())
            await asyncio.shield(self._storing)

    async def save_effects(self) -> None:
        """Save what the handled updates left in the write buffer, and then drop them from the inbox."""
        handled = list(self._handled)
        try:
            await self._runtime.flush()
            handled = [delivery for delivery in handled if delivery.state is not State.STORING]
            stored = [delivery for delivery in handled if delivery.state is State.STORED]
            self._settle(each for each in handled if each.state is not State.STORED)
            if stored:
                await self._run(inbox.finish, [delivery.key for delivery in stored])
                self._settle(stored)
        except StorageError as error:
            self._log_rarely(error)

    async def replay(self, *, own: bool = False, everything: bool = False) -> None:
        """Take up what was left unfinished. What has been through several crashes goes singly, to find their cause."""
        claimed = await self._run(inbox.claim, self._worker, own=own, everything=everything)
        for update in claimed.given_up:
            self.scheduler.ignore(update.key)
        if claimed.given_up:
            logger.warning(
                "Requests given up, as two days old or unfinished at every crash: %d.", len(claimed.given_up)
            )
        if not (updates := deque(claimed.updates)):
            return
        logger.info("Taking up unfinished requests: %d.", len(updates))
        # The model is loaded first, so that a crash while loading does not count against any request.
        await self._runtime.read(verdicts.classify, ModelKey(SHARED), ["ready", "准备"])
        while updates and updates[0].attempts >= _SUSPECT_ATTEMPTS:
            [suspect] = await self._resume([updates.popleft()])
            if not await suspect.handled(_TRIAL_SECONDS):
                break
            await self.save_effects()
        await self._resume(updates)

    async def open(self) -> None:
        await self._run(inbox.open_inbox)

    async def keep_saving_effects(self) -> None:
        await self._repeat(self.save_effects, _TICK_SECONDS)

    async def keep_leases(self) -> None:
        """Among several workers: hold on to this one's updates, and take over those of one that has died."""
        seconds = inbox.LEASE_SECONDS / 5
        await race(self._repeat(self._renew, seconds), self._repeat(self.replay, seconds))

    async def close(self) -> None:
        await self.store(list(self._handled))
        await self.save_effects()
        if self.scheduler.backlog.size:
            await self._run(inbox.release, self._worker)

    async def _store_waiting(self) -> None:
        batch, self._to_store = self._to_store, []
        updates = [delivery.to_store for delivery in batch if delivery.to_store]
        try:
            kept = await self._run(
                inbox.keep, updates, {each.key for each in batch if each.erases_sender}, self._worker
            )
            for delivery in batch:
                delivery.settle(State.STORED if delivery.key in kept else State.NOTHING_TO_STORE)
        except StorageError as error:
            self._log_rarely(error)
        finally:
            self._storing = None
            for delivery in batch:
                if delivery.state is State.STORING:
                    delivery.state = State.UNSAVED

    async def _store_before_erasure(self, person: int | None) -> None:
        """Store the person's updates now, for the erasure to delete, or never: a later write would bring them back."""
        theirs = [
            each
            for each in (*self.scheduler.unhandled(), *self._handled)
            if each.to_store and person in (each.to_store.sender_id, each.to_store.author_id)
        ]
        await self.store(theirs)
        for delivery in theirs:
            if delivery.state is State.UNSAVED:
                delivery.settle(State.NOTHING_TO_STORE)

    def _note_handled(self, delivery: Delivery) -> None:
        if delivery.state is not State.NOTHING_TO_STORE:
            self._handled.add(delivery)

    def _settle(self, deliveries: Iterable[Delivery]) -> None:
        for delivery in deliveries:
            delivery.settle(State.NOTHING_TO_STORE)
            self._handled.discard(delivery)

    async def _resume(self, updates: Sequence[StoredUpdate]) -> list[Delivery]:
        if updates:
            await self._run(inbox.count_attempt, [update.key for update in updates])
        deliveries = [self.scheduler.receive(json.loads(update.payload), from_inbox=True) for update in updates]
        for delivery in deliveries:
            delivery.settle(State.STORED)
            if delivery.task is None:
                self._handled.add(delivery)
        return deliveries

    async def _renew(self) -> None:
        if any(delivery.state is State.STORED for delivery in (*self.scheduler.unhandled(), *self._handled)):
            await self._run(inbox.renew, self._worker)

    async def _run(self, service: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """In a thread of its own, which never waits for the database's write lock."""
        job = partial(service, await self._runtime.open(), *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._thread, job)

    async def _repeat(self, job: Callable[[], Awaitable[None]], seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                await job()
            except StorageError as error:
                self._log_rarely(error)

    def _log_rarely(self, error: StorageError) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _LOG_ERRORS_EVERY_SECONDS
            logger.error("%s", error)
