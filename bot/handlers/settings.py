"""/settings, by buttons or typed."""

from typing import Any

from telegram import ChatMember
from telegram.error import BadRequest

from moodbayes.errors import RefusalError
from moodbayes.handlers.outbox import Outbox, persist
from moodbayes.handlers.request import Request
from moodbayes.locales import LANGUAGES
from moodbayes.replies import settings as replies
from moodbayes.replies.parts import Reply
from moodbayes.services import chats

_SWITCH = {"on": True, "off": False}
# For each typed key: the setting's name and its values.
_EVERYWHERE: dict[str, tuple[str, dict[str, Any]]] = {
    "language": ("language", {"auto": None} | {code: code for code in LANGUAGES}),
    "digest": ("digest", {digest: digest for digest in replies.DIGESTS}),
}
_IN_GROUPS: dict[str, tuple[str, dict[str, Any]]] = {
    **_EVERYWHERE,
    "mode": ("mode", {mode: mode for mode in replies.MODES}),
    "alerts": ("alerts", _SWITCH),
    "own": ("own_only", _SWITCH),
}


async def settings(request: Request) -> None:
    runtime, chat_id, actor = request.runtime, request.chat.id, await request.actor()
    actor.must_teach(chat_id)
    if request.arguments:
        old, new = await runtime.write(chats.change, chat_id, actor, _changes(request), request.receipt)
    else:
        old = new = await runtime.chat(chat_id)
    t = runtime.translator(new.language, request.person.language_code if request.person else None)
    if new.mode != old.mode:
        await _announce(request, replies.watching(t, new, sees_everything=await sees_everything(request)))
    in_effect = new._replace(own_only=new.own_only or runtime.settings.privacy.own_messages_only)
    await request.show(replies.panel(t, in_effect, is_group=not request.is_private))


async def timezones_pressed(request: Request) -> None:
    (await request.actor()).must_teach(request.chat.id)
    await request.show(replies.timezones(request.t, await request.runtime.chat(request.chat.id)))


def _changes(request: Request) -> dict[str, Any]:
    key, _, value = " ".join(request.arguments.lower().replace(":", " ").split()).partition(" ")
    if key == "timezone":
        return {"timezone": chats.find_timezone(value)}
    known = _EVERYWHERE if request.is_private else _IN_GROUPS
    if key not in known or value not in known[key][1]:
        raise RefusalError("I don't know that setting. Send /settings alone for the buttons.")
    if (key, value) == ("own", "off") and request.runtime.settings.privacy.own_messages_only:
        raise RefusalError("Whoever runs this bot has turned that on for every chat.")
    name, values = known[key]
    return {name: values[value]}


async def _announce(request: Request, announcement: Reply) -> None:
    """In a forum, the General topic is the one that everybody sees, unless it is closed."""
    try:
        await Outbox(request.bot, request.chat.id).say(announcement)
    except BadRequest:
        await request.say(announcement)


async def sees_everything(request: Request) -> bool:
    if (await persist(request.bot.get_me)).can_read_all_group_messages:
        return True
    me = await persist(lambda: request.bot.get_chat_member(request.chat.id, request.bot.id))
    return me.status == ChatMember.ADMINISTRATOR
