"""What /settings shows, and what a chat is told when the bot starts or stops watching or keeping its messages."""

from markupsafe import Markup

from moodbayes.chat.formatting import Button, Reply, button, chosen, lines, zone_name
from moodbayes.errors import translatable
from moodbayes.locales import LANGUAGES, Translator
from moodbayes.reports.dates import duration_name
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
_DAYS, _REMINDER_MINUTES = (7, 14, 30), (15, 60, 240, 1440)


def main_panel(t: Translator, chat: Chat, *, is_group: bool) -> Reply:
    languages = {"auto": t.plain("Auto")} | {code: Translator(code).plain("English") for code in LANGUAGES}
    rows = [
        [_choice(name, "language", code, chat.language or "auto") for code, name in languages.items()],
        [_choice(t.plain(name), "digest", digest, chat.digest) for digest, name in DIGESTS.items()],
        [button(t.plain("Time zone: {zone}", zone=zone_name(chat.timezone)), "panel", "timezones")],
    ]
    digest = t("A digest of the mood comes at 09:00, daily or on Mondays.")
    if not is_group:
        return Reply(lines(t("⚙️ <b>Settings</b>"), digest), rows)
    modes = [_choice(t.plain(name), "mode", mode, chat.mode) for mode, name in MODES.items()]
    html = lines(
        t("⚙️ <b>Settings</b>"),
        t("Mode: <b>{mode}</b>. {meaning}", mode=t(MODES[chat.mode]), meaning=t(_MODE_MEANINGS[chat.mode])),
        t("Insights add /themes, /report and /queue, from messages that I keep for a while."),
        digest,
        t("Alerts tell the admins when the mood turns, and with Insights when many write about one thing."),
        t("⚠️ Digests and alerts need Watch, React or Reply.")
        if chat.mode == "request" and (chat.alerts or chat.digest != "off")
        else None,
    )
    insights = (
        t.plain("Insights: {days} days ›", days=chat.insight_days) if chat.insight_days else t.plain("Insights: off ›")
    )
    in_groups = [
        [button(insights, "panel", "insights"), _switch(t.plain("Alerts"), "alerts", chat.alerts)],
        [button(chosen(t.plain("Staff chat ›"), bool(chat.staff_chat_id)), "staff")],
        [_switch(t.plain("Members may see the mood"), "public", not chat.mood_is_private)],
        [_switch(t.plain("Learn only from own messages"), "own", chat.own_only)],
    ]
    return Reply(html, [modes[:2], modes[2:], *in_groups, *rows])


def insights_panel(t: Translator, chat: Chat, most_days: int) -> Reply:
    back = [button(t.plain("‹ Back"), "set")]
    if not most_days:
        return Reply(t("Whoever runs this bot does not let it keep a chat's messages."), [back])
    html = lines(
        t("🔎 <b>Insights</b>"),
        t(
            "If you let me keep this chat's messages for a while, I can say what people complain about (/themes, "
            "/report) "
            "and who is waiting for an answer (/queue)."
        ),
        t("I tell the chat when this starts. Turning it off erases the messages."),
        t("⏰ reminds the admins of a message that has waited so long.") if chat.insight_days else None,
    )
    days = {"off": t.plain("Off")} | {
        str(each): t.plain("{days} days", days=each) for each in sorted({min(n, most_days) for n in _DAYS})
    }
    waits = {"off": t.plain("⏰ Off")} | {str(each): duration_name(t, 60 * each) for each in _REMINDER_MINUTES}
    rows = [[_choice(name, "insights", value, str(chat.insight_days or "off")) for value, name in days.items()]]
    rows += [
        [_choice(name, "reminder", value, str(chat.reminder_minutes or "off")) for value, name in waits.items()]
    ] * bool(chat.insight_days)
    return Reply(html, [*rows, back])


def timezone_panel(t: Translator, chat: Chat) -> Reply:
    rows = [
        [_choice(zone.rpartition("/")[2].replace("_", " "), "timezone", zone, chat.timezone) for zone in row]
        for row in _COMMON_TIMEZONES
    ]
    rows.append([button(t.plain("‹ Back"), "set")])
    return Reply(t("Choose a time zone, or name another: <code>/settings timezone Nairobi</code>"), rows)


def announcement(t: Translator, old: Chat, new: Chat) -> Markup:
    erased = (
        t("I no longer keep this chat's messages, and have erased those I had.")
        if old.insight_days and not new.insight_days
        else None
    )
    if new.mode == "request":
        return lines(t("📢 I have stopped watching this chat. I answer only when asked."), erased)
    meaning = t(_MODE_MEANINGS[new.mode])
    if new.insight_days:
        return t(
            "📢 From now on: {meaning} I also keep this chat's messages for {days} days, so that the admins can see "
            "what "
            "people need and who is waiting for an answer. /privacy says more, and lets you opt out.",
            meaning=meaning,
            days=new.insight_days,
        )
    totals = t(
        "📢 From now on: {meaning} I keep only totals, never the text or who wrote it. /privacy lets you opt out.",
        meaning=meaning,
    )
    return lines(totals, erased)


def _choice(name: str, key: str, value: str, current: str) -> Button:
    return button(chosen(name, value == current), "set", key, value)


def _switch(name: str, key: str, is_on: bool) -> Button:
    return button(f"{'✅' if is_on else '⬜'} {name}", "set", key, "off" if is_on else "on")
