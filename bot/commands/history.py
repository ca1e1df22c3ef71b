"""/undo and /history."""

from datetime import datetime
from zoneinfo import ZoneInfo

from markupsafe import Markup

from moodbayes.chat.declarations import ButtonAction, Command
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
    clipped,
    label_name,
    lines,
)
from moodbayes.chat.request import LAYERS, Request
from moodbayes.errors import translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    history,
)
from moodbayes.services.history import PAGE_SIZE, Page
from moodbayes.services.people import Actor
from moodbayes.storage.lessons import Entry
from moodbayes.storage.schema import SHARED, TAGS


async def undo(request: Request) -> None:
    entry = await request.runtime.write(history.undo_last, _scopes(request), await request.actor(), request.receipt)
    await request.say(_undone(request.t, entry))


async def undo_pressed(request: Request) -> None:
    actor = await request.actor()
    page = (request.choice(1, LAYERS), request.number(2)) if request.argument(1) else None
    entry = await request.runtime.write(history.undo, _scopes(request), actor, request.number(0), request.receipt)
    if page:
        await _show_page(request, actor, *page)
        await request.say(_undone(request.t, entry))
    else:
        await request.show(_undone(request.t, entry))


async def show(request: Request) -> None:
    await _show_page(request, await request.actor(), "shared" if request.arguments.lower() == "shared" else "chat", 0)


async def page_pressed(request: Request) -> None:
    await _show_page(request, await request.actor(), request.choice(0, LAYERS), request.number(1))


async def teacher_pressed(request: Request) -> None:
    lesson_id, layer, actor = request.number(0), request.choice(1, LAYERS), await request.actor()
    scope = request.scope(layer)
    if request.argument(2) != "yes":
        entry, lessons = await request.runtime.read(history.teacher_of, scope, actor, lesson_id)
        await request.show(_confirm_undo_teacher(request.t, entry, lessons, layer))
        return
    removed = await request.runtime.write(history.undo_teacher, scope, actor, lesson_id, request.receipt)
    await _show_page(request, actor, layer, 0)
    await request.say(request.t.counted("↩️ Undid {number:,} example.", "↩️ Undid {number:,} examples.", removed))


async def _show_page(request: Request, actor: Actor, layer: str, number: int) -> None:
    page = await request.runtime.read(history.page, request.scope(layer), actor, number)
    if number and not page.entries:
        page = await request.runtime.read(history.page, request.scope(layer), actor)
    await request.show(_page(request.t, page, layer, (await request.runtime.chat(request.about_id)).timezone))


def _scopes(request: Request) -> list[int]:
    return [request.about_id, request.chat.id, SHARED] if request.is_private else [request.about_id]


def _undone(t: Translator, entry: Entry) -> Reply:
    return Reply(lines(t("↩️ Undone, and the counts are as they were without it:"), _lesson(t, entry)))


def _page(t: Translator, page: Page, layer: str, timezone: str) -> Reply:
    """`layer` is "chat" or "shared"."""
    if not page.entries:
        return Reply(t("Nothing has been taught here yet."))
    parts: list[str] = [
        t("<b>What the shared model was taught</b>") if layer == "shared" else t("<b>What this chat taught</b>")
    ]
    undo_buttons, teachers = [], {}
    for number, entry in enumerate(page.entries, page.number * PAGE_SIZE + 1):
        when = datetime.fromtimestamp(entry.lesson.created_at, ZoneInfo(timezone))
        name = _teacher(t, entry)
        parts.append(
            Markup("\n{}. {}\n<i>{} · {:%Y-%m-%d %H:%M}</i>").format(number, _lesson(t, entry), as_text(name), when)
        )
        undo_buttons.append(button(t.plain("Undo {number}", number=number), "undo", entry.id, layer, page.number))
        teachers[entry.lesson.teacher_id] = button(t.plain("Undo all by {name}", name=name), "teacher", entry.id, layer)
    paging = [button(t.plain("‹ Newer"), "history", layer, page.number - 1)] if page.number else []
    paging += [button(t.plain("Older ›"), "history", layer, page.number + 1)] if page.has_more else []
    rows = [undo_buttons[:3], undo_buttons[3:], *([teacher] for teacher in teachers.values()), paging]
    return Reply(lines(*parts), [row for row in rows if row])


def _confirm_undo_teacher(t: Translator, entry: Entry, lessons: int, layer: str) -> Reply:
    question = t.counted(
        "Undo the {number} item that {name} taught?",
        "Undo all {number} items that {name} taught?",
        lessons,
        name=as_text(_teacher(t, entry)),
    )
    yes = button(t.plain("Yes, undo them"), "teacher", entry.id, layer, "yes")
    return Reply(question, [[yes, button(t.plain("Cancel"), "history", layer, 0)]])


def _lesson(t: Translator, entry: Entry) -> Markup:
    if entry.lesson.source is not None:
        source = as_text(clipped(entry.lesson.source, 60))
        return t.counted(
            "📄 {source}, {number:,} example",
            "📄 {source}, {number:,} examples",
            entry.lesson.example_count,
            source=source,
        )
    label = entry.label
    face, name = ("🏷", as_text(label)) if entry.lesson.model == TAGS else (FACES[label], label_name(t, label))
    line = Markup("{} {}: {}").format(face, name, as_text(clipped(entry.text, 80)))
    return line if entry.active else line + " " + t("(since relabelled)")


def _teacher(t: Translator, entry: Entry) -> str:
    if entry.lesson.teacher_id is None:
        return t.plain("the command line")
    return clipped(entry.lesson.teacher_name or t.plain("someone since forgotten"), 30)


UNDO = Command(
    name="undo",
    handle=undo,
    description=translatable("take back what you taught last"),
    audience="admins",
    job="teaching",
    position=100,
    manages=True,
)
HISTORY = Command(
    name="history",
    handle=show,
    description=translatable("see and undo what was taught"),
    audience="admins",
    job="teaching",
    position=120,
    manages=True,
)
UNDO_BUTTON = ButtonAction(name="undo", handle=undo_pressed, part_of="undo", manages=True)
PAGE_BUTTON = ButtonAction(name="history", handle=page_pressed, part_of="history", manages=True)
TEACHER_BUTTON = ButtonAction(name="teacher", handle=teacher_pressed, part_of="history", manages=True)
