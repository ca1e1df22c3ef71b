"""/settings, by buttons or typed, and what the chat is told when watching starts or stops."""

from typing import Any

from telegram.error import BadRequest

from moodbayes.chat.admins import sees_every_message
from moodbayes.chat.declarations import ButtonAction, Command
from moodbayes.chat.formatting import (
    Button,
    Reply,
    button,
    chosen,
    lines,
    zone_name,
)
from moodbayes.chat.request import Request
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import LANGUAGES, Translator
from moodbayes.services import (
    chats,
)
from moodbayes.storage.chats import Chat, Digest, Mode

_MODES: dict[Mode, str] = {
    "request": translatable("On request"),
    "watch": translatable("Watch"),
    "react": translatable("React"),
    "reply": translatable("Reply"),
}
_DIGESTS: dict[Digest, str] = {
    "off": translatable("No digest"),
    "daily": translatable("Daily"),
    "weekly": translatable("Weekly"),
}
PRIVACY_MODE_WARNING = translatable(
    "⚠️ Telegram's privacy mode hides ordinary messages from me, so this won't work yet. Make me an admin here, "
    "or have my owner turn privacy mode off in @BotFather (/setprivacy) and add me again."
)
_MODE_MEANINGS: dict[Mode, str] = {
    "request": translatable("I answer only when asked."),
    "watch": translatable("I silently tally the mood of every message."),
    "react": translatable("I tally the mood of every message, and react when I am confident."),
    "reply": translatable("I tally the mood of every message, and reply with my verdict."),
}
_COMMON_TIMEZONES = [
    ("UTC", "Europe/London", "Europe/Berlin"),
    ("Europe/Moscow", "Asia/Dubai", "Asia/Kolkata"),
    ("Asia/Bangkok", "Asia/Shanghai", "Asia/Taipei"),
    ("Asia/Singapore", "Asia/Tokyo", "Australia/Sydney"),
    ("America/Los_Angeles", "America/Chicago", "America/New_York"),
]
_SWITCH = {"on": True, "off": False}
# For each typed key: the setting's name and its values.
_EVERYWHERE: dict[str, tuple[str, dict[str, Any]]] = {
    "language": ("language", {"auto": None} | {code: code for code in LANGUAGES}),
    "digest": ("digest", {digest: digest for digest in _DIGESTS}),
}
_IN_GROUPS: dict[str, tuple[str, dict[str, Any]]] = {
    **_EVERYWHERE,
    "mode": ("mode", {mode: mode for mode in _MODES}),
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
        await _announce(request, _announcement(t, new, sees_everything=await sees_every_message(request.bot, chat_id)))
    in_effect = new._replace(own_only=new.own_only or runtime.settings.privacy.own_messages_only)
    await request.show(_panel(t, in_effect, is_group=not request.is_private))


async def timezones_pressed(request: Request) -> None:
    (await request.actor()).must_teach(request.chat.id)
    await request.show(_timezones(request.t, await request.runtime.chat(request.chat.id)))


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
        await request.runtime.outbox(request.bot, request.chat.id).say(announcement)
    except BadRequest:
        await request.say(announcement)


def _panel(t: Translator, chat: Chat, *, is_group: bool) -> Reply:
    languages = {"auto": t.plain("Auto")} | {code: Translator(code).plain("English") for code in LANGUAGES}
    rows = [
        [_choice(name, "language", code, chat.language or "auto") for code, name in languages.items()],
        [_choice(t.plain(name), "digest", digest, chat.digest) for digest, name in _DIGESTS.items()],
        [button(t.plain("Time zone: {zone}", zone=zone_name(chat.timezone)), "timezones")],
    ]
    digest = t("A digest of the mood comes at 09:00, daily or on Mondays.")
    if not is_group:
        return Reply(lines(t("⚙️ <b>Settings</b>"), digest), rows)
    modes = [_choice(t.plain(name), "mode", mode, chat.mode) for mode, name in _MODES.items()]
    html = lines(
        t("⚙️ <b>Settings</b>"),
        t("Mode: <b>{mode}</b>. {meaning}", mode=t(_MODES[chat.mode]), meaning=t(_MODE_MEANINGS[chat.mode])),
        digest,
        t("Alerts tell the admins when the mood turns far more negative than usual."),
        t("⚠️ Digests and alerts need Watch, React or Reply.")
        if chat.mode == "request" and (chat.alerts or chat.digest != "off")
        else None,
    )
    switches = [
        [_switch(t.plain("Alerts"), "alerts", chat.alerts)],
        [_switch(t.plain("Learn only from own messages"), "own", chat.own_only)],
    ]
    return Reply(html, [modes[:2], modes[2:], *rows, *switches])


def _timezones(t: Translator, chat: Chat) -> Reply:
    rows = [
        [_choice(zone.rpartition("/")[2].replace("_", " "), "timezone", zone, chat.timezone) for zone in row]
        for row in _COMMON_TIMEZONES
    ]
    rows.append([button(t.plain("‹ Back"), "set")])
    return Reply(t("Choose a time zone, or name another: <code>/settings timezone Nairobi</code>"), rows)


def _announcement(t: Translator, chat: Chat, *, sees_everything: bool) -> Reply:
    if chat.mode == "request":
        return Reply(t("📢 I have stopped watching this chat. I answer only when asked."))
    announcement = t(
        "📢 From now on: {meaning} I keep only totals, never the text or who wrote it. /privacy lets you opt out.",
        meaning=t(_MODE_MEANINGS[chat.mode]),
    )
    return Reply(lines(announcement, None if sees_everything else t(PRIVACY_MODE_WARNING)))


def _choice(name: str, key: str, value: str, current: str) -> Button:
    return button(chosen(name, value == current), "set", key, value)


def _switch(name: str, key: str, is_on: bool) -> Button:
    return button(f"{'✅' if is_on else '⬜'} {name}", "set", key, "off" if is_on else "on")


SETTINGS = Command(
    name="settings",
    handle=settings,
    description=translatable("change how I behave here"),
    audience="admins",
    position=160,
)
SETTING_BUTTON = ButtonAction(name="set", handle=settings, part_of="settings")
TIMEZONES_BUTTON = ButtonAction(name="timezones", handle=timezones_pressed, part_of="settings")
