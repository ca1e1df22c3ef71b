"""/mood: a chat's tallies against the period before."""

from markupsafe import Markup

from moodbayes.chat import windows
from moodbayes.chat.admins import sees_every_message
from moodbayes.chat.declarations import SLOW, ButtonAction, Command, always
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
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
from moodbayes.commands.settings_panels import PRIVACY_MODE_WARNING
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.reports.dates import moment_name, span_name
from moodbayes.services import (
    mood,
)
from moodbayes.services.mood import Compared, Mood, judged, negative_share, total
from moodbayes.services.windows import Window

_USUAL_DAYS, _TAGS_SHOWN = 7, 8
_EXPORT_WORDS = {"export", "csv", "导出"}


async def show_mood(request: Request) -> None:
    words = request.arguments.split()
    window = await windows.asked_for(
        request, _USUAL_DAYS, " ".join(each for each in words if each.lower() not in _EXPORT_WORDS)
    )
    await request.keep_from_members()
    request.release_chat_lock()
    if request.argument(1) == "export" or _EXPORT_WORDS.intersection(map(str.lower, words)):
        await _export(request, window)
        return
    found = await request.runtime.read(mood.report, request.about_id, window, request.message.date.timestamp())
    if any(total(found.current)):
        await send_mood(request.runtime, request.outbox, request.t, found)
        return
    if request.about_id < 0:
        if (await request.runtime.chat(request.about_id)).mode == "request":
            raise RefusalError(
                "I am not watching this chat, so I have no mood to show. An admin can change that in /settings."
            )
        if not await sees_every_message(request.bot, request.about_id):
            raise RefusalError(PRIVACY_MODE_WARNING)
    raise RefusalError("I have tallied no messages in that period.")


async def send_mood(runtime: Runtime, outbox: Outbox, t: Translator, found: Mood) -> None:
    await outbox.say(_reply(t, found))
    await outbox.photo(await runtime.run_in_process(_picture, t, found))


async def _export(request: Request, window: Window) -> None:
    actor, runtime = await request.actor(), request.runtime
    async with runtime.scratch_folder() as folder:
        if not await runtime.read(mood.export, request.about_id, actor, window, folder / "mood.csv"):
            raise RefusalError("I have tallied no messages in that period.")
        await request.outbox.document(folder / "mood.csv", Reply(""))


def _title(t: Translator, found: Mood) -> str:
    size, first = len(found.starts), found.starts[0]
    if found.window.is_since:
        title = t.plain("Mood since {date}", date=moment_name(t, first, with_year=False))
    elif not found.is_ongoing:
        title = t.plain("Mood, {dates}", dates=span_name(t, first, found.starts[-1], with_year=False))
    elif found.window.is_by_hour:
        title = t.plain("Mood over the last {hours} hours", hours=size)
    else:
        title = t.plain("Mood over the last {days} days", days=size)
    return title if found.topic is None else f"{title} · {_topic_name(t, found.topic)}"


def _finding(t: Translator, found: Mood) -> Markup | None:
    if not judged(found.change.before):
        return None
    if found.change.is_real:
        is_worse = _is_worse(found.change)
        return (
            t("📉 It is worse than before, by more than chance.")
            if is_worse
            else t("📈 It is better than before, by more than chance.")
        )
    if worse := next((topic for topic, change in found.topics if change.is_real and _is_worse(change)), None):
        return t(
            "📉 Overall little changed, but <b>{topic}</b> is worse, by more than chance.",
            topic=as_text(_topic_name(t, worse)),
        )
    return t("No clear change from before.")


def _is_worse(change: Compared) -> bool:
    return negative_share(change.after) > negative_share(change.before)


def _reply(t: Translator, found: Mood) -> Reply:
    before, now, _ = found.change
    parts: list[str | None] = [
        Markup("<b>{}</b> ({})").format(as_text(_title(t, found)), zone_name(found.timezone)),
        _finding(t, found),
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
        parts += [_topic_line(t, topic, change) for topic, change in found.topics]
    if found.tags:
        parts += ["", t("<b>By tag</b>")]
        parts += [
            t("🏷 {tag}: {now:,} (before: {before:,})", tag=as_text(tag), now=number, before=earlier)
            for tag, number, earlier in found.tags[:_TAGS_SHOWN]
        ]
    return Reply(
        lines(*parts), [[button(t.plain("Export the numbers"), "mood", windows.packed(found.window), "export")]]
    )


def _topic_line(t: Translator, topic: str | int, change: Compared) -> Markup:
    name, share = as_text(_topic_name(t, topic)), negative_share(change.after)
    line = t("{topic}: {share:.0%} negative of {number:,}", topic=name, share=share, number=judged(change.after))
    if judged(change.before):
        line += " " + t("(before: {share:.0%})", share=negative_share(change.before))
    return line + (" 📉" if _is_worse(change) else " 📈") * change.is_real


def _topic_name(t: Translator, topic: str | int) -> str:
    if isinstance(topic, str):
        return clipped(topic, 30)
    return t.plain("Topic {number}", number=topic) if topic else t.plain("General")


def _picture(t: Translator, found: Mood) -> bytes:
    from moodbayes.charts.mood import mood_chart

    return mood_chart(
        [f"{start:%H:%M}" if found.window.is_by_hour else f"{start:%m-%d}" for start in found.starts],
        [tally[:3] for tally in found.current],
        [tally[:3] for tally in found.previous],
        [(_topic_name(t, topic), change.after[:3]) for topic, change in found.topics],
        title=_title(t, found),
        class_names=class_names(t),
        now_name=t.plain("This period"),
        before_name=t.plain("Period before"),
        share_title=t.plain("Negative share"),
        topics_title=t.plain("By topic"),
    )


MOOD = Command(
    name="mood",
    handle=show_mood,
    description=translatable("chart the mood: [3d] [DATE] [TOPIC]"),
    job="community",
    position=40,
    cost=SLOW,
    manages=True,
    reads_reply=always,
)
EXPORT_BUTTON = ButtonAction(name="mood", handle=show_mood, part_of="mood", cost=SLOW, manages=True)
