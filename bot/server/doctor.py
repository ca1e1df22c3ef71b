"""What `moodbayes doctor` finds out. It only reads, so it is safe beside a running bot."""

import asyncio
from collections.abc import Iterator
from urllib.parse import urlsplit

from telegram import User, WebhookInfo
from telegram.constants import SUPPORTED_WEBHOOK_PORTS
from telegram.error import InvalidToken, TelegramError

from moodbayes.errors import MoodbayesError
from moodbayes.server.application import BAD_TOKEN, NO_TOKEN, build
from moodbayes.services.diagnosis import Finding, of_database
from moodbayes.settings import Settings, TelegramSettings


def examine(settings: Settings) -> Iterator[Finding]:
    yield from _of_settings(settings)
    yield from of_database(settings)
    if not settings.telegram.token:
        yield Finding("problem", NO_TOKEN)
        return
    try:
        me, webhook = asyncio.run(_ask_telegram(settings.telegram))
    except InvalidToken:
        yield Finding("problem", BAD_TOKEN)
    except TelegramError as error:
        advice = "check the network, HTTPS_PROXY and telegram.base_url"
        yield Finding("problem", f"Telegram cannot be reached ({type(error).__name__}); {advice}.")
    except MoodbayesError as error:
        yield Finding("problem", str(error))
    else:
        yield from _of_bot(me)
        yield _of_delivery(settings.webhook.url, webhook)


def _of_settings(settings: Settings) -> Iterator[Finding]:
    yield Finding("ok", "The settings can be read.")
    if not settings.telegram.admins:
        yield Finding("note", "telegram.admins is empty, so nobody can teach the shared model from Telegram.")
    # A Bot API server of one's own takes any address.
    if settings.webhook.url and settings.telegram.base_url == TelegramSettings().base_url:
        address = urlsplit(settings.webhook.url)
        port = address.netloc.rpartition("]")[2].partition(":")[2] or "443"
        if address.scheme != "https" or port not in map(str, SUPPORTED_WEBHOOK_PORTS):
            yield Finding("problem", "Telegram needs webhook.url to be https, on port 443, 80, 88 or 8443.")


async def _ask_telegram(settings: TelegramSettings) -> tuple[User, WebhookInfo]:
    async with build(settings).bot as bot:
        return bot.bot, await bot.get_webhook_info()


def _of_bot(me: User) -> Iterator[Finding]:
    yield Finding("ok", f"The token is @{me.username}'s.")
    if me.can_read_all_group_messages:
        yield Finding("ok", "Privacy mode is off, so the bot can watch any group whose admins ask it to.")
    else:
        advice = "To watch a group, make the bot an admin there, or use @BotFather's /setprivacy and add it again."
        yield Finding("note", f"Privacy mode is on: in groups the bot sees only commands and replies to it. {advice}")
    if not me.supports_inline_queries:
        yield Finding("note", "Inline mode is off; @BotFather's /setinline turns it on.")


def _of_delivery(url: str, webhook: WebhookInfo) -> Finding:
    if webhook.url != url:
        action = "sets webhook.url in its place" if url else "removes it, in order to poll"
        present = "Another webhook is set" if webhook.url else "No webhook is set"
        return Finding("note", f"{present}. `moodbayes run` {action}.")
    if url and webhook.pending_update_count and webhook.last_error_message:
        return Finding("problem", f"Telegram cannot deliver to the webhook: {webhook.last_error_message}")
    return Finding(
        "ok", f"Updates come by {'webhook' if url else 'polling'}. Waiting: {webhook.pending_update_count:,}"
    )
