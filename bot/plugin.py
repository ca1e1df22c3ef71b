"""Mounts the bot on a python-telegram-bot application. The standalone bot uses it as any host would."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self, TypeVar

from telegram import BotCommand, Update
from telegram.ext import BaseHandler, MessageHandler

from moodbayes.chat.callbacks import HostCallback
from moodbayes.chat.declarations import Audience, Features
from moodbayes.chat.dispatch import Dispatcher
from moodbayes.chat.events import AlertEvent, CorrectionEvent, VerdictEvent
from moodbayes.chat.filters import Filters
from moodbayes.chat.housekeeping import run_jobs
from moodbayes.chat.routing import UPDATE_TYPES, AnyApplication, Route, Router
from moodbayes.chat.runtime import Runtime
from moodbayes.commands import declarations
from moodbayes.errors import MoodbayesError
from moodbayes.settings import Settings, load_settings
from moodbayes.storage.errors import StorageError

logger = logging.getLogger("moodbayes")

OnVerdict = TypeVar("OnVerdict", bound=Callable[[VerdictEvent], object])
OnCorrection = TypeVar("OnCorrection", bound=Callable[[CorrectionEvent], object])
OnAlert = TypeVar("OnAlert", bound=Callable[[AlertEvent], object])
_FILTERS_GROUP = -7000


class SentimentPlugin:
    """Adds a handler in a group of its own, one more if `filters` is used, and touches nothing else.

    `commands` renames commands, or leaves one out with None. Without `private_messages`, only commands are answered.
    """

    update_types = UPDATE_TYPES
    """What to include in `allowed_updates`, if the host narrows them."""

    def __init__(
        self,
        db: str | Path | None = None,
        *,
        admins: Iterable[int] | None = None,
        config: str | Path | Settings | None = None,
        commands: Mapping[str, str | None] | None = None,
        group: int = 7000,
        private_messages: bool = True,
    ) -> None:
        settings = deepcopy(config) if isinstance(config, Settings) else load_settings(config, db)
        settings.database.url = str(db or settings.database.url)
        if admins is not None:
            settings.telegram.admins = [int(admin) for admin in admins]
        self.runtime = Runtime(settings, Features(declarations(), commands or {}))
        self.filters = Filters(self.runtime, self._prepare_filters)
        self._group = group
        self._is_mounted = False
        self._private_messages = private_messages
        self._dispatcher = Dispatcher(self.runtime)
        self._jobs_are_running = False
        self._waiting: asyncio.Task[None] | None = None

    def mount(self, application: AnyApplication, *, block: bool = False) -> Self:
        """With `block`, `application.process_update` returns only when the update has been handled."""
        if self._group in application.handlers:
            raise MoodbayesError(f"Handler group {self._group} is in use; give the plugin another with group=.")
        self._application = application
        self.router = Router(
            application, self._group, self.runtime.features, self.runtime.settings, self._private_messages
        )
        application.add_handler(_PluginHandler(self, block), self._group)
        self._is_mounted = True
        self._prepare_filters()
        return self

    def on_verdict(self, callback: OnVerdict) -> OnVerdict:
        """Call it for each verdict, asked for or watched. A plain function runs in a thread of its own."""
        self.runtime.callbacks.append((VerdictEvent, HostCallback(callback)))
        return callback

    def on_correction(self, callback: OnCorrection) -> OnCorrection:
        """Call it whenever one text has been taught a label or a tag."""
        self.runtime.callbacks.append((CorrectionEvent, HostCallback(callback)))
        return callback

    def on_alert(self, callback: OnAlert) -> OnAlert:
        """Call it for each alert of a group that has turned them on."""
        self.runtime.callbacks.append((AlertEvent, HostCallback(callback)))
        return callback

    async def start(self) -> None:
        """Open the database now, and begin background work once the application runs. Else the first update does."""
        await self.runtime.open()
        self._start_jobs()
        if not self._jobs_are_running and not self._waiting:
            self._waiting = asyncio.create_task(self._start_jobs_once_running())

    async def stop(self) -> None:
        """Save what is pending and close the database. This happens by itself when the application stops."""
        if self._waiting:
            self._waiting.cancel()
            self._waiting = None
        await self.runtime.close()

    def menu(self, language: str = "en", audiences: Collection[Audience] = ("everyone", "admins")) -> list[BotCommand]:
        """For a host to add to its own `set_my_commands`."""
        t = self.runtime.translator(language)
        return [
            BotCommand(name, t.plain(command.description))
            for name, command in self.runtime.features.commands.items()
            if command.audience in audiences
        ]

    async def handle(self, update: Update, route: Route) -> None:
        self._start_jobs()
        await self._dispatcher.dispatch(self._application.bot, update, route)
        if not self._jobs_are_running:
            await self.runtime.flush()

    def _prepare_filters(self) -> None:
        if self._is_mounted and self.filters.is_in_use:
            group = min(_FILTERS_GROUP, min(self._application.handlers) - 1)
            self._application.add_handler(MessageHandler(None, self._judge_for_filters, block=True), group)

    async def _judge_for_filters(self, update: Update, _context: object) -> None:
        self._start_jobs()
        await self.filters.judge_ahead(update)

    def _start_jobs(self) -> None:
        if self._application.running and not self._jobs_are_running:
            self._jobs_are_running = True
            self._application.create_task(self._run_jobs(), name="moodbayes housekeeping")

    async def _start_jobs_once_running(self) -> None:
        """A host's `post_init` comes before the start, and nothing announces the start itself."""
        while not self._application.running:
            await asyncio.sleep(0.2)
        self._start_jobs()

    async def _run_jobs(self) -> None:
        await run_jobs(self.runtime, self._application.bot, lambda: self._application.running)
        self._jobs_are_running = False
        try:
            await self.stop()
        except StorageError as error:
            logger.error("%s", error)


class _PluginHandler(BaseHandler[Update, Any, None]):
    def __init__(self, plugin: SentimentPlugin, block: bool) -> None:
        super().__init__(plugin.handle, block=block)
        self._plugin = plugin

    def check_update(self, update: object) -> Route | None:
        return self._plugin.router.route(update) if isinstance(update, Update) else None

    async def handle_update(self, update: Update, application: AnyApplication, check_result: Any, context: Any) -> None:
        await self.callback(update, check_result)
