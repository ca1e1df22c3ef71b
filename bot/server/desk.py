"""Gives each update a task of its own, once however often it is delivered, and bounds how many wait."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from cachetools import LRUCache
from telegram import Update

from moodbayes.handlers.routing import AnyApplication, Router
from moodbayes.server.letters import Json, is_erasure, key_of, letter_for
from moodbayes.server.logs import logger
from moodbayes.storage.inbox import Letter

MOST_IN_CHAT = 5000
MOST_IN_ALL = 20_000
# A chat with fewer waiting than this is not the cause of a crowd, and is let in regardless.
_FEW = 10
_COMFORTABLE = 100
_STALL_SECONDS = 0.1
_REMEMBERED = 20_000


@dataclass(eq=False, slots=True)
class Delivery:
    key: int
    arrived_ns: int
    chat_id: int | None = None
    is_owed: bool = False
    """A request or an event, which must not be lost."""
    letter: Letter | None = None
    """What may still be written to the inbox."""
    is_last_chance: bool = False
    """An erasure is on its way, after which the letter must not be written."""
    task: asyncio.Task[None] | None = None
    is_pending: bool = False
    is_stored: bool = False
    is_safe: bool = False
    """A crash would lose nothing of it."""
    is_turned_away: bool = False

    @property
    def age(self) -> float:
        return (time.time_ns() - self.arrived_ns) / 1e9

    async def handled(self, timeout: float) -> bool:
        if self.task and timeout > 0:
            await asyncio.wait([self.task], timeout=timeout)
        return not self.is_pending


class Desk:
    def __init__(
        self,
        application: AnyApplication,
        router: Router,
        before_erasure: Callable[[list[Delivery]], object],
        when_handled: Callable[[Delivery], object],
    ) -> None:
        self.in_hand = 0
        self.turned_away = 0
        self.is_open = asyncio.Event()
        """While it is clear, updates are taken but not begun."""
        self.is_open.set()
        self._application = application
        self._router = router
        self._before_erasure = before_erasure
        self._when_handled = when_handled
        self._by_chat: dict[int | None, dict[int, Delivery]] = defaultdict(dict)
        self._seen: LRUCache[int, Delivery] = LRUCache(_REMEMBERED)
        self._progress = asyncio.Event()
        self._last_arrival_ns = 0

    def receive(self, raw: Json, *, replayed: bool = False) -> Delivery:
        """Tasks start in the order of these calls, which is how the plugin knows each chat's order."""
        key = key_of(raw)
        if known := self._seen.get(key):
            return known
        self._last_arrival_ns = max(time.time_ns(), self._last_arrival_ns + 1)
        delivery = self._seen[key] = Delivery(key, self._last_arrival_ns)
        try:
            update = Update.de_json(raw, self._application.bot)
            route = self._router.route(update)
            if route is None:
                return delivery
            letter = None if replayed else letter_for(key, delivery.arrived_ns, raw, update, route)
        except Exception:
            logger.exception("An update could not be read, and was skipped.")
            return delivery
        delivery.chat_id = update.effective_chat.id if update.effective_chat else None
        if not replayed and self._is_crowded(delivery.chat_id):
            return self._turn_away(delivery)
        delivery.is_pending, delivery.is_owed, delivery.letter = True, route.kind != "passing", letter
        self._by_chat[delivery.chat_id][key] = delivery
        self.in_hand += 1
        if letter and is_erasure(route):
            self._before_erasure([d for d in self.deliveries() if _concerns(d.letter, letter.sender_id)])
        delivery.task = asyncio.create_task(self._handle(delivery, update))
        return delivery

    def ignore(self, key: int) -> None:
        self._seen[key] = Delivery(key, time.time_ns())

    def deliveries(self) -> list[Delivery]:
        return [delivery for waiting in self._by_chat.values() for delivery in waiting.values()]

    def longest_wait(self, chat_id: int | None) -> float:
        waiting = self._by_chat.get(chat_id)
        return next(iter(waiting.values())).age if waiting else 0

    async def catch_up(self, timeout: float) -> None:
        """Wait for a backlog to shrink, but only while it does: a throttled chat's must not stall the others."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self.in_hand > _COMFORTABLE:
                    self._progress.clear()
                    async with asyncio.timeout(_STALL_SECONDS):
                        await self._progress.wait()

    async def drain(self, timeout: float) -> list[asyncio.Task[None]]:
        """Let the work in hand finish; cancel and return what does not."""
        self.is_open.set()
        tasks = [delivery.task for delivery in self.deliveries() if delivery.task]
        if tasks:
            await asyncio.wait(tasks, timeout=timeout)
        return [task for task in tasks if task.cancel()]

    async def _handle(self, delivery: Delivery, update: Update) -> None:
        await self.is_open.wait()
        await self._application.process_update(update)  # It reports a handler's errors itself.
        delivery.is_pending, delivery.task, delivery.letter = False, None, None
        waiting = self._by_chat[delivery.chat_id]
        del waiting[delivery.key]
        if not waiting:
            del self._by_chat[delivery.chat_id]
        self.in_hand -= 1
        self._progress.set()
        self._when_handled(delivery)

    def _is_crowded(self, chat_id: int | None) -> bool:
        return len(self._by_chat.get(chat_id, ())) >= (_FEW if self.in_hand >= MOST_IN_ALL else MOST_IN_CHAT)

    def _turn_away(self, delivery: Delivery) -> Delivery:
        if self.turned_away % 1000 == 0:
            logger.warning("A chat has too many updates waiting; its further ones are turned away.")
        self.turned_away += 1
        delivery.is_turned_away = True
        del self._seen[delivery.key]
        return delivery


def _concerns(letter: Letter | None, person_id: int | None) -> bool:
    return letter is not None and person_id in (letter.sender_id, letter.author_id)
