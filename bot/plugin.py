"""Mounts the bot on a python-telegram-bot application. The standalone bot uses it as any host would."""

import asyncio
import logging
import re
from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

from telegram import BotCommand, Update
from telegram.ext import BaseHandler

from moodbayes.errors import MoodbayesError
from moodbayes.handlers.commands import COMMANDS, Audience
from moodbayes.handlers.dispatch import Dispatcher
from moodbayes.handlers.housekeeping import Housekeeping
from moodbayes.handlers.routing import UPDATE_TYPES, AnyApplication, Route, Router
from moodbayes.handlers.runtime import Runtime
from moodbayes.services.core import Core
from moodbayes.settings import Settings, load_settings
from moodbayes.storage.errors import StorageError

logger = logging.getLogger("moodbayes")


class SentimentPlugin:
    """Adds one handler, in a group of its own, and touches nothing else of the application's.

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
        self.runtime = Runtime(settings, _command_names(commands or {}))
        self._group = group
        self._private_messages = private_messages
        self._dispatcher = Dispatcher(self.runtime)
        self._is_keeping_house = False
        self._waiting: asyncio.Task[None] | None = None

    def mount(self, application: AnyApplication, *, block: bool = False) -> Self:
        """With `block`, `application.process_update` returns only when the update has been handled."""
        if self._group in application.handlers:
            raise MoodbayesError(f"Handler group {self._group} is in use; give the plugin another with group=.")
        self._application = application
        self.router = Router(application, self._group, self.runtime.command_names, self._private_messages)
        application.add_handler(_PluginHandler(self, block), self._group)
        return self

    async def start(self) -> None:
        """Open the database now, and begin background work once the application runs. Else the first update does."""
        await self.runtime.open()
        self._keep_house()
        if not self._is_keeping_house and not self._waiting:
            self._waiting = asyncio.create_task(self._keep_house_once_running())

    async def stop(self) -> None:
        """Save what is pending and close the database. This happens by itself when the application stops."""
        if self._waiting:
            self._waiting.cancel()
            self._waiting = None
        if self.runtime.core:
            await self.runtime.write(Core.close)

    def menu(self, language: str = "en", audiences: Collection[Audience] = ("everyone", "admins")) -> list[BotCommand]:
        """For a host to add to its own `set_my_commands`."""
        t = self.runtime.translator(language)
        return [
            BotCommand(name, t.plain(COMMANDS[own].description))
            for own, name in self.runtime.command_names.items()
            if COMMANDS[own].audience in audiences
        ]

    async def handle(self, update: Update, route: Route) -> None:
        self._keep_house()
        await self._dispatcher.dispatch(self._application.bot, update, route)
        if not self._is_keeping_house:
            await self.runtime.flush()

    def _keep_house(self) -> None:
        if self._application.running and not self._is_keeping_house:
            self._is_keeping_house = True
            self._application.create_task(self._housekeeping(), name="moodbayes housekeeping")

    async def _keep_house_once_running(self) -> None:
        """A host's `post_init` comes before the start, and nothing announces the start itself."""
        while not self._application.running:
            await asyncio.sleep(0.2)
        self._keep_house()

    async def _housekeeping(self) -> None:
        await Housekeeping(self.runtime, self._application.bot).run(lambda: self._application.running)
        self._is_keeping_house = False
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


def _command_names(renames: Mapping[str, str | None]) -> dict[str, str]:
    if unknown := renames.keys() - COMMANDS.keys():
        raise MoodbayesError(f"There is no command {min(unknown)!r} to rename; there are {', '.join(COMMANDS)}.")
    names = {own: name.lower().removeprefix("/") for own in COMMANDS if (name := renames.get(own, own))}
    if len(set(names.values())) < len(names) or not all(
        re.fullmatch(r"[a-z0-9_]{1,32}", name) for name in names.values()
    ):
        raise MoodbayesError("Command names must differ, and have 1 to 32 letters, digits or underscores.")
    return names
