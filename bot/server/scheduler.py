"""Routes each update once, however often it is delivered, and gives it a task of its own."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from cachetools import LRUCache
from telegram import Bot, Update

from moodbayes.chat.messages import sender_of
from moodbayes.chat.request import Request
from moodbayes.chat.routing import Route
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.backlog import Backlog, Source
from moodbayes.server.delivery import Delivery, State
from moodbayes.server.logs import logger
from moodbayes.server.stored_updates import Json, key_of, to_store

_SMALL_BACKLOG = 100
_STALL_SECONDS = 0.02
_KEYS_REMEMBERED = 20_000


class UpdateScheduler:
    def __init__(
        self,
        bot: Bot,
        plugin: SentimentPlugin,
        before_erasure: Callable[[int | None], Awaitable[object]],
        after_handling: Callable[[Delivery], object],
    ) -> None:
        self.backlog = Backlog()
        self.may_start = asyncio.Event()
        """While it is clear, updates are taken but not begun."""
        self.may_start.set()
        self._bot = bot
        self._plugin = plugin
        self._before_erasure = before_erasure
        self._after_handling = after_handling
        self._by_chat: dict[int | None, dict[int, Delivery]] = defaultdict(dict)
        self._seen: LRUCache[int, Delivery] = LRUCache(_KEYS_REMEMBERED)
        self._progress = asyncio.Event()
        self._last_arrival_ns = 0

    def receive(self, raw: Json, *, from_inbox: bool = False) -> Delivery:
        """Tasks start in the order of these calls, which is how the plugin knows each chat's order."""
        key = key_of(raw)
        if known := self._seen.get(key):
            return known
        self._last_arrival_ns = max(time.time_ns(), self._last_arrival_ns + 1)
        delivery = self._seen[key] = Delivery(key, self._last_arrival_ns)
        try:
            update = Update.de_json(raw, self._bot)
            route = self._plugin.router.route(update)
            if route is None:
                return delivery
            stored = to_store(key, delivery.arrived_ns, raw, update, route)
        except Exception:
            logger.exception("An update could not be read, and was skipped.")
            return delivery
        delivery.chat_id = update.effective_chat.id if update.effective_chat else None
        is_owed = route.action.kind != "passing"
        source = Source(is_owed, sender_of(update) if is_owed or delivery.chat_id is None else delivery.chat_id)
        if not from_inbox and not self.backlog.has_room(source):
            return self._refuse(delivery)
        delivery.state, delivery.to_store = State.UNSAVED if stored else State.NOTHING_TO_STORE, stored
        delivery.erases_sender = route.action.erases_sender(route.arguments)
        characters = len(stored.payload) if stored else 0
        self.backlog.add(source, characters)
        self._by_chat[delivery.chat_id][key] = delivery
        delivery.task = asyncio.create_task(self._handle(delivery, update, route, source, characters))
        return delivery

    def ignore(self, key: int) -> None:
        self._seen[key] = Delivery(key, time.time_ns())

    def unhandled(self) -> list[Delivery]:
        return [delivery for waiting in self._by_chat.values() for delivery in waiting.values()]

    def longest_wait(self, chat_id: int | None) -> float:
        waiting = self._by_chat.get(chat_id)
        return next(iter(waiting.values())).age if waiting else 0

    async def catch_up(self, timeout: float) -> None:
        """Wait for a backlog of many chats to shrink, but only while it does. One chat's is not waited for."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self.backlog.size - max(map(len, self._by_chat.values()), default=0) > _SMALL_BACKLOG:
                    self._progress.clear()
                    async with asyncio.timeout(_STALL_SECONDS):
                        await self._progress.wait()

    async def drain(self, timeout: float) -> list[asyncio.Task[None]]:
        """Let the unhandled updates finish; cancel and return the tasks that do not."""
        self.may_start.set()
        tasks = [delivery.task for delivery in self.unhandled() if delivery.task]
        if tasks:
            await asyncio.wait(tasks, timeout=timeout)
        return [task for task in tasks if task.cancel()]

    async def _handle(self, delivery: Delivery, update: Update, route: Route, source: Source, characters: int) -> None:
        await self.may_start.wait()
        try:
            await self._plugin.handle(update, self._after_storing(route) if delivery.erases_sender else route)
        except Exception:
            logger.exception("An update could not be handled.")
        delivery.task, waiting = None, self._by_chat[delivery.chat_id]
        del waiting[delivery.key]
        if not waiting:
            del self._by_chat[delivery.chat_id]
        self.backlog.remove(source, characters)
        self._progress.set()
        self._after_handling(delivery)

    def _after_storing(self, route: Route) -> Route:
        """The same route, which waits inside its handler so that the erasure keeps its place in the chat's order."""

        async def handle(request: Request) -> None:
            await self._before_erasure(request.sender_id)
            await route.action.handle(request)

        return route._replace(action=replace(route.action, handle=handle))

    def _refuse(self, delivery: Delivery) -> Delivery:
        if self.backlog.refused % 1000 == 0:
            logger.warning("A chat or a person has too many updates waiting; their further ones are refused.")
        self.backlog.refused += 1
        delivery.state = State.REFUSED
        del self._seen[delivery.key]
        return delivery
