"""Sending to Telegram. Every option that a host's `Defaults` could change for the worse is set here."""

import asyncio
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from typing import Any, TypeVar

from markupsafe import Markup
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, Message, ReplyParameters
from telegram.constants import ParseMode
from telegram.error import BadRequest, NetworkError, RetryAfter

from moodbayes.replies.parts import Reply

T = TypeVar("T")
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_TRIES = 5
_FIRST_PAUSE_SECONDS = 0.5
_UPLOAD_SECONDS = 120


async def persist(call: Callable[[], Awaitable[T]]) -> T:
    """Try again after a 429, a 5xx or a time-out. Only the caller waits, so one chat's trouble stays its own."""
    for attempt in count(1):
        try:
            return await call()
        except (RetryAfter, NetworkError) as error:
            if isinstance(error, BadRequest) or attempt == _TRIES:
                raise
            await asyncio.sleep(pause_after(error, attempt))
    raise AssertionError


@dataclass(frozen=True, slots=True)
class Outbox:
    """Sends to one chat and topic, as an answer to one message if given."""

    bot: Bot
    chat_id: int
    topic_id: int | None = None
    reply_to: int | None = None

    async def say(self, reply: Reply) -> Message:
        options = self._options(reply, link_preview_options=NO_PREVIEW)
        return await persist(lambda: self.bot.send_message(text=str(reply.html), **options))

    async def photo(self, png: bytes) -> Message:
        return await persist(lambda: self.bot.send_photo(photo=png, **self._options(Reply(""))))

    async def document(self, name: str, content: bytes, caption: Reply) -> Message:
        options = self._options(caption, filename=name, caption=str(caption.html), write_timeout=_UPLOAD_SECONDS)
        return await persist(lambda: self.bot.send_document(document=content, protect_content=False, **options))

    async def edit(self, message_id: int, reply: Reply) -> None:
        """Falls back to a new message where the old one is gone."""
        try:
            await persist(
                lambda: self.bot.edit_message_text(
                    str(reply.html),
                    self.chat_id,
                    message_id,
                    parse_mode=ParseMode.HTML,
                    reply_markup=_keyboard(reply),
                    link_preview_options=NO_PREVIEW,
                )
            )
        except BadRequest as error:
            if "not modified" not in error.message:
                await self.say(reply)

    def _options(self, reply: Reply, **more: object) -> dict[str, Any]:
        answering = ReplyParameters(self.reply_to, allow_sending_without_reply=True) if self.reply_to else None
        return {
            "chat_id": self.chat_id,
            "message_thread_id": self.topic_id,
            "parse_mode": ParseMode.HTML,
            "reply_markup": _keyboard(reply),
            "reply_parameters": answering,
            **more,
        }


def already_shows(message: Message, reply: Reply) -> bool:
    """Telegram refuses an edit that changes nothing."""
    same_words = (message.text or "").split() == Markup(reply.html).striptags().split()
    return same_words and message.reply_markup == _keyboard(reply)


def _keyboard(reply: Reply) -> InlineKeyboardMarkup | None:
    rows = [[InlineKeyboardButton(button.text, callback_data=button.data) for button in row] for row in reply.buttons]
    return InlineKeyboardMarkup(rows) if rows else None


def pause_after(error: RetryAfter | NetworkError, attempt: int) -> float:
    if not isinstance(error, RetryAfter):
        return float(_FIRST_PAUSE_SECONDS * 2 ** (attempt - 1))
    # The type depends on the host's PTB_TIMEDELTA setting, and reading it warns of that.
    with warnings.catch_warnings(action="ignore"):
        wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
