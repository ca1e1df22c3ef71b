"""/privacy and /forgetme, and the jobs that delete what has expired."""

import asyncio
import logging
import time
from dataclasses import dataclass, field
from time import monotonic

from telegram import Bot, User

from moodbayes.chat.declarations import SLOW, ButtonAction, Command, Job, always
from moodbayes.chat.formatting import (
    Reply,
    button,
    lines,
)
from moodbayes.chat.request import Request
from moodbayes.chat.runtime import Runtime
from moodbayes.errors import Phrase, RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    privacy,
)
from moodbayes.services.privacy import DAYS_AFTER_REMOVAL, TALLY_DAYS, Erased
from moodbayes.settings import PrivacySettings
from moodbayes.storage.errors import StorageError

logger = logging.getLogger("moodbayes")

_TRIM_SECONDS = 60
# Rewriting the database blocks its writers. It may do so for a moment, and is otherwise stopped and tried again later.
# After an hour of being stopped it runs to its end.
_SCRUB_BLOCKS_SECONDS, _SCRUB_OVERDUE_SECONDS = 0.25, 3600
_CHOICES = {
    "optout": Phrase("You have opted out. I won't tally, keep or learn your messages."),
    "optin": Phrase("You have opted back in."),
}


@dataclass
class _Scrubbing:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    due_since: float | None = None


async def show(request: Request) -> None:
    runtime, choice = request.runtime, "".join(request.arguments.lower().replace("-", "").split())
    if choice in _CHOICES:
        with runtime.withdrawals.of(person_id := _person(request).id):
            await runtime.write(privacy.set_opt_out, person_id, choice == "optout", request.receipt)
        await request.tell(_CHOICES[choice])
        if not (request.is_private and request.update.callback_query):
            return
    user_id = request.chat.id if request.is_private else None
    opted_out = await runtime.read(privacy.has_opted_out, user_id) if user_id else None
    days = min((await runtime.chat(request.chat.id)).insight_days, runtime.settings.privacy.max_insight_days)
    await request.show(_policy(request.t, runtime.settings.privacy, days, user_id, opted_out))


async def forget_me(request: Request) -> None:
    if _is_confirmation(request.arguments):
        await _forget(request)
    else:
        await request.say(_confirm_forgetting(request.t, _person(request).id))


async def forget_pressed(request: Request) -> None:
    if request.number(0) != _person(request).id:
        raise RefusalError("That button is for someone else. Send /forgetme for your own.")
    await _forget(request)


async def _forget(request: Request) -> None:
    with request.runtime.withdrawals.of(person_id := _person(request).id):
        erased = await request.runtime.write(privacy.forget, person_id, request.receipt)
    await scrub(request.runtime, request.bot, time.time())
    await request.show(_forgotten(request.t, erased))


def _person(request: Request) -> User:
    if request.person is None:
        raise RefusalError("I can't tell who you are when you post as a group or channel. Send me that in private.")
    return request.person


def _is_confirmation(arguments: str) -> bool:
    return arguments.lower() == "confirm"


async def scrub(runtime: Runtime, _bot: Bot, now: float) -> None:
    """Rewrite the database if something was erased."""
    scrubbing = runtime.state(_Scrubbing)
    async with scrubbing.lock:
        scrubbing.due_since = scrubbing.due_since or now
        is_overdue, unblocked_at = now > scrubbing.due_since + _SCRUB_OVERDUE_SECONDS, monotonic()

        def must_stop() -> bool:
            nonlocal unblocked_at
            if not runtime.writes_under_way:
                unblocked_at = monotonic()
            return not is_overdue and monotonic() > unblocked_at + _SCRUB_BLOCKS_SECONDS

        try:
            if await asyncio.to_thread(privacy.scrub_if_due, await runtime.open(), must_stop):
                scrubbing.due_since = None
        except StorageError as error:  # The erasure itself is saved.
            logger.error("%s", error)


async def sweep(runtime: Runtime, _bot: Bot, now: float) -> None:
    await runtime.write(privacy.sweep, now)


async def trim_recent_texts(runtime: Runtime, _bot: Bot, now: float) -> None:
    await runtime.write(privacy.trim_recent_texts, now - 2 * _TRIM_SECONDS)


def _policy(
    t: Translator, privacy: PrivacySettings, insight_days: int, user_id: int | None, opted_out: bool | None
) -> Reply:
    """`opted_out` is None in a group, where the buttons are for everyone and nobody's choice is shown."""
    html = lines(
        t("🔒 <b>What I keep</b>"),
        _insights(t, privacy.max_insight_days, insight_days, is_group=user_id is None),
        t("· Messages I only watch: no text and no names. Each chat's totals by mood: {days} days.", days=TALLY_DAYS),
        t(
            "· Texts sent for a verdict, and suggestions: {hours} hours, with their sender's id, "
            "so that they can be corrected.",
            hours=privacy.retention_hours,
        ),
        t(
            "· Texts I am taught, with their author's id and their teacher's id and name: until undone, "
            "or {days} days after I leave the group. They affect only the chat that taught them.",
            days=DAYS_AFTER_REMOVAL,
        ),
        t("Whoever runs this bot can read what I keep."),
        "",
        t(
            "Opt out, and I neither tally, keep nor learn your messages, in any chat. "
            "/forgetme erases what I already have."
        ),
        t("<b>You have opted out.</b>") if opted_out else None,
        t("Your id: <code>{id}</code>", id=user_id) if opted_out is not None else None,
    )
    row = [] if opted_out else [button(t.plain("Opt out"), "privacy", "optout")]
    row += [] if opted_out is False else [button(t.plain("Opt back in"), "privacy", "optin")]
    return Reply(html, [row])


def _insights(t: Translator, most_days: int, days: int, *, is_group: bool) -> str | None:
    if days:
        return t(
            "· <b>This chat's messages, with their sender's id: {days} days</b>, even if they are deleted here. Its "
            "admins "
            "see them in reports and alerts, also in a staff chat, and can teach me with one.",
            days=days,
        )
    if is_group or not most_days:
        return None
    return t(
        "· In a group whose admins have turned on Insights: its messages, for up to {days} days. /privacy there "
        "tells you.",
        days=most_days,
    )


def _confirm_forgetting(t: Translator, user_id: int) -> Reply:
    question = t(
        "Erase everything I have of yours, in every chat? I will unlearn your messages and the files you imported, "
        "and forget your id and name. This cannot be undone."
    )
    return Reply(question, [[button(t.plain("Yes, erase everything"), "forget", user_id)]])


def _forgotten(t: Translator, erased: Erased) -> Reply:
    return Reply(
        t(
            "🧹 Done. Examples unlearned and erased: {examples:,}. Recent texts erased: {pending:,}. "
            "To keep me from storing new ones, opt out in /privacy.",
            examples=erased.examples,
            pending=erased.pending,
        )
    )


PRIVACY = Command(
    name="privacy",
    handle=show,
    description=translatable("see what I keep, or opt out"),
    job="other",
    position=1800,
    for_anyone=True,
)
FORGET_ME = Command(
    name="forgetme",
    handle=forget_me,
    description=translatable("erase everything of yours"),
    job="other",
    position=1900,
    cost=SLOW,
    erases_sender=_is_confirmation,
    for_anyone=True,
)
CHOICE_BUTTON = ButtonAction(name="privacy", handle=show, part_of="privacy", for_anyone=True)
FORGET_BUTTON = ButtonAction(
    name="forget", handle=forget_pressed, part_of="forgetme", cost=SLOW, erases_sender=always, for_anyone=True
)
SCRUB = Job(run=scrub, seconds=30)
SWEEP = Job(run=sweep, seconds=600)
TRIM = Job(run=trim_recent_texts, seconds=_TRIM_SECONDS)
