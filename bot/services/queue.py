"""Complaints and questions that nobody has answered."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.errors import RefusalError
from moodbayes.insights.urgency import urgency
from moodbayes.services import chats as chat_rules
from moodbayes.services import corrections, tagging
from moodbayes.services.keeping import kept_since, link_to
from moodbayes.services.people import Actor, Subject
from moodbayes.storage import chats, kept_messages, tallies
from moodbayes.storage.database import Connection
from moodbayes.storage.kept_messages import KeptMessage
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

PAGE_SIZE, LAST_PAGE = 5, 39
_SPARE = 50


class Waiting(NamedTuple):
    message: KeptMessage
    verdict: Verdict
    tag: Label | None
    topic: str | None
    link: str | None


class Page(NamedTuple):
    items: list[Waiting]
    number: int
    total: int


def page(store: Store, chat_id: int, actor: Actor, staff: Collection[int], now: int, number: int = 0) -> Page:
    """The `staff`'s own messages await no answer."""
    actor.must_teach(chat_id)
    with store.read() as connection:
        return _page(store, connection, chat_id, staff, now, min(number, LAST_PAGE), None)


def mark_done(store: Store, chat_id: int, actor: Actor, message_id: int) -> None:
    actor.must_teach(chat_id)
    with store.write() as connection:
        kept_messages.mark(connection, chat_id, [message_id], done=True)


def correct(
    store: Store, chat_id: int, actor: Actor, message_id: int, label: Label, receipt: int | None
) -> corrections.Correction:
    with store.read() as connection:
        kept = kept_messages.find(connection, chat_id, message_id, kept_since(store, chat_id))
    if kept is None:
        raise RefusalError("I no longer have that message.")
    subject = Subject(kept.text, kept.sender_id if kept.author_id is None else kept.author_id)
    return corrections.correct(store, ModelKey(chat_id), actor, subject, label, receipt)


def chats_to_remind(store: Store, now: float) -> Sequence[int]:
    with store.read() as connection:
        return [each for each in kept_messages.chats_with_reminders_due(connection, int(now)) if store.kept_days(each)]


def claim_reminder(store: Store, chat_id: int, staff: Collection[int], now: int) -> Page | None:
    """Each message comes up once, and a chat gets a reminder at most once in its chosen wait."""
    with store.write() as connection:
        chat = chats.read(connection, chat_id)
        due_by = now - 60 * chat.reminder_minutes
        if not chat.reminder_minutes or chat.reminded_at > due_by:
            return None
        found = _page(store, connection, chat_id, staff, now, 0, due_by)
        kept_messages.mark_reminded(connection, chat_id, due_by)
        if found.items:
            chat_rules.save(connection, chat._replace(reminded_at=now))
    return found if found.items else None


def _page(
    store: Store,
    connection: Connection,
    chat_id: int,
    staff: Collection[int],
    now: int,
    number: int,
    due_by: int | None,
) -> Page:
    most = (number + 1) * PAGE_SIZE + _SPARE
    found, total = kept_messages.waiting(connection, chat_id, kept_since(store, chat_id), staff, now, most, due_by)
    # Judged again, so that corrections and their undoing count.
    verdicts = store.models.get(ModelKey(chat_id)).classify([each.text for each in found])
    judged = [(each, verdict) for each, verdict in zip(found, verdicts, strict=True) if urgency(each.text, verdict)]
    number = min(number, max(len(judged) - 1, 0) // PAGE_SIZE)
    shown, names = judged[number * PAGE_SIZE :][:PAGE_SIZE], tallies.topic_names(connection, chat_id)
    their_tags = tagging.tags_of(store, chat_id, [each.text for each, _ in shown])
    items = [
        Waiting(each, verdict, tag, names.get(each.topic_id), link_to(each))
        for (each, verdict), tag in zip(shown, their_tags, strict=True)
    ]
    return Page(items, number, total - len(found) + len(judged))
