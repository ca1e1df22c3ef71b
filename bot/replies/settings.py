"""The /settings panel, and what the chat is told when watching starts or stops."""

from moodbayes.locales import LANGUAGES, Translator, translatable
from moodbayes.replies.parts import Button, Reply, button, chosen, lines, zone_name
from moodbayes.storage.chats import Chat, Digest, Mode

MODES: dict[Mode, str] = {
    "request": translatable("On request"),
    "watch": translatable("Watch"),
    "react": translatable("React"),
    "reply": translatable("Reply"),
}
DIGESTS: dict[Digest, str] = {
    "off": translatable("No digest"),
    "daily": translatable("Daily"),
    "weekly": translatable("Weekly"),
}
BLIND = translatable(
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


def panel(t: Translator, chat: Chat, *, is_group: bool) -> Reply:
    languages = {"auto": t.plain("Auto")} | {code: Translator(code).plain("English") for code in LANGUAGES}
    rows = [
        [_choice(name, "language", code, chat.language or "auto") for code, name in languages.items()],
        [_choice(t.plain(name), "digest", digest, chat.digest) for digest, name in DIGESTS.items()],
        [button(t.plain("Time zone: {zone}", zone=zone_name(chat.timezone)), "timezones")],
    ]
    digest = t("A digest of the mood comes at 09:00, daily or on Mondays.")
    if not is_group:
        return Reply(lines(t("⚙️ <b>Settings</b>"), digest), rows)
    modes = [_choice(t.plain(name), "mode", mode, chat.mode) for mode, name in MODES.items()]
    html = lines(
        t("⚙️ <b>Settings</b>"),
        t("Mode: <b>{mode}</b>. {meaning}", mode=t(MODES[chat.mode]), meaning=t(_MODE_MEANINGS[chat.mode])),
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


def timezones(t: Translator, chat: Chat) -> Reply:
    rows = [
        [_choice(zone.rpartition("/")[2].replace("_", " "), "timezone", zone, chat.timezone) for zone in row]
        for row in _COMMON_TIMEZONES
    ]
    rows.append([button(t.plain("‹ Back"), "set")])
    return Reply(t("Choose a time zone, or name another: <code>/settings timezone Nairobi</code>"), rows)


def watching(t: Translator, chat: Chat, *, sees_everything: bool) -> Reply:
    if chat.mode == "request":
        return Reply(t("📢 I have stopped watching this chat. I answer only when asked."))
    announcement = t(
        "📢 From now on: {meaning} I keep only totals, never the text or who wrote it. /privacy lets you opt out.",
        meaning=t(_MODE_MEANINGS[chat.mode]),
    )
    return Reply(lines(announcement, None if sees_everything else t(BLIND)))


def _choice(name: str, key: str, value: str, current: str) -> Button:
    return button(chosen(name, value == current), "set", key, value)


def _switch(name: str, key: str, is_on: bool) -> Button:
    return button(f"{'✅' if is_on else '⬜'} {name}", "set", key, "off" if is_on else "on")
