"""The bot from start to stop."""

import asyncio
import os
import signal
import socket
from contextlib import AsyncExitStack, suppress
from multiprocessing import active_children

from aiohttp.web import AppRunner

from moodbayes.errors import MoodbayesError
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.application import BAD_TOKEN, build, insist, set_menus
from moodbayes.server.intake import Intake
from moodbayes.server.listening import listen
from moodbayes.server.logs import logger
from moodbayes.server.polling import Poller
from moodbayes.server.tasks import race
from moodbayes.server.transport import Transport
from moodbayes.server.webhook import Webhook
from moodbayes.settings import Settings

DRAIN_SECONDS = 10
_TIDYING_SECONDS = 3


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport = Transport(settings.telegram.base_url)
        self._application = build(settings.telegram, self._transport)
        self.plugin = SentimentPlugin(config=settings).mount(self._application, block=True)
        self.intake = Intake(self._application, self.plugin, f"{socket.gethostname()}:{settings.webhook.port}")
        bot = self._application.bot
        self._source = Webhook(bot, self.intake, settings) if settings.webhook.url else Poller(bot, self.intake)

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop` is set, or a fault comes that no retry can mend."""
        await self.plugin.runtime.open()
        async with AsyncExitStack() as ending:
            ending.push_async_callback(self._transport.shutdown)
            ending.push_async_callback(self.plugin.stop)
            if self._settings.monitoring.port:
                ending.push_async_callback((await self._monitor()).cleanup)
            ending.push_async_callback(self._wind_down)
            await race(self._work(), self._watch_token(), stop.wait())

    async def _work(self) -> None:
        await insist(self._application.initialize)
        await self._application.start()
        await self.plugin.start()
        await race(self._source.run(), self.intake.keep_tidy(), self._set_menus())

    async def _set_menus(self) -> None:
        await set_menus(self._application, self.plugin)
        await asyncio.Future()

    async def _watch_token(self) -> None:
        """A webhook worker learns of a revoked token only by trying to answer."""
        await self._transport.token_refused.wait()
        raise MoodbayesError(BAD_TOKEN)

    async def _monitor(self) -> AppRunner:
        from moodbayes.server.monitoring import Monitor

        monitor, settings = (
            Monitor(self.plugin.runtime, self.intake.desk, self._is_receiving),
            self._settings.monitoring,
        )
        return await listen(monitor.site, settings.listen, settings.port, "monitoring")

    def _is_receiving(self) -> bool:
        return self._source.is_receiving

    async def _wind_down(self) -> None:
        if not self._application.running:
            return
        try:
            await self._source.stop_receiving()
            unfinished = await self.intake.desk.drain(DRAIN_SECONDS)
            if unfinished:
                end_worker_processes()
                logger.warning("Updates left unfinished: %d. The requests among them are kept.", len(unfinished))
                await asyncio.wait(unfinished, timeout=_TIDYING_SECONDS)
            await self.intake.close()
            await self._source.say_goodbye()
        finally:
            with suppress(TimeoutError):  # A digest may be waiting on a throttled chat.
                await asyncio.wait_for(self._application.stop(), _TIDYING_SECONDS)


def end_worker_processes() -> None:
    """Whatever they were doing is one transaction, so it is safe to cut short."""
    for pid in filter(None, (child.pid for child in active_children())):
        with suppress(ProcessLookupError):  # loky's processes have no working kill().
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
