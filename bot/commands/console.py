"""/groups: choosing in private the group that one's commands are about, and linking a staff chat to it."""

import asyncio
from contextlib import suppress

from telegram.error import TelegramError

from moodbayes.chat.declarations import SLOW, ButtonAction, Command
from moodbayes.chat.formatting import Button, Reply, as_text, button, chosen, clipped, lines
from moodbayes.chat.request import Request
from moodbayes.chat.sending import Managed
from moodbayes.errors import RefusalError, translatable
from moodbayes.services import chats, console

_MOST_GROUPS = 30


async def show_groups(request: Request) -> None:
    t = request.t
    if not request.is_private:
        (await request.actor()).must_teach(request.chat.id)
        await request.say(
            Reply(t("You can manage this group without its members seeing."), [[console_button(request)]])
        )
        return
    groups, current = await _groups(request), (await request.runtime.chat(request.chat.id)).console_chat_id
    missing = t("If a group is missing, send /groups in it once. You must be an admin there.")
    rows = [[button(chosen(clipped(each.title, 40), each.id == current), "group", -each.id)] for each in groups]
    rows += [[button(chosen(t.plain("None: this private chat"), not current), "group", 0)]] * bool(groups or current)
    await request.show(
        Reply(lines(t("Which group do you want to manage from here?") if groups else None, missing), rows)
    )


async def group_pressed(request: Request) -> None:
    await choose_group(request, -request.number(0))


async def choose_group(request: Request, chat_id: int) -> None:
    t = request.t
    if not request.is_private:
        raise RefusalError("Send me that in private.")
    if chat_id:
        await request.manage(chat_id)
    await request.runtime.write(console.choose, request.chat.id, chat_id or None)
    if not chat_id:
        await request.show(Reply(t("Your commands are about this private chat again.")))
        return
    usable = (f"/{name}" for name, command in request.runtime.features.commands.items() if command.manages)
    html = lines(
        t("These commands are now about this group, and only you see the answers:"),
        " ".join(usable),
        t("/groups changes that."),
    )
    await request.show(Reply(html))


async def staff_pressed(request: Request) -> None:
    """Only in private, since the list names the presser's other groups."""
    t, chat_id = request.t, request.about_id
    (await request.actor()).must_teach(chat_id)
    if not (request.is_private and request.about):
        hint = t(
            "Alerts, reminders and digests can go to a staff chat. Link one from your private chat with me, in "
            "/settings."
        )
        await request.show(Reply(hint, [[console_button(request)], [button(t.plain("‹ Back"), "set")]]))
        return
    if request.arguments:
        await _link(request, request.about, -request.number(0))
    current = (await request.runtime.chat(chat_id)).staff_chat_id
    others = [each for each in await _groups(request) if each.id != chat_id]
    rows = [[button(chosen(clipped(each.title, 40), each.id == current), "staff", -each.id)] for each in others]
    rows += [[button(chosen(t.plain("No staff chat"), not current), "staff", 0), button(t.plain("‹ Back"), "set")]]
    html = lines(
        t(
            "Where shall this group's alerts, reminders and digests go? Everyone in that chat will see them, with "
            "quotes."
        ),
        t("If a group is missing, send /groups in it once. You must be an admin there."),
    )
    await request.show(Reply(html, rows))


async def unlink_pressed(request: Request) -> None:
    (await request.actor()).must_teach(request.chat.id)
    await request.runtime.write(console.unlink_staff_chat, -request.number(0), request.chat.id)
    await request.show(Reply(request.t("I no longer report here on that group.")))


def console_button(request: Request) -> Button:
    return Button(
        request.t.plain("Manage in private"), f"https://t.me/{request.bot.username}?start=group{-request.about_id}"
    )


async def _link(request: Request, group: Managed, staff_chat_id: int) -> None:
    runtime, actor = request.runtime, await request.actor()
    if staff_chat_id == ((await runtime.chat(group.id)).staff_chat_id or 0):
        return
    if staff_chat_id:
        if staff_chat_id == group.id or not await _if_admin_of(request, staff_chat_id):
            raise RefusalError("Only an admin of both chats can link them.")
        t = await runtime.translator_for_chat(request.bot, staff_chat_id)
        notice = t(
            "📣 Alerts, reminders and digests for <b>{chat}</b> will come here.", chat=as_text(clipped(group.title, 60))
        )
        try:
            await runtime.outbox(request.bot, staff_chat_id).say(
                Reply(notice, [[button(t.plain("Stop that"), "unlink", -group.id)]])
            )
        except TelegramError:
            raise RefusalError("I can't write in that chat, so nothing changed.") from None
    await runtime.write(chats.change, group.id, actor, {"staff_chat_id": staff_chat_id or None}, request.receipt)


async def _groups(request: Request) -> list[Managed]:
    await request.runtime.flush()
    known = await request.runtime.read(console.groups_of, request.chat.id)
    found = await asyncio.gather(*(_if_admin_of(request, chat_id) for chat_id in known[:_MOST_GROUPS]))
    return sorted(filter(None, found), key=lambda each: each.title.casefold())


async def _if_admin_of(request: Request, chat_id: int) -> Managed | None:
    admins = request.runtime.admins
    with suppress(TelegramError):
        if await admins.find(request.bot, chat_id, request.chat.id, may_be_hidden=True):
            return Managed(chat_id, await admins.title_of(request.bot, chat_id))
    return None


GROUPS = Command(
    name="groups",
    handle=show_groups,
    description=translatable("manage a group in private"),
    audience="admins",
    job="community",
    position=80,
    yields_to_host=True,
    cost=SLOW,
)
GROUP_BUTTON = ButtonAction(name="group", handle=group_pressed, part_of="groups")
STAFF_BUTTON = ButtonAction(name="staff", handle=staff_pressed, part_of="groups", cost=SLOW, manages=True)
UNLINK_BUTTON = ButtonAction(name="unlink", handle=unlink_pressed, part_of="groups")
