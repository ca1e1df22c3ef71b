"""The daily or weekly /mood that a chat can ask for. With insights on, the weekly one is the report."""

from contextlib import suppress
from functools import partial

from telegram import Bot
from telegram.error import TelegramError

from moodbayes.chat.declarations import Job
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.staff import Send, tell_chat, tell_staff
from moodbayes.commands import themes
from moodbayes.commands.mood import send_mood
from moodbayes.errors import RefusalError
from moodbayes.reports.mood_report import MoodReport
from moodbayes.services import digests, mood
from moodbayes.services.windows import DAY, HOUR, last_days, last_hours
from moodbayes.storage.chats import Chat


async def send_digests(runtime: Runtime, bot: Bot, now: float) -> None:
    while chat := await runtime.write(digests.claim_digest, now):
        if send := await _digest(runtime, bot, chat, now):
            tell = tell_staff if chat.staff_chat_id or chat.mood_is_private else tell_chat
            await runtime.send_aside(tell(runtime, bot, chat.id, send))


async def _digest(runtime: Runtime, bot: Bot, chat: Chat, now: float) -> Send | None:
    """A weekly digest covers whole days, up to Sunday night; a daily one the whole hours up to now."""
    window = (
        last_hours(24, now - HOUR, chat.timezone) if chat.digest == "daily" else last_days(7, now - DAY, chat.timezone)
    )
    if chat.digest == "weekly" and chat.insight_days:
        with suppress(RefusalError, TelegramError):  # Without kept messages there are still the tallies.
            found = await themes.find(runtime, bot, await runtime.translator_for_chat(bot, chat.id), chat.id, window)
            return partial(
                themes.send_report, runtime, report=MoodReport(found, await runtime.admins.title_of(bot, chat.id))
            )
    tallied = await runtime.read(mood.report, chat.id, window, window.end - 1)
    return partial(send_mood, runtime, found=tallied) if any(mood.total(tallied.current)) else None


DIGESTS = Job(run=send_digests, seconds=15)
