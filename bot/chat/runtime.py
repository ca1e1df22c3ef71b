"""What a mounted plugin keeps between updates, and where its blocking work runs."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from telegram import Bot, ChatMember
from telegram.error import TelegramError

from moodbayes.chat import workers
from moodbayes.chat.admins import Admins
from moodbayes.chat.batching import Batcher
from moodbayes.chat.callbacks import HostCallback
from moodbayes.chat.declarations import Features
from moodbayes.chat.events import Event
from moodbayes.chat.locks import KeyedLocks
from moodbayes.chat.sending import Outbox
from moodbayes.chat.withdrawals import Withdrawals
from moodbayes.locales import LANGUAGES, Translator, closest_language
from moodbayes.services import console
from moodbayes.settings import Settings
from moodbayes.storage.chats import Chat
from moodbayes.store.store import LargeJobError, Store

logger = logging.getLogger("moodbayes")

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
_SEND_ASIDE_SECONDS = 1

current_account: ContextVar[int | None] = ContextVar("current_account", default=None)
"""For whom the running task works. None stands for an operator or the bot itself, who are not held to a share."""


class Runtime:
    def __init__(self, settings: Settings, features: Features) -> None:
        self.settings = settings
        self.features = features
        self.admins = Admins(lambda chat_id, admin_ids: self.read(console.note_admins, chat_id, admin_ids))
        self.withdrawals = Withdrawals()
        self.callbacks: list[tuple[type, HostCallback]] = []
        """The host's, each with its class of event."""
        self.handled: Counter[tuple[str, str]] = Counter()
        """How many updates came to each handler and outcome."""
        self.token_refused = asyncio.Event()
        self.writes_under_way = 0
        self.store: Store | None = None
        self._sending: set[asyncio.Task[None]] = set()
        self._states: dict[type, object] = {}
        self._batchers: dict[object, Batcher[Any, Any]] = {}
        self._translators = {language: Translator(language, features.command_names) for language in LANGUAGES}
        # Separate, so that verdicts keep coming while writers wait for a lock.
        self._readers = ThreadPoolExecutor(3, "moodbayes-read")
        self._writers = ThreadPoolExecutor(4, "moodbayes-write")
        self._background = ThreadPoolExecutor(1, "moodbayes-background")
        # One person gets one thread of each kind and one worker at a time, however many chats they use.
        self._read_locks, self._write_locks = KeyedLocks(), KeyedLocks()
        self._worker_locks, self._file_locks = KeyedLocks(), KeyedLocks()

    async def open(self) -> Store:
        return self.store or await _run(self._background, self._open)

    async def close(self) -> None:
        await asyncio.gather(*(callback.finish() for _, callback in self.callbacks))
        if self.store:
            await _run(self._background, self.store.close)

    async def announce(self, bot: Bot, event: Event) -> None:
        """Waits for the features' listeners, and never for the host's callbacks."""
        for kind, callback in self.callbacks:
            if isinstance(event, kind):
                callback.start(event)
        for listener in self.features.listeners:
            if isinstance(event, listener.event):
                await listener.hear(self, bot, event)

    def state(self, kind: type[T]) -> T:
        """What a feature keeps in memory: one instance of its class, made when first asked for."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast(T, self._states[kind])

    async def chat(self, chat_id: int) -> Chat:
        lookups = (await self.open()).lookups
        return lookups.chat_if_cached(chat_id) or await self._batcher(_read_chats)(chat_id)

    def translator(self, *tags: str | None) -> Translator:
        """For the first of these languages that is set."""
        return self._translators[closest_language(next(filter(None, tags), None))]

    async def translator_for_chat(self, bot: Bot, chat_id: int) -> Translator:
        """For what nobody asked for. Where the chat has chosen no language, its owner's serves."""
        language = (await self.chat(chat_id)).language
        with suppress(TelegramError):
            if not language and chat_id > 0:
                language = (await bot.get_chat_member(chat_id, chat_id)).user.language_code
            elif not language:
                admins = await self.admins.of(bot, chat_id)
                language = next((a.user.language_code for a in admins if a.status == ChatMember.OWNER), None)
        return self.translator(language)

    @asynccontextmanager
    async def scratch_folder(self) -> AsyncIterator[Path]:
        """For one job with files. A person's jobs wait for each other, so that they cannot add up on the disk."""
        async with self._file_locks.hold(current_account.get()):
            with ExitStack() as stack:
                yield await asyncio.to_thread(stack.enter_context, (await self.open()).database.scratch.folder())

    def outbox(self, bot: Bot, chat_id: int, topic_id: int | None = None, reply_to: int | None = None) -> Outbox:
        return Outbox(bot, self.features.buttons.keys(), chat_id, topic_id, reply_to)

    async def read(self, service: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        async with self._read_locks.hold(current_account.get()):
            return await _run(self._readers, partial(service, await self.open(), *args, **kwargs))

    async def read_in_batch(self, service: Callable[[Store, list[U]], Sequence[T]], item: U) -> T:
        """With other tasks' items, for a service that gives a result for each."""
        async with self._read_locks.hold(current_account.get()):
            return await self._batcher(service)(item)

    async def write(self, service: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """In a thread or, if the service finds that the work is large, in a worker process."""
        job = partial(service, await self.open(), *args, **kwargs)
        try:
            async with self._write_locks.hold(current_account.get()):
                self.writes_under_way += 1
                try:
                    return await _run(self._writers, job)
                finally:
                    self.writes_under_way -= 1
        except LargeJobError:
            await self.flush()
            return await self.serve_in_process(service, *args, **kwargs)

    async def send_aside(self, sending: Coroutine[object, object, object]) -> None:
        """For a job that writes to many chats: one at a time, but not behind a throttled one."""

        async def logged() -> None:
            try:
                await sending
            except Exception:
                logger.exception("A notice could not be made.")

        task = asyncio.ensure_future(logged())
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)
        await asyncio.wait([task], timeout=_SEND_ASIDE_SECONDS)

    async def finish_sending(self) -> None:
        await asyncio.gather(*self._sending)

    async def flush(self) -> None:
        """Save the write buffer."""
        if self.store and self.store.buffer:
            await _run(self._background, self.store.buffer.flush)

    async def run_in_process(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        account = current_account.get()
        async with self._worker_locks.hold(account):
            submit = partial(workers.submit, partial(job, *args, **kwargs), limit_memory=account is not None)
            return await asyncio.wrap_future(await asyncio.to_thread(submit))

    async def serve_in_process(
        self, service: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """The worker cannot see this process's write buffer."""
        return await self.run_in_process(partial(workers.with_store, self.settings, service, *args, **kwargs))

    def _batcher(self, service: Callable[[Store, list[U]], Sequence[T]]) -> Batcher[U, T]:
        async def run(items: list[U]) -> Sequence[T]:
            return await _run(self._readers, partial(service, await self.open(), items))

        if service not in self._batchers:
            self._batchers[service] = Batcher(run)
        return self._batchers[service]

    def _open(self) -> Store:
        self.store = self.store or Store(self.settings, small_jobs_only=True)
        return self.store


def _read_chats(store: Store, chat_ids: list[int]) -> list[Chat]:
    return list(map(store.lookups.chat, chat_ids))


def _run(executor: Executor, job: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(executor, job)
