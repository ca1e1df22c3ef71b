"""The report on a live chat's kept messages."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from moodbayes import memory
from moodbayes.errors import RefusalError
from moodbayes.insights.findings import Findings
from moodbayes.insights.messages import Message
from moodbayes.services import reports
from moodbayes.services.keeping import kept_since, link_to
from moodbayes.services.windows import Window
from moodbayes.storage import kept_messages, tallies
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

_MOST_MESSAGES = 100_000


def find(store: Store, chat_id: int, window: Window, staff: Collection[int], general: str) -> Findings:
    """For a worker process. Equally long a time before the window tells what has changed. `general` names topic 0."""
    memory.prepare_for_a_report()
    timezone = store.lookups.chat(chat_id).timezone
    zone, oldest = ZoneInfo(timezone), kept_since(store, chat_id)
    earlier = oldest if window.is_since else max(min(window.edges(timezone)[0], window.start - 3 * 86400), oldest)
    with store.read() as connection:
        kept = kept_messages.between(connection, chat_id, earlier, window.end, window.topic_id, _MOST_MESSAGES)
        names = tallies.topic_names(connection, chat_id)
    if not kept or kept[-1].sent_at < window.start:
        raise RefusalError("I have kept no messages from that time.")
    if window.is_since and kept[0].sent_at >= window.start:
        raise RefusalError("I have kept no messages from before then to compare with. Ask for a length such as 3d.")

    def local(moment: int) -> datetime:
        return datetime.fromtimestamp(moment, zone).replace(tzinfo=None)

    messages = [
        Message(
            each.text,
            local(each.sent_at),
            names.get(each.topic_id, f"#{each.topic_id}") if each.topic_id else general,
            str(each.sender_id),
            each.done or each.answered_at is not None or each.sender_id in staff,
            each.answered_at - each.sent_at
            if each.answered_at and each.urgency and each.sender_id not in staff
            else None,
            link_to(each),
        )
        for each in kept
    ]
    since = local(window.start) if kept[0].sent_at < window.start else None
    del kept
    findings, _ = reports.find(store, ModelKey(chat_id), messages, since=since, only_since=not window.is_since)
    return replace(findings, themes=[replace(theme, rows=[]) for theme in findings.themes])
