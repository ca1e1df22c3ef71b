"""/undo and /history."""

from moodbayes.handlers.request import LAYERS, Request
from moodbayes.replies import teaching as replies
from moodbayes.services import history
from moodbayes.services.people import Actor
from moodbayes.storage.schema import SHARED


async def undo(request: Request) -> None:
    entry = await request.runtime.write(history.undo_last, _scopes(request), await request.actor(), request.receipt)
    await request.say(replies.undone(request.t, entry))


async def undo_pressed(request: Request) -> None:
    actor = await request.actor()
    page = (request.choice(1, LAYERS), request.number(2)) if request.argument(1) else None
    entry = await request.runtime.write(history.undo, _scopes(request), actor, request.number(0), request.receipt)
    if page:
        await _show_page(request, actor, *page)
        await request.say(replies.undone(request.t, entry))
    else:
        await request.show(replies.undone(request.t, entry))


async def show(request: Request) -> None:
    await _show_page(request, await request.actor(), "shared" if request.arguments.lower() == "shared" else "chat", 0)


async def page_pressed(request: Request) -> None:
    await _show_page(request, await request.actor(), request.choice(0, LAYERS), request.number(1))


async def teacher_pressed(request: Request) -> None:
    lesson_id, layer, actor = request.number(0), request.choice(1, LAYERS), await request.actor()
    scope = request.scope(layer)
    if request.argument(2) != "yes":
        entry, lessons = await request.runtime.read(history.teacher_of, scope, actor, lesson_id)
        await request.show(replies.confirm_undo_teacher(request.t, entry, lessons, layer))
        return
    removed = await request.runtime.write(history.undo_teacher, scope, actor, lesson_id, request.receipt)
    await _show_page(request, actor, layer, 0)
    await request.say(request.t.counted("↩️ Undid {number:,} example.", "↩️ Undid {number:,} examples.", removed))


async def _show_page(request: Request, actor: Actor, layer: str, number: int) -> None:
    page = await request.runtime.read(history.page, request.scope(layer), actor, number)
    if number and not page.entries:
        page = await request.runtime.read(history.page, request.scope(layer), actor)
    await request.show(replies.history(request.t, page, layer, (await request.runtime.chat(request.chat.id)).timezone))


def _scopes(request: Request) -> list[int]:
    return [request.chat.id, SHARED] if request.is_private else [request.chat.id]
