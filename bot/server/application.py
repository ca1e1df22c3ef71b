"""The python-telegram-bot application that the plugin is mounted on, and its first words with Telegram."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from telegram import (
    BotCommandScope,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeAllPrivateChats,
)
from telegram.error import BadRequest, Conflict, InvalidToken, RetryAfter, TelegramError
from telegram.ext import ApplicationBuilder

from moodbayes.errors import MoodbayesError
from moodbayes.handlers.commands import Audience
from moodbayes.handlers.outbox import pause_after, persist
from moodbayes.handlers.routing import AnyApplication
from moodbayes.locales import LANGUAGES
from moodbayes.plugin import SentimentPlugin
from moodbayes.server.logs import logger
from moodbayes.server.pacing import Pacer
from moodbayes.server.transport import Transport
from moodbayes.settings import TelegramSettings

T = TypeVar("T")
NO_TOKEN = "There is no bot token. Get one from @BotFather, and set TELEGRAM_BOT_TOKEN or telegram.token."
BAD_TOKEN = "Telegram refuses the bot token. Get the current one from @BotFather, and check telegram.base_url."
_LONGEST_PAUSE_SECONDS = 15
_MENUS: dict[BotCommandScope, tuple[Audience, ...]] = {
    BotCommandScopeAllPrivateChats(): ("everyone", "admins"),
    BotCommandScopeAllGroupChats(): ("everyone",),
    BotCommandScopeAllChatAdministrators(): ("everyone", "admins"),
}


def build(settings: TelegramSettings, transport: Transport) -> AnyApplication:
    builder = ApplicationBuilder().token(settings.token).base_url(settings.base_url).base_file_url(settings.file_url)
    builder.request(transport).get_updates_request(transport).updater(None).job_queue(None)
    if settings.rate_limit:
        builder.rate_limiter(Pacer())
    application = builder.build()
    application.add_error_handler(_log_bug)
    return application


async def insist(call: Callable[[], Awaitable[T]]) -> T:
    """Try until Telegram answers, saying once what is wrong. A refusal that no retry can mend ends the bot."""
    pause, said = 0.25, ""
    while True:
        try:
            answer = await call()
        except InvalidToken:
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
                await persist(partial(application.bot.set_my_commands, plugin.menu(language, audiences), scope, code))
    except TelegramError as error:
        logger.warning("Telegram did not take the command menu: %s.", type(error).__name__)


def _trouble(error: TelegramError) -> str:
    if isinstance(error, Conflict):
        return "Another program receives this bot's updates, by polling or by a webhook. Stop one of the two."
    if isinstance(error, RetryAfter):
        return "Telegram asks the bot to slow down."
    return f"Telegram cannot be reached ({type(error).__name__})."


async def _log_bug(_update: object, context: Any) -> None:
    logger.error("An update could not be handled.", exc_info=context.error)
