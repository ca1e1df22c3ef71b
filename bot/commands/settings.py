"""/settings, by buttons or typed."""

from typing import Any

from telegram.error import BadRequest, TelegramError

from moodbayes.chat.admins import sees_every_message
from moodbayes.chat.declarations import ButtonAction, Command
from moodbayes.chat.formatting import (
    Reply,
    lines,
)
from moodbayes.chat.request import Request
from moodbayes.commands.settings_panels import (
    DIGESTS,
    MODES,
    PRIVACY_MODE_WARNING,
    announcement,
    insights_panel,
    main_panel,
    timezone_panel,
)
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import LANGUAGES, Translator
from moodbayes.services import (
    chats,
)
from moodbayes.services.keeping import USUAL_DAYS
from moodbayes.services.people import Actor
from moodbayes.storage.chats import Chat

_SWITCH = {"on": True, "off": False}
# For each typed key: the setting's name and its values.
_EVERYWHERE: dict[str, tuple[str, dict[str, Any]]] = {
    "language": ("language", {"auto": None} | {code: code for code in LANGUAGES}),
    "digest": ("digest", {digest: digest for digest in DIGESTS}),
}
_IN_GROUPS: dict[str, tuple[str, dict[str, Any]]] = {
    **_EVERYWHERE,
    "mode": ("mode", {mode: mode for mode in MODES}),
    "alerts": ("alerts", _SWITCH),
    "own": ("own_only", _SWITCH),
    "public": ("mood_is_private", {"on": False, "off": True}),
    "insights": ("insight_days", {"off": 0, "on": USUAL_DAYS} | {str(days): days for days in range(1, 91)}),
    "reminder": ("reminder_minutes", {"off": 0} | {str(minutes): minutes for minutes in range(5, 10_081)}),
}
_SET_UPS: dict[str, dict[str, Any]] = {
    "mood": {"mode": "watch", "alerts": True},
    "insights": {"insight_days": USUAL_DAYS, "alerts": True},
}


async def settings(request: Request) -> None:
    runtime, chat_id, actor = request.runtime, request.about_id, await request.actor()
    actor.must_teach(chat_id)
    changes = _changes(request) if request.arguments else {}
    chat = await _change(request, actor, changes) if changes else await runtime.chat(chat_id)
    t = (
        request.t
        if request.about
        else runtime.translator(chat.language, request.person.language_code if request.person else None)
    )
    await _show(
        request, t, chat, "insights" if changes and changes.keys() <= {"insight_days", "reminder_minutes"} else ""
    )


async def panel_pressed(request: Request) -> None:
    (await request.actor()).must_teach(request.about_id)
    await _show(request, request.t, await request.runtime.chat(request.about_id), request.argument(0))


async def _show(request: Request, t: Translator, chat: Chat, panel: str) -> None:
    privacy = request.runtime.settings.privacy
    days = min(chat.insight_days, privacy.max_insight_days)
    chat = chat._replace(own_only=chat.own_only or privacy.own_messages_only, insight_days=days)
    if panel == "timezones":
        await request.show(timezone_panel(t, chat))
    elif panel == "insights":
        await request.show(insights_panel(t, chat, privacy.max_insight_days))
    else:
        await request.show(main_panel(t, chat, is_group=chat.id < 0))


async def _change(request: Request, actor: Actor, changes: dict[str, Any]) -> Chat:
    runtime, chat_id = request.runtime, request.about_id
    old, new = await runtime.write(chats.change, chat_id, actor, changes, request.receipt)
    if (new.mode, new.insight_days) != (old.mode, old.insight_days):
        try:
            await _announce(request, old, new)
        except TelegramError:
            if new.insight_days <= old.insight_days:
                raise
            await runtime.write(chats.change, chat_id, actor, {"mode": old.mode, "insight_days": old.insight_days})
            raise RefusalError(
                "I couldn't tell the chat, so I won't keep its messages. Let me write there, then try again."
            ) from None
    return new


def _changes(request: Request) -> dict[str, Any]:
    key, _, value = " ".join(request.arguments.lower().replace(":", " ").split()).partition(" ")
    if key == "timezone":
        return {"timezone": chats.find_timezone(value)}
    if key == "setup" and value in _SET_UPS and request.about_id < 0:
        return _SET_UPS[value]
    known = _EVERYWHERE if request.about_id > 0 else _IN_GROUPS
    if key not in known or value not in known[key][1]:
        raise RefusalError("I don't know that setting. Send /settings alone for the buttons.")
    if (key, value) == ("own", "off") and request.runtime.settings.privacy.own_messages_only:
        raise RefusalError("Whoever runs this bot has turned that on for every chat.")
    name, values = known[key]
    return {name: values[value]}


async def _announce(request: Request, old: Chat, new: Chat) -> None:
    """In a forum, the General topic is the one that everybody sees, unless it is closed."""
    t = request.runtime.translator(new.language, request.person.language_code if request.person else None)
    is_blind = new.mode != "request" and not await sees_every_message(request.bot, new.id)
    reply = Reply(lines(announcement(t, old, new), t(PRIVACY_MODE_WARNING) if is_blind else None))
    try:
        await request.runtime.outbox(request.bot, new.id).say(reply)
    except BadRequest:
        if request.about:
            raise
        await request.say(reply)


SETTINGS = Command(
    name="settings",
    handle=settings,
    description=translatable("change how I behave here"),
    audience="admins",
    job="community",
    position=90,
    manages=True,
)
SETTING_BUTTON = ButtonAction(name="set", handle=settings, part_of="settings", manages=True)
PANEL_BUTTON = ButtonAction(name="panel", handle=panel_pressed, part_of="settings", manages=True)
