"""Reaching a group's admins with something that nobody asked for."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from telegram import Bot
from telegram.error import TelegramError

from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Managed, Outbox, delivered
from moodbayes.locales import Translator

Send = Callable[[Outbox, Translator], Awaitable[object]]


async def staff_ids(runtime: Runtime, bot: Bot, chat_id: int) -> list[int]:
    """Anonymous admins write as the chat itself."""
    return [chat_id, *(admin.user.id for admin in await runtime.admins.of(bot, chat_id))]


async def tell_staff(runtime: Runtime, bot: Bot, chat_id: int, send: Send) -> bool:
    """In the staff chat, or else in private to each admin who has started the bot. False if that reached nobody."""
    chat, reached = await runtime.chat(chat_id), False
    with suppress(TelegramError):
        about = Managed(chat_id, await runtime.admins.title_of(bot, chat_id))
        if chat.staff_chat_id:
            t = await runtime.translator_for_chat(bot, chat.staff_chat_id)
            if await delivered(send(replace(runtime.outbox(bot, chat.staff_chat_id), about=about), t)):
                return True
        for user in (admin.user for admin in await runtime.admins.of(bot, chat_id) if not admin.user.is_bot):
            t = runtime.translator((await runtime.chat(user.id)).language, chat.language, user.language_code)
            reached |= await delivered(send(replace(runtime.outbox(bot, user.id), about=about), t))
    return reached


async def tell_chat(runtime: Runtime, bot: Bot, chat_id: int, send: Send) -> bool:
    return await delivered(send(runtime.outbox(bot, chat_id), await runtime.translator_for_chat(bot, chat_id)))
