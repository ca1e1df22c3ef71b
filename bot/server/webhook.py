"""Webhook mode. Telegram repeats an update until it gets a 200, so that comes only once a crash would lose nothing."""

import asyncio
import hmac
import json
from contextlib import suppress
from functools import partial
from http import HTTPStatus

from aiohttp import web
from telegram import Bot
from telegram.constants import WebhookLimit

from moodbayes.chat.routing import UPDATE_TYPES
from moodbayes.server.application import retry_forever
from moodbayes.server.delivery import Delivery, State
from moodbayes.server.inbox import DurableInbox
from moodbayes.server.listening import listen
from moodbayes.server.logs import logger
from moodbayes.server.tasks import race
from moodbayes.settings import Settings

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
MAX_BODY_BYTES = 1 << 20
# Telegram opens only so many connections. Work that takes longer goes to the inbox, and frees its own.
QUICK_SECONDS = 1
SAVE_SECONDS = 10


def secret_of(settings: Settings) -> str:
    """Derived from the token unless set, so that every worker arrives at the same."""
    return settings.webhook.secret or hmac.new(settings.telegram.token.encode(), b"webhook", "sha256").hexdigest()


class Webhook:
    def __init__(self, bot: Bot, inbox: DurableInbox, settings: Settings) -> None:
        self.is_receiving = False
        self._bot = bot
        self._inbox = inbox
        self._settings = settings.webhook
        self._secret = secret_of(settings)
        self._runner: web.AppRunner | None = None

    async def run(self) -> None:
        settings, site = self._settings, web.Application(client_max_size=MAX_BODY_BYTES)
        site.router.add_post("/{path:.*}", self._post)  # A proxy may rewrite the path; the secret is the guard.
        # Holding the port shows that this worker's predecessor is gone, and its stored updates free to take.
        self._runner = await listen(site, settings.listen, settings.port, "webhook")
        await self._inbox.replay(own=True)
        self.is_receiving = True
        await race(self._register(), self._inbox.keep_leases())

    async def _register(self) -> None:
        settings = self._settings
        await retry_forever(
            partial(
                self._bot.set_webhook,
                settings.url,
                max_connections=WebhookLimit.MAX_CONNECTIONS_LIMIT,
                allowed_updates=UPDATE_TYPES,
                secret_token=self._secret,
            )
        )
        logger.info("@%s takes updates on %s port %d.", self._bot.username, settings.listen, settings.port)
        await asyncio.Future()

    async def stop_receiving(self) -> None:
        self.is_receiving = False
        if self._runner:
            await self._runner.cleanup()

    async def confirm_last_updates(self) -> None:
        """Each was confirmed by its answer. The webhook stays set, for other workers and the next start."""

    async def _post(self, request: web.Request) -> web.Response:
        given = request.headers.get(SECRET_HEADER, "")
        if not (given.isascii() and hmac.compare_digest(given, self._secret)):
            return web.Response(status=HTTPStatus.FORBIDDEN)
        try:
            raw = json.loads(await request.read())
        except (ValueError, RecursionError):
            raw = None
        if not isinstance(raw, dict) or not isinstance(raw.get("update_id"), int):
            return web.Response(status=HTTPStatus.BAD_REQUEST)
        is_taken = self.is_receiving and await self._settle(self._inbox.scheduler.receive(raw))
        return web.Response(status=HTTPStatus.OK if is_taken else HTTPStatus.SERVICE_UNAVAILABLE)

    async def _settle(self, delivery: Delivery) -> bool:
        """Whether a crash would now lose nothing of it."""
        if delivery.state is State.REFUSED:
            return False
        if await delivery.handled(QUICK_SECONDS - self._inbox.scheduler.longest_wait(delivery.chat_id)):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._inbox.save_effects(), QUICK_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._inbox.store([delivery]), SAVE_SECONDS)
        return delivery.state in (State.STORED, State.NOTHING_TO_STORE)
