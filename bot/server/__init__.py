"""The standalone bot: by long polling or by webhook, around the same plugin that a host would mount."""

import asyncio
import gc
import os
import signal
import sys
import threading

from moodbayes.chat.workers import kill_workers
from moodbayes.errors import MoodbayesError
from moodbayes.server import logs
from moodbayes.server.application import NO_TOKEN
from moodbayes.server.lifecycle import Server
from moodbayes.settings import Settings
from moodbayes.storage.errors import StorageError

STOP_SECONDS = 25
_OBJECTS_BETWEEN_COLLECTIONS = 2000


def serve(settings: Settings, *, verbose: bool = False) -> None:
    """Takes over the process, its log and its signals, until SIGTERM or Ctrl-C."""
    if not settings.telegram.token:
        raise MoodbayesError(NO_TOKEN)
    logs.set_up(settings.telegram.token, verbose=verbose)
    gc.freeze()  # What has been imported stays for good; a collection need not look through it.
    # A collection holds up every chat. With the command line's threshold each would take a fifth of a second.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A verdict needs the interpreter lock many times, and by default a busy thread keeps it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    try:
        asyncio.run(_serve(settings))
    except (MoodbayesError, StorageError, MemoryError):
        raise
    except Exception:
        logs.logger.exception("The bot met an error that it did not expect.")
        raise MoodbayesError("The bot has stopped on an error; the lines above say where.") from None
    logs.logger.info("Stopped.")


async def _serve(settings: Settings) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_exception_handler(logs.log_loop_error)
    deadline = threading.Timer(STOP_SECONDS, _give_up)
    deadline.daemon = True

    def begin_stopping() -> None:
        if not stop.is_set():
            stop.set()
            deadline.start()

    def on_signal(*_arguments: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(begin_stopping)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    await Server(settings).run(stop)


def _give_up() -> None:
    """A thread that waits for a lock cannot be cancelled. Leaving without it is as safe as any crash."""
    logs.logger.error("The database is still busy, so the bot stops without waiting. Unfinished requests are kept.")
    kill_workers()
    os._exit(1)
