"""/mood: a chat's tallies against the period before."""

from markupsafe import Markup

from moodbayes.chat.admins import sees_every_message
from moodbayes.chat.declarations import SLOW, Command
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    class_names,
    clipped,
    label_name,
    lines,
    zone_name,
)
from moodbayes.chat.request import Request
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Outbox
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.settings import PRIVACY_MODE_WARNING
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    mood,
)
from moodbayes.services.mood import Mood, Period, judged, negative_share, total

_PERIOD_TITLES: dict[Period, str] = {
    "day": translatable("Mood over the last 24 hours"),
    "week": translatable("Mood over the last 7 days"),
    "month": translatable("Mood over the last 30 days"),
}
_TOPICS_SHOWN = 8
_PERIODS: dict[str, Period] = {
    **dict.fromkeys(("day", "today", "天", "日", "今天"), "day"),
    **dict.fromkeys(("week", "", "周", "週", "本周"), "week"),
    **dict.fromkeys(("month", "月", "本月"), "month"),
}


async def show_mood(request: Request) -> None:
    period = _PERIODS.get(request.arguments.lower())
    if period is None:
        raise RefusalError("Send /mood day, /mood week or /mood month.")
    found = await request.runtime.read(mood.report, request.chat.id, period, request.message.date.timestamp())
    request.release_chat_lock()
    if await send_mood(request.runtime, request.outbox, request.t, found):
        return
    if not request.is_private:
        if (await request.runtime.chat(request.chat.id)).mode == "request":
            raise RefusalError(
                "I am not watching this chat, so I have no mood to show. An admin can change that in /settings."
            )
        if not await sees_every_message(request.bot, request.chat.id):
            raise RefusalError(PRIVACY_MODE_WARNING)
    raise RefusalError("I have tallied no messages in that period.")


async def send_mood(runtime: Runtime, outbox: Outbox, t: Translator, found: Mood) -> bool:
    """False if there is nothing to show."""
    if not any(total(found.current)):
        return False
    await outbox.say(_reply(t, found))
    await outbox.photo(await runtime.run_in_process(_picture, t, found))
    return True


def _reply(t: Translator, found: Mood) -> Reply:
    now, before = total(found.current), total(found.previous)
    parts: list[str | None] = [
        Markup("<b>{}</b> ({})").format(t(_PERIOD_TITLES[found.period]), zone_name(found.timezone))
    ]
    for index, label in enumerate(SENTIMENTS):
        line = Markup("{} {} <b>{:.0%}</b>").format(
            FACES[label], label_name(t, label), now[index] / max(judged(now), 1)
        )
        parts.append(
            line + " " + t("(before: {share:.0%})", share=before[index] / judged(before)) if judged(before) else line
        )
    parts.append(t("Messages: {now:,} (before: {before:,})", now=sum(now), before=sum(before)))
    parts.append(t("Left out as unsure: {number:,}", number=now.unsure) if now.unsure else None)
    if found.topics:
        parts += ["", t("<b>By topic</b>")]
        parts += [
            t(
                "{topic}: {share:.0%} negative of {number:,}",
                topic=as_text(_topic_name(t, topic)),
                share=negative_share(tally),
                number=judged(tally),
            )
            for topic, tally in found.topics[:_TOPICS_SHOWN]
        ]
    return Reply(lines(*parts))


def _topic_name(t: Translator, topic: str | int) -> str:
    if isinstance(topic, str):
        return clipped(topic, 30)
    return t.plain("Topic {number}", number=topic) if topic else t.plain("General")


def _picture(t: Translator, found: Mood) -> bytes:
    from moodbayes.charts.mood import mood_chart

    return mood_chart(
        [f"{start:%H:%M}" if found.period == "day" else f"{start:%m-%d}" for start in found.starts],
        [tally[:3] for tally in found.current],
        [tally[:3] for tally in found.previous],
        [(_topic_name(t, topic), tally[:3]) for topic, tally in found.topics[:_TOPICS_SHOWN]],
        title=t.plain(_PERIOD_TITLES[found.period]),
        class_names=class_names(t),
        now_name=t.plain("This period"),
        before_name=t.plain("Period before"),
        share_title=t.plain("Negative share"),
        topics_title=t.plain("By topic"),
    )


MOOD = Command(
    name="mood",
    handle=show_mood,
    description=translatable("chart the mood: day, week or month"),
    position=40,
    cost=SLOW,
)
