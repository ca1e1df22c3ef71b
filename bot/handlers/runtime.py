"""What a mounted plugin keeps between updates, and where its blocking work runs."""

import asyncio
import os
import signal
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache, TTLCache
from telegram import ReactionType

from moodbayes.handlers.admins import Admins
from moodbayes.handlers.withdrawals import Withdrawals
from moodbayes.locales import LANGUAGES, Translator, closest_language
from moodbayes.services.core import Core
from moodbayes.services.flooding import FloodGuard
from moodbayes.settings import Settings
from moodbayes.storage.chats import Chat

P = ParamSpec("P")
T = TypeVar("T")
_WORKER_IDLE_SECONDS = 60
# A group takes far fewer messages from a bot than a private chat, and all its members share them.
_GROUP_SHARE = 10


class Runtime:
    def __init__(self, settings: Settings, command_names: Mapping[str, str]) -> None:
        self.settings = settings
        self.command_names = command_names
        self.admins = Admins()
        self.flood_guard = FloodGuard(settings.limits.requests_per_minute)
        self.group_flood_guard = FloodGuard(max(settings.limits.requests_per_minute // _GROUP_SHARE, 1))
        self.withdrawals = Withdrawals()
        self.handled: Counter[tuple[str, str]] = Counter()
        """How many updates came to each handler and outcome."""
        self.unasked_sends: Counter[int] = Counter()
        """Reactions and replies to watched messages that are waiting to go out, by chat."""
        self.soured: dict[int, tuple[float, str]] = {}
        """Chats to look at for an alert: when their latest negative message came, and their title."""
        self.named_topics: LRUCache[tuple[int, int], bool] = LRUCache(4096)
        self.listed_reactions: TTLCache[int, Sequence[ReactionType]] = TTLCache(1024, 600)
        self._seen: LRUCache[tuple[int, int], bool] = LRUCache(4096)
        self.core: Core | None = None
        self._translators = {language: Translator(language, command_names) for language in LANGUAGES}
        # Separate, so that verdicts keep coming while writers wait for a lock.
        self._readers = ThreadPoolExecutor(3, "moodbayes-read")
        self._writer = ThreadPoolExecutor(1, "moodbayes-write")

    async def open(self) -> Core:
        return self.core or await _run(self._writer, self._open)

    async def chat(self, chat_id: int) -> Chat:
        lookups = (await self.open()).lookups
        return lookups.chat_at_hand(chat_id) or await _run(self._readers, partial(lookups.chat, chat_id))

    def is_first_sight(self, chat_id: int, message_id: int) -> bool:
        """Tallies carry no receipts, so a message delivered twice is known only while it is recent."""
        is_new = (chat_id, message_id) not in self._seen
        self._seen[chat_id, message_id] = True
        return is_new

    def translator(self, *tags: str | None) -> Translator:
        """For the first of these languages that is set."""
        return self._translators[closest_language(next(filter(None, tags), None))]

    async def read(self, service: Callable[Concatenate[Core, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await _run(self._readers, partial(service, await self.open(), *args, **kwargs))

    async def write(self, service: Callable[Concatenate[Core, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For any service that may wait for the write lock, as those that flush the journal do."""
        return await _run(self._writer, partial(service, await self.open(), *args, **kwargs))

    async def flush(self) -> None:
        if self.core and self.core.journal:
            await _run(self._writer, self.core.journal.flush)

    async def apart(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run long work in another process. In a thread it would hold the interpreter lock against every verdict."""
        return await (
            await _run(self._readers, partial(_submit, asyncio.get_running_loop(), partial(job, *args, **kwargs)))
        )

    async def serve_apart(self, service: Callable[Concatenate[Core, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.apart(partial(_with_core, self.settings, service, *args, **kwargs))

    def _open(self) -> Core:
        self.core = self.core or Core(self.settings)
        return self.core


def _run(executor: Executor, job: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(executor, job)


def _submit(loop: asyncio.AbstractEventLoop, job: Callable[[], T]) -> asyncio.Future[T]:
    # loky, because multiprocessing's workers would run a host's main script again.
    from loky import get_reusable_executor

    workers = get_reusable_executor(
        2, timeout=_WORKER_IDLE_SECONDS, initializer=_give_way, env={"OPENBLAS_NUM_THREADS": "1"}
    )
    return asyncio.wrap_future(workers.submit(job), loop=loop)


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches workers too, and the bot should get to drain.
    if hasattr(os, "nice"):
        os.nice(5)


def _with_core(settings: Settings, service: Callable[Concatenate[Core, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    with Core(settings) as core:
        return service(core, *args, **kwargs)
