"""What an alert is about, from kept messages. Both searches are for a worker process."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from moodbayes import memory
from moodbayes.insights.urgency import is_complaint
from moodbayes.services import chats as chat_rules
from moodbayes.services.keeping import as_message, kept_since, link_to
from moodbayes.services.windows import DAY, HOUR
from moodbayes.storage import chats, kept_messages, tallies
from moodbayes.storage.kept_messages import KeptMessage
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

if TYPE_CHECKING:
    from moodbayes.insights.bursts import Burst, Latest

_RECENT_SECONDS, _SAME_SUBJECT_SECONDS, _COOL_DOWN_SECONDS = 2 * HOUR, 12 * HOUR, HOUR // 2
_FEWEST_RECENT, _FEWEST_EARLIER = 6, 20
_MOST_RECENT, _MOST_EARLIER = 1500, 2500
_EXAMPLES = 3


class Cause(NamedTuple):
    name: str | None
    number: int
    usual: float | None
    topic: str | None
    examples: list[tuple[str, str | None]]
    """Each with its link."""


def may_have_burst(store: Store, chat_id: int, now: int, unseen_seconds: int) -> bool:
    """Cheap, unlike the search."""
    chat = store.lookups.chat(chat_id)
    if not (chat.alerts and store.kept_days(chat_id)) or now < chat.burst_at + _COOL_DOWN_SECONDS:
        return False
    with store.read() as connection:
        recent = kept_messages.number(connection, chat_id, now - _RECENT_SECONDS - min(unseen_seconds, DAY))
        return (
            recent >= _FEWEST_RECENT
            and kept_messages.number(connection, chat_id, 0) >= _FEWEST_RECENT + _FEWEST_EARLIER
        )


def claim_burst(store: Store, chat_id: int, now: int, unseen_seconds: int) -> Cause | None:
    """It is claimed in the database first, so several workers send it once."""
    seen, unseen_seconds = store.lookups.chat(chat_id), min(unseen_seconds, DAY)
    kept, latest = _latest(store, chat_id, now - _RECENT_SECONDS - unseen_seconds, now)
    ages = now - np.array([each.sent_at for each in kept], np.int64)
    known = np.array([each.alerted for each in kept], np.bool) & (ages < _SAME_SUBJECT_SECONDS)
    burst = latest.burst(ages, unseen_seconds, np.array([each.urgency > 0 for each in kept]), known) if kept else None
    if burst is None:
        return None
    with store.write() as connection:
        chat = chats.read(connection, chat_id)
        if not chat.alerts or chat.burst_at != seen.burst_at:
            return None
        chat_rules.save(connection, chat._replace(burst_at=now))
    return _cause(store, chat_id, kept, burst)


def of_jump(store: Store, chat_id: int, now: int, hours: int) -> Cause | None:
    """The subject that most of the last hours' complaints share, or else just a few of them."""
    from moodbayes.insights.bursts import Burst

    kept, latest = _latest(store, chat_id, now - hours * HOUR, now)
    recent = [row for row, each in enumerate(kept) if each.sent_at >= now - hours * HOUR]
    verdicts = store.models.get(ModelKey(chat_id)).classify([kept[row].text for row in recent])
    rows = [row for row, verdict in zip(recent, verdicts, strict=True) if is_complaint(verdict)]
    if not rows:
        return None
    rows.sort(key=lambda row: -kept[row].urgency)
    return _cause(store, chat_id, kept, latest.commonest(np.array(rows)) or Burst("", rows, None))


def _latest(store: Store, chat_id: int, start: int, now: int) -> tuple[list[KeptMessage], "Latest"]:
    memory.prepare_for_a_report()
    from moodbayes.insights.bursts import Latest

    oldest = kept_since(store, chat_id)
    with store.read() as connection:
        kept = kept_messages.between(connection, chat_id, oldest, start, newest=_MOST_EARLIER)
        kept += kept_messages.between(connection, chat_id, max(start, oldest), now + 1, newest=_MOST_RECENT)
    return kept, Latest(list(map(as_message, kept)))


def _cause(store: Store, chat_id: int, kept: Sequence[KeptMessage], burst: "Burst") -> Cause:
    theirs = [kept[row] for row in burst.rows]
    with store.write() as connection:
        kept_messages.mark(connection, chat_id, [each.message_id for each in theirs if burst.name], alerted=True)
        names = tallies.topic_names(connection, chat_id)
    [(topic_id, in_topic)] = Counter(each.topic_id for each in theirs).most_common(1)
    distinct = {each.text.casefold(): each for each in reversed(theirs)}
    examples = [(each.text, link_to(each)) for each in theirs if distinct[each.text.casefold()] is each][:_EXAMPLES]
    return Cause(
        burst.name or None,
        len(theirs),
        burst.usual,
        names.get(topic_id) if 2 * in_topic > len(theirs) else None,
        examples,
    )
