"""The bot from start to stop."""

import asyncio
import socket
from contextlib import AsyncExitStack, suppress
from typing import Protocol

from moodbayes.chat.workers import kill_workers
from moodbayes.errors import MoodbayesError
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.application import BAD_TOKEN, build, retry_forever, set_menus
from moodbayes.server.inbox import DurableInbox
from moodbayes.server.logs import logger
from moodbayes.server.polling import Poller
from moodbayes.server.tasks import race
from moodbayes.settings import Settings

DRAIN_SECONDS = 10
_CLEAN_UP_SECONDS = 3


class _UpdateSource(Protocol):
    @property
    def is_receiving(self) -> bool: ...

    async def run(self) -> None: ...

    async def stop_receiving(self) -> None: ...

    async def confirm_last_updates(self) -> None: ...


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._application = build(settings.telegram)
        self.plugin = SentimentPlugin(config=settings).mount(self._application, block=True)
        self.inbox = DurableInbox(self._application.bot, self.plugin, f"{socket.gethostname()}:{settings.webhook.port}")
        self._source = self._update_source()

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop` is set, or a fault comes that no retry can fix."""
        await self.inbox.open()
        async with AsyncExitStack() as ending:
            ending.push_async_callback(self._close_connections)
            ending.push_async_callback(self.plugin.stop)
            if self._settings.monitoring.port:
                await self._start_monitoring(ending)
            ending.push_async_callback(self._shut_down)
            await race(self._work(), self._watch_token(), stop.wait())

    async def _work(self) -> None:
        await retry_forever(self._application.initialize)
        await self._application.start()
        await self.plugin.start()
        await race(self._source.run(), self.inbox.keep_saving_effects(), self._set_menus())

    async def _set_menus(self) -> None:
        await set_menus(self._application, self.plugin)
        await asyncio.Future()

    async def _watch_token(self) -> None:
        """A webhook worker learns of a revoked token only by trying to answer."""
        await self.plugin.runtime.token_refused.wait()
        raise MoodbayesError(BAD_TOKEN)

    def _update_source(self) -> _UpdateSource:
        if not self._settings.webhook.url:
            return Poller(self._application.bot, self.inbox)
        from moodbayes.server.webhook import Webhook  # aiohttp is slow to import, and polling does not need it.

        return Webhook(self._application.bot, self.inbox, self._settings)

    async def _start_monitoring(self, ending: AsyncExitStack) -> None:
        from moodbayes.server.listening import listen
        from moodbayes.server.monitoring import Monitor

        monitor = Monitor(self.plugin.runtime, self.inbox.scheduler.backlog, self._is_receiving)
        settings = self._settings.monitoring
        ending.push_async_callback((await listen(monitor.site, settings.listen, settings.port, "monitoring")).cleanup)

    def _is_receiving(self) -> bool:
        return self._source.is_receiving

    async def _shut_down(self) -> None:
        if not self._application.running:
            return
        try:
            await self._source.stop_receiving()
            unfinished = await self.inbox.scheduler.drain(DRAIN_SECONDS)
            if unfinished:
                kill_workers()
                logger.warning("Updates left unfinished: %d. The requests among them are kept.", len(unfinished))
                await asyncio.wait(unfinished, timeout=_CLEAN_UP_SECONDS)
            await self.inbox.close()
            await self._source.confirm_last_updates()
        finally:
            with suppress(TimeoutError):  # A digest may be waiting on a throttled chat.
                await asyncio.wait_for(self._application.stop(), _CLEAN_UP_SECONDS)

    async def _close_connections(self) -> None:
        await self._application.bot.shutdown()
