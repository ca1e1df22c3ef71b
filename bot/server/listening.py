"""Opens a port for the webhook or for monitoring."""

import os

from aiohttp import web

from moodbayes.errors import MoodbayesError

_CLOSING_SECONDS = 2


async def listen(site: web.Application, host: str, port: int, section: str) -> web.AppRunner:
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=_CLOSING_SECONDS, auto_decompress=False)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        await runner.cleanup()
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise MoodbayesError(f"The bot cannot listen on {host} port {port}: {reason}. See `{section}.port`.") from None
    return runner
