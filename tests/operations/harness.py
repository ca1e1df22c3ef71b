"""Runs `moodbayes run` against the stand-in, and plays Telegram's part in a webhook. The benchmarks use it too."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import aiohttp

from moodbayes.server.webhook import SECRET_HEADER
from moodbayes.storage import examples, inbox
from moodbayes.storage.database import Database
from moodbayes.storage.schema import ModelKey
from moodbayes.store import rebuilding

WEBHOOK_URL = "https://bot.example.org/telegram"
PATIENCE = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def sections(telegram, db, /, **more):
    """Settings that point at the stand-in and pace nothing, with `more` merged in by section."""
    base = {
        "telegram": {"token": telegram.token, "base_url": telegram.base_url, "rate_limit": False},
        "database": {"url": str(db)},
        "limits": {"requests_per_minute": 10**6},
    }
    return {name: base.get(name, {}) | more.get(name, {}) for name in base | more}


def write_config(folder, settings):
    lines = []
    for name, section in settings.items():
        lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in section.items())]
    path = Path(folder, "config.toml")
    path.write_text("\n".join(lines))
    return path


class Process:
    """A moodbayes command in a process group of its own, which ends with the `async with` block."""

    def __init__(self, config, *arguments, program=("-m", "moodbayes"), **options):
        self._command = [sys.executable, *program, "--config", str(config), *map(str, arguments)]
        self._options = options | {"cwd": Path(config).parent}
        self.log = ""

    async def __aenter__(self):
        environment = {k: v for k, v in os.environ.items() if k not in ("MOODBAYES_DB", "TELEGRAM_BOT_TOKEN")}
        self._process = await asyncio.create_subprocess_exec(
            *self._command,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
            env=environment,
            **self._options,
        )
        self.pid = self._process.pid
        self._reading = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, *_):
        await self.kill()

    @property
    def has_ended(self):
        """Its output ends only when every process that it started has ended too."""
        return self._reading.done()

    async def ended(self):
        await asyncio.wait_for(asyncio.shield(self._reading), PATIENCE)
        return await self._process.wait()

    async def kill(self):
        if not self.has_ended:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        await self.ended()

    async def stop(self):
        self._process.terminate()
        return await self.ended()

    async def says(self, words):
        await eventually(lambda: words in self.log or self.has_ended)
        assert words in self.log, self.log

    async def _read(self):
        async for line in self._process.stdout:
            self.log += line.decode(errors="replace")


async def eventually(condition, timeout=PATIENCE):
    async with asyncio.timeout(timeout):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


class WebhookSender:
    """Posts updates as Telegram does: each chat's one at a time, again until one gets a 200, to any worker."""

    def __init__(self, telegram, ports, connections=40):
        self.retries = 0
        self._telegram = telegram
        self._ports = cycle(ports)
        self._connections = asyncio.Semaphore(connections)

    async def __aenter__(self):
        self._session = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *_):
        await self._session.close()

    async def post(self, update, port=None, *, secret=None):
        """One attempt. The update may be bytes."""
        headers = {SECRET_HEADER: self._telegram.webhook["secret_token"] if secret is None else secret}
        body = update if isinstance(update, bytes) else json.dumps(update).encode()
        address = f"http://127.0.0.1:{port or next(self._ports)}/telegram"
        async with self._connections, self._session.post(address, data=body, headers=headers) as response:
            return response.status

    async def deliver(self, port=None):
        """Everything that is pending."""
        by_chat = defaultdict(list)
        for update in self._telegram.take_updates():
            message = update.get("message") or update.get("edited_message")
            # A press is queued by its user, not by its chat.
            by_chat[message["chat"]["id"] if message else update["callback_query"]["from"]["id"]].append(update)
        await asyncio.gather(*(self._in_order(updates, port) for updates in by_chat.values()))

    async def _in_order(self, updates, port):
        for update in updates:
            async with asyncio.timeout(PATIENCE):
                while not await self._is_taken(update, port):
                    self.retries += 1
                    await asyncio.sleep(0.01)

    async def _is_taken(self, update, port):
        with suppress(aiohttp.ClientError):
            return await self.post(update, port) == 200
        return False


def query(db, sql):
    with Database(str(db)) as database, database.read() as connection:
        return [tuple(row) for row in connection.exec_driver_sql(sql)]


def inbox_of(db):
    with Database(str(db)) as database:
        return inbox.open_inbox(database)


def query_inbox(db, sql):
    with inbox_of(db) as database, database.read() as connection:
        return [tuple(row) for row in connection.exec_driver_sql(sql)]


def stored_updates(db):
    return [json.loads(payload) for [payload] in query_inbox(db, "SELECT payload FROM inbox ORDER BY arrived_ns")]


def taught(db, chat_id):
    """Every example that a chat holds, relabelled ones too, in the order taught."""
    with Database(str(db)) as database, database.read() as connection:
        return [
            (example.text, example.label)
            for example in examples.of_scope(connection, ModelKey(chat_id), active_only=False)
        ]


def counts_are_exact(db):
    with Database(str(db)) as database:
        return rebuilding.check(database) == []


def bytes_on_disk(db):
    """Read by another process: closing the file in this one would release SQLite's locks on it."""
    script = "import sys, pathlib; sys.stdout.buffer.writelines(pathlib.Path(p).read_bytes() for p in sys.argv[1:])"
    return subprocess.check_output([sys.executable, "-c", script, *db.parent.glob(f"{db.name}*")])


@contextmanager
def write_lock(db):
    """As a long import holds it."""
    with Database(str(db)) as database, database.write():
        yield
