"""The python-telegram-bot application that the plugin is mounted on, and its set-up calls to Telegram."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import httpx
from telegram import (
    BotCommandScope,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeAllPrivateChats,
)
from telegram.error import BadRequest, Conflict, EndPointNotFound, InvalidToken, RetryAfter, TelegramError
from telegram.ext import ApplicationBuilder
from telegram.request import HTTPXRequest

from moodbayes.chat.declarations import Audience
from moodbayes.chat.routing import AnyApplication
from moodbayes.chat.sending import pause_after, retry
from moodbayes.errors import MoodbayesError
from moodbayes.locales import LANGUAGES
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.connections import Connections
from moodbayes.server.logs import logger
from moodbayes.server.pacing import Pacer
from moodbayes.settings import TelegramSettings

T = TypeVar("T")
NO_TOKEN = "There is no bot token. Get one from @BotFather, and set TELEGRAM_BOT_TOKEN or telegram.token."
BAD_TOKEN = "Telegram refuses the bot token. Get the current one from @BotFather, and check telegram.base_url."
_LONGEST_PAUSE_SECONDS = 15
_CONNECT_SECONDS, _READ_SECONDS = 10, 15
_CONNECTIONS = 256
_MENUS: dict[BotCommandScope, tuple[Audience, ...]] = {
    BotCommandScopeAllPrivateChats(): ("everyone", "admins"),
    BotCommandScopeAllGroupChats(): ("everyone",),
    BotCommandScopeAllChatAdministrators(): ("everyone", "admins"),
}


def build(settings: TelegramSettings) -> AnyApplication:
    builder = ApplicationBuilder().token(settings.token).base_url(settings.base_url).base_file_url(settings.file_url)
    # Loading the certificates is slow, so it is done once, and only if they are needed.
    is_encrypted = "https:" in (settings.base_url[:6], settings.file_url[:6])
    options = {"verify": httpx.create_ssl_context() if is_encrypted else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
    try:
        builder.request(Connections(partial(_connection, options), _CONNECTIONS))
        builder.get_updates_request(_connection(options))
    except ValueError:  # Its message would show the proxy's password.
        raise MoodbayesError("The proxy in the environment must begin with http://, https:// or socks5://.") from None
    if settings.rate_limit:
        builder.rate_limiter(Pacer())
    return builder.updater(None).job_queue(None).build()


def _connection(options: dict[str, ssl.SSLContext]) -> HTTPXRequest:
    return HTTPXRequest(1, _READ_SECONDS, connect_timeout=_CONNECT_SECONDS, httpx_kwargs=options)


async def retry_forever(call: Callable[[], Awaitable[T]]) -> T:
    """Try until Telegram answers, saying once what is wrong. A refusal that no retry can fix ends the bot."""
    pause, said = 0.25, ""
    while True:
        try:
            answer = await call()
        except (InvalidToken, EndPointNotFound):  # `do_api_request` reports a refused token as the second.
            raise MoodbayesError(BAD_TOKEN) from None
        except BadRequest as error:
            raise MoodbayesError(f"Telegram refuses the bot's settings: {error.message}.") from None
        except TelegramError as error:
            if (trouble := _trouble(error)) != said:
                logger.warning("%s Trying again.", said := trouble)
            await asyncio.sleep(pause_after(error, 1) if isinstance(error, RetryAfter) else pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        else:
            if said:
                logger.info("Telegram answers again.")
            return answer


async def set_menus(application: AnyApplication, plugin: SentimentPlugin) -> None:
    """The bot works without its menu, so a failure is only logged."""
    try:
        for language in LANGUAGES:
            code = None if language == "en" else language  # English also serves every language without a catalogue.
            for scope, audiences in _MENUS.items():
                await retry(partial(application.bot.set_my_commands, plugin.menu(language, audiences), scope, code))
    except TelegramError as error:
        logger.warning("Telegram did not take the command menu: %s.", type(error).__name__)


def _trouble(error: TelegramError) -> str:
    if isinstance(error, Conflict):
        return "Another program receives this bot's updates, by polling or by a webhook. Stop one of the two."
    if isinstance(error, RetryAfter):
        return "Telegram asks the bot to slow down."
    return f"Telegram cannot be reached ({type(error).__name__})."
