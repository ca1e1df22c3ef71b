"""/themes and /report, on a chat's kept messages."""

import asyncio
from collections.abc import Sequence

from markupsafe import Markup
from telegram import Bot

from moodbayes.chat import windows
from moodbayes.chat.declarations import SLOW, ButtonAction, Command, always
from moodbayes.chat.formatting import Button, Reply, as_text, button, clipped, lines, linked
from moodbayes.chat.request import Request
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Outbox
from moodbayes.chat.staff import staff_ids
from moodbayes.classifier.hashing import fingerprint
from moodbayes.errors import RefusalError, translatable
from moodbayes.files.writing import write_text
from moodbayes.insights.findings import Findings, Theme
from moodbayes.locales import Translator
from moodbayes.reports.dates import span_name
from moodbayes.reports.mood_report import MoodReport
from moodbayes.reports.summary import rising_sentence, summary
from moodbayes.services import chat_reports, keeping, tags
from moodbayes.services.windows import Window

_USUAL_DAYS, _THEMES_SHOWN, _RISING_SHOWN = 7, 8, 2


async def show_themes(request: Request) -> None:
    window, found = await _findings(request)
    # Up to the last message seen, so that a button finds the same themes again.
    window = window._replace(end=min(window.end, int(request.message.date.timestamp()) + 1))
    await request.say(_themes(request.t, found, windows.packed(window)))


async def show_report(request: Request) -> None:
    _, found = await _findings(request)
    title = await request.runtime.admins.title_of(request.bot, request.about_id)
    await send_report(request.runtime, request.outbox, request.t, MoodReport(found, title))


async def save_pressed(request: Request) -> None:
    """From the theme's words, so that nobody's message is stored for good."""
    t, (_, found) = request.t, await _findings(request)
    theme = next((each for each in (*found.rising, *found.themes) if _key(each) == request.argument(1)), None)
    if theme is None:
        raise RefusalError("The themes have changed since. Send /themes again.")
    name = tags.tag_name(theme.name.replace(" ", "_"))
    rows = [(text, name) for text in (theme.name, *theme.words[:5], " ".join(theme.words))]
    done = await request.runtime.write(
        tags.learn_all, request.about_id, await request.actor(), rows, f"#{name}", request.receipt
    )
    html = t("🏷 <b>{tag}</b> is a tag now. To sharpen it, reply to messages with /tag and its name.", tag=as_text(name))
    await request.say(Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]] if done.lesson_id else []))


async def find(runtime: Runtime, bot: Bot, t: Translator, chat_id: int, window: Window) -> Findings:
    staff = await staff_ids(runtime, bot, chat_id)
    await runtime.flush()
    return await runtime.serve_in_process(chat_reports.find, chat_id, window, staff, t.plain("General"))


async def send_report(runtime: Runtime, outbox: Outbox, t: Translator, report: MoodReport) -> None:
    await outbox.say(Reply(Markup("\n\n").join([_title(t, report.findings), *summary(t, report.findings)])))
    async with runtime.scratch_folder() as folder:
        await outbox.photo(await runtime.run_in_process(report.picture, t.language))
        await asyncio.to_thread(lambda: write_text(folder / "report.html", report.html(t.language)))
        caption = t("The full report, with examples. It opens in a browser, also offline.")
        await outbox.document(folder / "report.html", Reply(caption))


async def _findings(request: Request) -> tuple[Window, Findings]:
    (await request.actor()).must_teach(request.about_id)
    await request.runtime.read(keeping.kept_since, request.about_id)
    window = await windows.asked_for(request, _USUAL_DAYS)
    await request.keep_from_members()
    request.release_chat_lock()
    await request.toast()
    return window, await find(request.runtime, request.bot, request.t, request.about_id, window)


def _title(t: Translator, found: Findings) -> Markup:
    return Markup("📊 <b>{}</b>").format(span_name(t, *found.span) if found.span else "")


def _themes(t: Translator, found: Findings, window: str) -> Reply:
    rising = found.rising[:_RISING_SHOWN]
    themes = sorted(found.themes, key=lambda each: -each.mood.negative)[:_THEMES_SHOWN]
    parts = [lines(_title(t, found), summary(t, found)[0])]
    parts += [lines(rising_sentence(t, found, each), _example(each)) for each in rising]
    for theme in themes:
        line = t(
            "<b>{name}</b> · {number:,} · {share:.0%} negative",
            name=as_text(theme.name),
            number=theme.mood.total,
            share=theme.shares["negative"],
        )
        parts.append(lines(line, _example(theme)))
    parts.append(
        t("Tap a theme to save it as a tag.") if rising or themes else t("No subject comes up often enough to name.")
    )
    saving = _in_rows(
        [
            button(f"🏷 {clipped(each.name, 24)}", "save", window, _key(each))
            for each in {e.name: e for e in (*rising, *themes)}.values()
        ]
    )
    return Reply(Markup("\n\n").join(parts), [*saving, [button(t.plain("📊 Full report"), "full", window)]])


def _example(theme: Theme) -> Markup | None:
    return next(
        (Markup("<i>{}</i>").format(linked(as_text(clipped(each.text, 90)), each.link)) for each in theme.examples),
        None,
    )


def _in_rows(buttons: Sequence[Button]) -> list[Sequence[Button]]:
    return [buttons[at : at + 2] for at in range(0, len(buttons), 2)]


def _key(theme: Theme) -> str:
    return f"{fingerprint(theme.name) & 0xFFFFFF:x}"


THEMES = Command(
    name="themes",
    handle=show_themes,
    description=translatable("see what people are talking about"),
    audience="admins",
    job="community",
    position=50,
    yields_to_host=True,
    cost=SLOW,
    manages=True,
    reads_reply=always,
)
REPORT = Command(
    name="report",
    handle=show_report,
    description=translatable("get a report to pass on"),
    audience="admins",
    job="community",
    position=60,
    cost=SLOW,
    manages=True,
    reads_reply=always,
    yields_to_host=True,
)
REPORT_BUTTON = ButtonAction(name="full", handle=show_report, part_of="report", cost=SLOW, manages=True)
SAVE_BUTTON = ButtonAction(name="save", handle=save_pressed, part_of="tag", cost=SLOW, manages=True)
