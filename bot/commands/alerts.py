"""Tells the admins when a chat turns far more negative than usual, or many write about one thing at once."""

from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import NamedTuple

from cachetools import LRUCache
from markupsafe import Markup
from telegram import Bot

from moodbayes.chat.declarations import Job, Listener
from moodbayes.chat.events import AlertEvent
from moodbayes.chat.formatting import Reply, as_text, button, clipped, lines, linked
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Outbox
from moodbayes.chat.staff import tell_chat, tell_staff
from moodbayes.locales import Translator
from moodbayes.reports.summary import usual_number
from moodbayes.services import alerts, causes
from moodbayes.services.alerts import Alert
from moodbayes.services.causes import Cause
from moodbayes.services.mood import judged, negative_share
from moodbayes.store.store import Store

# A search for bursts takes a moment, so a chat gets one after some new messages, or a pause, or a gap in its own time.
_NEW_MESSAGES, _SOONEST_SECONDS, _LATEST_SECONDS, _GAP_SECONDS = 8, 10, 60, 300


class _Look(NamedTuple):
    at: float
    last_sent_at: int


@dataclass
class _Unseen:
    first_sent_at: int
    last_sent_at: int
    number: int = 0


@dataclass
class PendingAlerts:
    negative: dict[int, float] = field(default_factory=dict)
    """The chats to look at, and when their latest negative message came."""
    kept: dict[int, _Unseen] = field(default_factory=dict)
    looks: LRUCache[int, _Look] = field(default_factory=lambda: LRUCache(4096))

    def note_kept(self, chat_id: int, sent_at: int) -> None:
        unseen = self.kept.setdefault(chat_id, _Unseen(sent_at, sent_at))
        unseen.last_sent_at, unseen.number = max(unseen.last_sent_at, sent_at), unseen.number + 1

    def is_due(self, chat_id: int) -> bool:
        unseen, look = self.kept[chat_id], self.looks.get(chat_id)
        if look is None or unseen.last_sent_at >= look.last_sent_at + _GAP_SECONDS:
            return True
        return monotonic() >= look.at + (_SOONEST_SECONDS if unseen.number >= _NEW_MESSAGES else _LATEST_SECONDS)


async def send_alerts(runtime: Runtime, bot: Bot, _now: float) -> None:
    pending = runtime.state(PendingAlerts)
    to_check, pending.negative = pending.negative, {}
    for chat_id, sent_at in to_check.items():
        if alert := await runtime.write(alerts.claim_alert, chat_id, sent_at):
            keeps = await runtime.read(Store.kept_days, chat_id)
            cause = (
                await runtime.serve_in_process(causes.of_jump, chat_id, int(sent_at), alert.hours) if keeps else None
            )
            await runtime.send_aside(runtime.announce(bot, AlertEvent(chat_id, alert, cause)))


async def send_bursts(runtime: Runtime, bot: Bot, _now: float) -> None:
    pending = runtime.state(PendingAlerts)
    for chat_id in list(filter(pending.is_due, pending.kept)):
        unseen = pending.kept.pop(chat_id)
        pending.looks[chat_id] = _Look(monotonic(), unseen.last_sent_at)
        when = unseen.last_sent_at, unseen.last_sent_at - unseen.first_sent_at
        await runtime.flush()
        if not await runtime.read(causes.may_have_burst, chat_id, *when):
            continue
        if cause := await runtime.serve_in_process(causes.claim_burst, chat_id, *when):
            await runtime.send_aside(runtime.announce(bot, AlertEvent(chat_id, None, cause)))


async def _send(runtime: Runtime, bot: Bot, event: AlertEvent) -> None:
    chat_id, send = event.chat_id, partial(_say, event)
    if not await tell_staff(runtime, bot, chat_id, send) and not (await runtime.chat(chat_id)).mood_is_private:
        await tell_chat(runtime, bot, chat_id, send)


async def _say(event: AlertEvent, outbox: Outbox, t: Translator) -> None:
    alert, cause, topic = event.jump, event.cause, event.topic
    html = lines(
        _jump(t, alert) if alert else None,
        _subject(t, cause) if cause else None,
        t("Mostly in <b>{topic}</b>.", topic=as_text(clipped(topic, 60))) if topic else None,
        *(
            Markup("<blockquote>{}</blockquote>").format(linked(as_text(clipped(text, 150)), link))
            for text, link in event.examples
        ),
        None if cause else t("To be told what about, turn on Insights in /settings."),
    )
    more = [button(t.plain("Who is waiting"), "queue", 0, "new")] if cause else []
    await outbox.say(Reply(html, [more]))


def _jump(t: Translator, found: Alert) -> Markup:
    return t(
        "⚠️ <b>The mood has turned</b>: {share:.0%} of {number:,} messages within {hours} h were negative, against "
        "a usual {norm:.0%}.",
        hours=found.hours,
        share=negative_share(found.recent),
        number=judged(found.recent),
        norm=negative_share(found.norm),
    )


def _subject(t: Translator, cause: Cause) -> Markup | None:
    if cause.name is None:
        return None
    name = as_text(cause.name)
    if cause.usual is None:
        return t("{number:,} of the complaints are about “<b>{name}</b>”.", number=cause.number, name=name)
    return t(
        "⚠️ <b>Many are writing about “{name}”</b>: {number:,} messages within 2 h (usually {usual}).",
        name=name,
        number=cause.number,
        usual=usual_number(t, cause.usual),
    )


ALERTS = Job(run=send_alerts, seconds=2)
BURSTS = Job(run=send_bursts, seconds=2)
DELIVERY = Listener(event=AlertEvent, hear=_send)
