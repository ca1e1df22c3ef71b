"""The daily or weekly /mood that a chat can ask for."""

import asyncio

from telegram import Bot

from moodbayes.chat.declarations import Job
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import delivered
from moodbayes.commands.mood import send_mood
from moodbayes.services import (
    digests,
    mood,
)


async def send_digests(runtime: Runtime, bot: Bot, now: float) -> None:
    sending = []
    while chat := await runtime.write(digests.claim_digest, now):
        # A weekly digest covers whole days, up to Sunday night; a daily one the whole hours up to now.
        if chat.digest == "daily":
            found = await runtime.read(mood.report, chat.id, "day", now - 3600)
        else:
            found = await runtime.read(mood.report, chat.id, "week", now - 86400)
        sending.append(asyncio.ensure_future(delivered(_send(runtime, bot, chat.id, found))))
        await asyncio.wait(sending[-1:], timeout=1)  # One at a time, but not behind a throttled chat.
    await asyncio.gather(*sending)


async def _send(runtime: Runtime, bot: Bot, chat_id: int, found: mood.Mood) -> None:
    if any(mood.total(found.current)):
        await send_mood(runtime, runtime.outbox(bot, chat_id), await runtime.translator_for_chat(bot, chat_id), found)


DIGESTS = Job(run=send_digests, seconds=15)
