"""What the bot does unprompted: saving its journal, alerts, digests, and deleting what has expired."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from telegram import Bot, ChatMember
from telegram.error import TelegramError

from moodbayes.handlers.figures import send_mood
from moodbayes.handlers.outbox import Outbox
from moodbayes.handlers.runtime import Runtime
from moodbayes.locales import Translator
from moodbayes.replies import figures
from moodbayes.services import mood, notices, privacy
from moodbayes.storage.errors import StorageError

logger = logging.getLogger("moodbayes")
_TICK_SECONDS = 0.2
_PAUSE_AFTER_FAILURE_SECONDS = 5


class Housekeeping:
    def __init__(self, runtime: Runtime, bot: Bot) -> None:
        self._runtime = runtime
        self._bot = bot

    async def run(self, is_running: Callable[[], bool]) -> None:
        """Ends by itself when the application stops, so that it needs none of the host's lifecycle hooks."""
        chores = {
            lambda _now: self._runtime.flush(): _TICK_SECONDS,
            self.send_alerts: 2,
            self.send_digests: 15,
            lambda now: self._runtime.write(privacy.sweep, now): 600,
        }
        await asyncio.gather(*(_repeat(chore, seconds, is_running) for chore, seconds in chores.items()))

    async def send_alerts(self, _now: float) -> None:
        runtime = self._runtime
        soured, runtime.soured = runtime.soured, {}
        sending = [
            self._send_alert(chat_id, title, alert)
            for chat_id, (sent_at, title) in soured.items()
            if (alert := await runtime.write(notices.claim_alert, chat_id, sent_at))
        ]
        await asyncio.gather(*sending)

    async def send_digests(self, now: float) -> None:
        runtime, sending = self._runtime, []
        while chat := await runtime.write(notices.claim_digest, now):
            # A weekly digest covers whole days, up to Sunday night; a daily one the whole hours up to now.
            if chat.digest == "daily":
                found = await runtime.write(mood.report, chat.id, "day", now - 3600)
            else:
                found = await runtime.write(mood.report, chat.id, "week", now - 86400)
            sending.append(asyncio.ensure_future(_delivered(self._send_digest(chat.id, found))))
            await asyncio.wait(sending[-1:], timeout=1)  # One at a time, but not behind a throttled chat.
        await asyncio.gather(*sending)

    async def _send_digest(self, chat_id: int, found: mood.Mood) -> None:
        if any(mood.total(found.current)):
            await send_mood(self._runtime, Outbox(self._bot, chat_id), await self._translator(chat_id), found)

    async def _translator(self, chat_id: int) -> Translator:
        """Nobody asked, so where the chat has chosen no language, its owner's serves."""
        language = (await self._runtime.chat(chat_id)).language
        with suppress(TelegramError):
            if not language and chat_id > 0:
                language = (await self._bot.get_chat_member(chat_id, chat_id)).user.language_code
            elif not language:
                admins = await self._runtime.admins.of(self._bot, chat_id)
                language = next((a.user.language_code for a in admins if a.status == ChatMember.OWNER), None)
        return self._runtime.translator(language)

    async def _send_alert(self, chat_id: int, title: str, alert: notices.Alert) -> None:
        """In private to each admin who has started the bot; in the chat if none has."""
        runtime, reached = self._runtime, False
        language = (await runtime.chat(chat_id)).language
        with suppress(TelegramError):
            for user in (admin.user for admin in await runtime.admins.of(self._bot, chat_id) if not admin.user.is_bot):
                reply = figures.alert(runtime.translator(language, user.language_code), alert, title)
                reached |= await _delivered(Outbox(self._bot, user.id).say(reply))
        if not reached:
            await _delivered(
                Outbox(self._bot, chat_id).say(figures.alert(await self._translator(chat_id), alert, title))
            )


async def _delivered(sending: Awaitable[object]) -> bool:
    try:
        await sending
    except TelegramError as error:
        logger.debug("Telegram did not take a notice: %s", type(error).__name__)
        return False
    return True


async def _repeat(chore: Callable[[float], Awaitable[None]], seconds: float, is_running: Callable[[], bool]) -> None:
    due = 0.0
    while is_running():
        if time.monotonic() >= due:
            pause = max(seconds, _PAUSE_AFTER_FAILURE_SECONDS)
            try:
                await chore(time.time())
                pause = seconds
            except StorageError as error:
                logger.error("%s", error)
            except Exception:
                logger.exception("A background task failed and will be tried again.")
            due = time.monotonic() + pause
        await asyncio.sleep(_TICK_SECONDS)
