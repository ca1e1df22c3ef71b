"""The standalone bot."""

import asyncio
import signal
from functools import partial

from moodbayes.errors import MoodbayesError
from moodbayes.plugin import SentimentPlugin
from moodbayes.server import logs
from moodbayes.server.application import NO_TOKEN, build, insist, set_menus
from moodbayes.server.transport import Transport
from moodbayes.settings import Settings


def serve(settings: Settings) -> None:
    if not settings.telegram.token:
        raise MoodbayesError(NO_TOKEN)
    logs.set_up(settings.telegram.token, verbose=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        asyncio.run(_poll(settings))
    except KeyboardInterrupt:
        logs.logger.info("Stopped.")


async def _poll(settings: Settings) -> None:
    transport = Transport(settings.telegram.base_url)
    application = build(settings.telegram, transport)
    plugin = SentimentPlugin(config=settings).mount(application, block=True)
    bot, offset = application.bot, 0
    await plugin.runtime.open()
    try:
        await insist(application.initialize)
        await application.start()
        await plugin.start()
        application.create_task(set_menus(application, plugin))
        await insist(bot.delete_webhook)
        logs.logger.info("@%s is polling.", bot.username)
        while True:
            for update in await insist(
                partial(bot.get_updates, offset, timeout=30, allowed_updates=plugin.update_types)
            ):
                application.create_task(application.process_update(update))
                offset = update.update_id + 1
    finally:
        await plugin.stop()
        await transport.shutdown()
