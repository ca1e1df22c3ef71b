"""Tells the admins when a chat turns far more negative than usual."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from telegram import Bot
from telegram.error import TelegramError

from moodbayes.chat.declarations import Job
from moodbayes.chat.formatting import (
    Reply,
    as_text,
    clipped,
)
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import delivered
from moodbayes.locales import Translator
from moodbayes.services import (
    alerts,
)
from moodbayes.services.alerts import Alert
from moodbayes.services.mood import judged, negative_share


@dataclass
class PendingAlerts:
    chats: dict[int, tuple[float, str]] = field(default_factory=dict)
    """The chats to look at: when their latest negative message came, and their title."""


async def send_alerts(runtime: Runtime, bot: Bot, _now: float) -> None:
    pending = runtime.state(PendingAlerts)
    to_check, pending.chats = pending.chats, {}
    sending = [
        _send(runtime, bot, chat_id, title, alert)
        for chat_id, (sent_at, title) in to_check.items()
        if (alert := await runtime.write(alerts.claim_alert, chat_id, sent_at))
    ]
    await asyncio.gather(*sending)


async def _send(runtime: Runtime, bot: Bot, chat_id: int, title: str, alert: Alert) -> None:
    """In private to each admin who has started the bot; in the chat if none has."""
    language, reached = (await runtime.chat(chat_id)).language, False
    with suppress(TelegramError):
        for user in (admin.user for admin in await runtime.admins.of(bot, chat_id) if not admin.user.is_bot):
            reply = _reply(runtime.translator(language, user.language_code), alert, title)
            reached |= await delivered(runtime.outbox(bot, user.id).say(reply))
    if not reached:
        reply = _reply(await runtime.translator_for_chat(bot, chat_id), alert, title)
        await delivered(runtime.outbox(bot, chat_id).say(reply))


def _reply(t: Translator, found: Alert, chat_title: str) -> Reply:
    return Reply(
        t(
            "⚠️ The mood in <b>{chat}</b> has turned: {share:.0%} of {number:,} messages within {hours} h "
            "were negative, against a usual {norm:.0%}. /mood in that chat shows more.",
            hours=found.hours,
            chat=as_text(clipped(chat_title, 60)),
            share=negative_share(found.recent),
            number=judged(found.recent),
            norm=negative_share(found.norm),
        )
    )


ALERTS = Job(run=send_alerts, seconds=2)
