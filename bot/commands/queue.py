"""/queue: complaints and questions that nobody has answered, and the reminder of them."""

import time
from contextlib import suppress
from functools import partial

from markupsafe import Markup
from telegram import Bot
from telegram.error import TelegramError

from moodbayes.chat.declarations import ButtonAction, Command, Job
from moodbayes.chat.formatting import FACES, Reply, as_text, button, clipped, label_name, lines, linked, quoted
from moodbayes.chat.request import Request
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Outbox
from moodbayes.chat.staff import staff_ids, tell_staff
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.review import announce_stored, stored_line
from moodbayes.errors import translatable
from moodbayes.insights.urgency import is_complaint
from moodbayes.locales import Translator
from moodbayes.reports.dates import duration_name
from moodbayes.services import keeping, queue
from moodbayes.services.queue import LAST_PAGE, PAGE_SIZE, Page, Waiting


async def show_queue(request: Request) -> None:
    (await request.actor()).must_teach(request.about_id)
    await request.keep_from_members()
    await _show(request, request.number(0) if request.update.callback_query else 0, None)


async def item_pressed(request: Request) -> None:
    runtime, chat_id, actor, stored = request.runtime, request.about_id, await request.actor(), None
    message_id = request.number(1, signed=True)
    if request.argument(2) == "done":
        await runtime.write(queue.mark_done, chat_id, actor, message_id)
    else:
        done = await runtime.write(
            queue.correct, chat_id, actor, message_id, request.choice(2, SENTIMENTS), request.receipt
        )
        await request.announce(done)
        stored = stored_line(request.t, done)
        await announce_stored(request, done, actor)
    await _show(request, request.number(0), stored)


async def send_reminders(runtime: Runtime, bot: Bot, now: float) -> None:
    async def send(found: Page, outbox: Outbox, t: Translator) -> None:
        title = t.counted(
            "⏰ <b>{number:,} message is still unanswered</b>",
            "⏰ <b>{number:,} messages are still unanswered</b>",
            found.total,
        )
        await outbox.say(_reply(t, title, found, now, can_page=False))

    for chat_id in await runtime.read(queue.chats_to_remind, now):
        with suppress(TelegramError):
            if found := await runtime.write(
                queue.claim_reminder, chat_id, await staff_ids(runtime, bot, chat_id), int(now)
            ):
                await runtime.send_aside(tell_staff(runtime, bot, chat_id, partial(send, found)))


async def _show(request: Request, number: int, stored: Markup | None) -> None:
    runtime, t, chat_id, now = request.runtime, request.t, request.about_id, time.time()
    await runtime.read(keeping.kept_since, chat_id)
    staff = await staff_ids(runtime, request.bot, chat_id)
    await runtime.flush()
    found = await runtime.read(queue.page, chat_id, await request.actor(), staff, int(now), number)
    title = t("💬 <b>Waiting for an answer: {number:,}</b>", number=found.total)
    send = request.say if request.argument(1) == "new" else request.show  # An alert must stay.
    await send(_reply(t, lines(stored, title if found.items else t("✅ Nobody is waiting for an answer.")), found, now))


def _reply(t: Translator, title: Markup, found: Page, now: float, *, can_page: bool = True) -> Reply:
    parts, rows = [title], []
    for place, item in enumerate(found.items, found.number * PAGE_SIZE + 1):
        parts.append(Markup("\n<b>{}.</b> {}\n{}").format(place, _about(t, item, now), quoted(item.message.text, 250)))
        sure = None if item.verdict.unsure else item.verdict.label
        choices = {"done": t.plain("{number} ✓ Done", number=place)}
        choices |= {label: f"{FACES[label]} {label_name(t, label)}" for label in SENTIMENTS if label != sure}
        rows.append(
            [button(text, "waiting", found.number, item.message.message_id, choice) for choice, text in choices.items()]
        )
    if found.items:
        parts.append("\n" + t("A reply in the group clears one. A face corrects my verdict."))
    paging = [button(t.plain("‹ Back"), "queue", found.number - 1)] if found.number else []
    if found.total > (found.number + 1) * PAGE_SIZE and found.number < LAST_PAGE:
        paging.append(button(t.plain("More ›"), "queue", found.number + can_page))
    return Reply(lines(*parts), [*rows, paging])


def _about(t: Translator, item: Waiting, now: float) -> Markup:
    age = t("{time} ago", time=duration_name(t, now - item.message.sent_at))
    facts = (
        Markup("{} {}").format("😞" if is_complaint(item.verdict) else "❓", age),
        item.topic and as_text(clipped(item.topic, 30)),
        item.tag and as_text(f"🏷 {item.tag}"),
        item.link and linked(t("open"), item.link),
    )
    return Markup(" · ").join(filter(None, facts))


QUEUE = Command(
    name="queue",
    handle=show_queue,
    description=translatable("see who is waiting for an answer"),
    audience="admins",
    job="community",
    position=70,
    yields_to_host=True,
    manages=True,
)
PAGE_BUTTON = ButtonAction(name="queue", handle=show_queue, part_of="queue", manages=True)
ITEM_BUTTON = ButtonAction(name="waiting", handle=item_pressed, part_of="queue", manages=True)
REMINDERS = Job(run=send_reminders, seconds=30, part_of="queue")
