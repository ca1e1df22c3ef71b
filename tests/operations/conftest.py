import asyncio
from contextlib import asynccontextmanager

import msgspec
import pytest

from moodbayes.server import lifecycle
from moodbayes.server.lifecycle import Server
from moodbayes.settings import Settings
from tests.operations.harness import PATIENCE, WEBHOOK_URL, eventually, free_port, sections, write_config
from tests.stand_in import Telegram


@pytest.fixture
async def telegram():
    async with Telegram(privacy_mode=False) as stand_in:
        stand_in.patience = PATIENCE
        yield stand_in


@pytest.fixture
def config(telegram, db, tmp_path):
    """Writes config.toml, for the stand-in and `db` unless told otherwise, and returns its path."""
    return lambda **more: write_config(tmp_path, sections(telegram, db, **more))


@pytest.fixture
def running(telegram, db, monkeypatch):
    """The standalone bot in this event loop. With `port`, as a webhook worker."""
    monkeypatch.setattr(lifecycle, "DRAIN_SECONDS", 0.3)

    @asynccontextmanager
    async def run(port=None, **more):
        if port:
            more["webhook"] = {"url": WEBHOOK_URL, "port": port} | more.get("webhook", {})
        server, stop = Server(msgspec.convert(sections(telegram, db, **more), Settings)), asyncio.Event()
        seen, signal = len(telegram.calls), "setWebhook" if port else "getUpdates"
        server.task = asyncio.create_task(server.run(stop))
        try:
            await eventually(
                lambda: (
                    server.task.done()
                    or any(c.method == signal and c.parameters.get("timeout") != 0 for c in telegram.calls[seen:])
                )
            )
            yield server
        finally:
            stop.set()
            await server.task

    return run


@pytest.fixture
def port():
    return free_port()
