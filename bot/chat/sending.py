"""Sending to Telegram. Every option that a host's `Defaults` could change for the worse is set here."""

import asyncio
import logging
import warnings
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup
from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputFile,
    LinkPreviewOptions,
    Message,
    ReplyParameters,
)
from telegram.constants import FileSizeLimit, ParseMode
from telegram.error import BadRequest, NetworkError, RetryAfter, TelegramError

from moodbayes.chat.formatting import BUTTON_PREFIX, Button, Reply, as_text, clipped
from moodbayes.errors import RefusalError

logger = logging.getLogger("moodbayes")

T = TypeVar("T")
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_TRIES = 5
_FIRST_PAUSE_SECONDS = 0.5
_UPLOAD_SECONDS = 120


async def retry(call: Callable[[], Awaitable[T]]) -> T:
    """Try again after a 429, a 5xx or a time-out. Only the caller waits, so other chats go on."""
    for attempt in count(1):
        try:
            return await call()
        except (RetryAfter, NetworkError) as error:
            if isinstance(error, BadRequest) or attempt == _TRIES:
                raise
            await asyncio.sleep(pause_after(error, attempt))
    raise AssertionError


class Managed(NamedTuple):
    """A group, as seen from another chat."""

    id: int
    title: str


@dataclass(frozen=True, slots=True)
class Outbox:
    """Sends to one chat and topic, as an answer to one message if given."""

    bot: Bot
    button_actions: Container[str]
    """Buttons for any other action are left out, as the host has left out their command."""
    chat_id: int
    topic_id: int | None = None
    reply_to: int | None = None
    about: Managed | None = None
    """Its name then heads each text, and each button carries its id."""

    async def say(self, reply: Reply) -> int:
        """Return the message's id."""
        options = self._options(reply, link_preview_options=NO_PREVIEW)
        return (await retry(lambda: self.bot.send_message(text=self._html(reply), **options))).message_id

    async def photo(self, png: bytes) -> Message:
        return await retry(
            lambda: self.bot.send_photo(photo=png, write_timeout=_UPLOAD_SECONDS, **self._options(Reply("")))
        )

    async def document(self, path: Path, caption: Reply) -> Message:
        if path.stat().st_size > FileSizeLimit.FILESIZE_UPLOAD:
            raise RefusalError("The result is over Telegram's limit of 50 MB. Use the command line for it.")
        options = self._options(caption, caption=str(caption.html), write_timeout=_UPLOAD_SECONDS)

        async def send() -> Message:
            with path.open("rb") as file:  # Streamed, so that it is never in memory whole.
                document = InputFile(file, path.name, read_file_handle=False)
                return await self.bot.send_document(document=document, protect_content=False, **options)

        return await retry(send)

    async def edit(self, message_id: int, reply: Reply) -> None:
        """Falls back to a new message where the old one is gone."""
        try:
            await retry(
                lambda: self.bot.edit_message_text(
                    self._html(reply),
                    self.chat_id,
                    message_id,
                    parse_mode=ParseMode.HTML,
                    reply_markup=self._keyboard(reply),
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
            "reply_markup": self._keyboard(reply),
            "reply_parameters": answering,
            **more,
        }

    def already_shows(self, message: Message, reply: Reply) -> bool:
        """Telegram refuses an edit that changes nothing."""
        same_words = (message.text or "").split() == Markup(self._html(reply)).striptags().split()
        return same_words and message.reply_markup == self._keyboard(reply)

    def _html(self, reply: Reply) -> str:
        heading = Markup("📍 <b>{}</b>\n").format(as_text(clipped(self.about.title, 60))) if self.about else ""
        return str(heading) + str(reply.html)

    def _keyboard(self, reply: Reply) -> InlineKeyboardMarkup | None:
        rows = [
            [self._button(each) for each in row if each.is_link or each.action in self.button_actions]
            for row in reply.buttons
        ]
        return InlineKeyboardMarkup(list(filter(None, rows))) if any(rows) else None

    def _button(self, button: Button) -> InlineKeyboardButton:
        if button.is_link:
            return InlineKeyboardButton(button.text, url=button.data)
        prefix = f"{BUTTON_PREFIX}@{-self.about.id:x}:" if self.about else BUTTON_PREFIX
        return InlineKeyboardButton(button.text, callback_data=prefix + button.data.removeprefix(BUTTON_PREFIX))


async def delivered(sending: Awaitable[object]) -> bool:
    """For a message that nobody asked for, whose loss is no error."""
    try:
        await sending
    except TelegramError as error:
        logger.debug("Telegram did not take a notice: %s", type(error).__name__)
        return False
    return True


def pause_after(error: RetryAfter | NetworkError, attempt: int) -> float:
    if not isinstance(error, RetryAfter):
        return float(_FIRST_PAUSE_SECONDS * 2 ** (attempt - 1))
    # The type depends on the host's PTB_TIMEDELTA setting, and reading it warns of that.
    with warnings.catch_warnings(action="ignore"):
        wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
