"""A chat's settings and its life: changing id, losing the bot, getting it back."""

import time
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from moodbayes.errors import RefusalError
from moodbayes.services.people import ANONYMOUS_ACCOUNT, Actor
from moodbayes.storage import chats, kept_messages, lessons, privacy, state, tallies
from moodbayes.storage.chats import Chat
from moodbayes.storage.database import Connection
from moodbayes.storage.schema import ModelKey
from moodbayes.store import rebuilding
from moodbayes.store.count_updates import clear_counts
from moodbayes.store.store import Store

DIGEST_HOUR = 9
_OTHER_NAMES = dict.fromkeys(("beijing", "北京", "上海"), "Asia/Shanghai") | {
    "台北": "Asia/Taipei",
    "香港": "Asia/Hong_Kong",
    "新加坡": "Asia/Singapore",
}


def change(
    store: Store, chat_id: int, actor: Actor, changes: dict[str, Any], receipt: int | None = None
) -> tuple[Chat, Chat]:
    """The settings before and after."""
    actor.must_teach(chat_id)
    with store.write(receipt) as connection:
        old = chats.read(connection, chat_id)
        new = _with_insights_settled(store, old, old._replace(**changes), actor)
        if old.insight_days and not new.insight_days:
            _erase_kept(connection, chat_id)
        if (new.digest, new.timezone) != (old.digest, old.timezone):
            new = new._replace(digest_at=next_digest(new, time.time()))
        save(connection, new)
    return old, new


def _with_insights_settled(store: Store, old: Chat, new: Chat, actor: Actor) -> Chat:
    """Insights need a mode that watches, so the one follows the other."""
    if new.insight_days and new.insight_days != old.insight_days:
        if not (most := store.settings.privacy.max_insight_days):
            raise RefusalError("Whoever runs this bot does not let it keep a chat's messages.")
        mode = "watch" if new.mode == "request" else new.mode
        account = actor.person_id or max(actor.id or 0, ANONYMOUS_ACCOUNT)
        return new._replace(insight_days=min(new.insight_days, most), insight_account=account, mode=mode)
    if new.mode == "request" or not new.insight_days:
        return new._replace(insight_days=0, insight_account=None)
    return new


def _erase_kept(connection: Connection, chat_id: int) -> None:
    if kept_messages.erase_chat(connection, chat_id):
        state.change(connection, unscrubbed_erasure=state.raise_revision(connection))


def save(connection: Connection, chat: Chat) -> None:
    chats.save(connection, chat)
    state.raise_revision(connection)


def find_timezone(typed: str) -> str:
    """A time zone by its IANA name or its city, in any letter case."""
    zone = _timezones().get(typed.strip().casefold().replace(" ", "_"))
    if zone is None:
        raise RefusalError("I don't know that time zone. Name it like Asia/Shanghai or New York.")
    return zone


def next_digest(chat: Chat, now: float) -> int | None:
    """The next morning in the chat's time zone, or the next Monday's."""
    if chat.digest == "off":
        return None
    local = datetime.fromtimestamp(now, ZoneInfo(chat.timezone))
    moment = local.replace(hour=DIGEST_HOUR, minute=0, second=0, microsecond=0)
    while moment <= local or (chat.digest == "weekly" and moment.weekday()):
        moment += timedelta(days=1)
    return int(moment.timestamp())


def name_topic(store: Store, chat_id: int, topic_id: int, name: str, *, rename: bool) -> None:
    with store.write() as connection:
        if rename or topic_id not in tallies.topic_names(connection, chat_id):
            tallies.name_topic(connection, chat_id, topic_id, name)


def migrate(store: Store, old_id: int, new_id: int) -> None:
    """A group became a supergroup. Telegram says so twice, and the second time finds nothing to move."""
    with store.write() as connection:
        taught_before = {lesson.model.model for lesson in lessons.newest(connection, [old_id])}
        is_taught_already = bool(lessons.newest(connection, [new_id], limit=1))
        lessons.move(connection, old_id, new_id)
        tallies.move(connection, old_id, new_id)
        kept_messages.move(connection, old_id, new_id)
        chats.move(connection, old_id, new_id)
        if is_taught_already:  # The two may hold the same texts, so their counts cannot simply be added.
            for model in taught_before:
                clear_counts(connection, ModelKey(old_id, model))
                rebuilding.recount(connection, ModelKey(new_id, model))
        else:
            lessons.move_counts(connection, old_id, new_id)
        state.raise_revision(connection)


def left(store: Store, chat_id: int, *, is_private: bool) -> None:
    """The bot was removed or blocked. What a group taught waits a while, in case that was a mistake."""
    with store.write() as connection:
        _erase_kept(connection, chat_id)
        privacy.erase_pending_in_chat(connection, chat_id)
        chat = chats.read(connection, chat_id)
        quiet = chat._replace(mode="request", alerts=False, digest="off", digest_at=None)
        quiet = quiet._replace(insight_days=0, insight_account=None, staff_chat_id=None)
        if not is_private:
            chats.redirect_links(connection, chat_id, None)
            save(connection, quiet._replace(removed_at=int(time.time())))
        elif quiet != chat:
            save(connection, quiet)


def joined(store: Store, chat_id: int, *, would_greet: bool) -> bool:
    """Whether to greet the chat, which happens once."""
    with store.write() as connection:
        chat = chats.read(connection, chat_id)
        if chat.removed_at or (would_greet and not chat.greeted):
            save(connection, chat._replace(removed_at=None, greeted=chat.greeted or would_greet))
    return would_greet and not chat.greeted


@cache
def _timezones() -> dict[str, str]:
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    # Etc/GMT+8 is eight hours behind, the opposite of what people mean by GMT+8.
    cities = {zone.rpartition("/")[2].casefold(): zone for zone in zones if not zone.startswith("Etc/")}
    offsets = {f"{name}{hours:+}": f"Etc/GMT{-hours:+}" for name in ("utc", "gmt") for hours in range(-12, 15)}
    return cities | {zone.casefold(): zone for zone in zones} | offsets | _OTHER_NAMES
