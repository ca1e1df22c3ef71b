"""Gathers the small writes that come with every verdict, so that no verdict waits for the disk.

Every transaction saves them first, and the reads here see them beside what is stored, so no caller has to flush.
Kept messages are the exception: they are read only once saved.
"""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from moodbayes.storage import group_admins, kept_messages, state, submissions, tallies
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.group_admins import AdminList
from moodbayes.storage.kept_messages import Answer, Edit, KeptMessage
from moodbayes.storage.schema import ModelKey
from moodbayes.storage.submissions import LaterVerdict, Submission
from moodbayes.storage.tallies import Grouping, TallyKey

# While the disk is full, the oldest are dropped rather than let memory grow.
_MAX_WAITING = 20_000

T = TypeVar("T")
Item = Submission | LaterVerdict | TallyKey | KeptMessage | Answer | Edit | AdminList


class WriteBuffer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._items: list[Item] = []
        self._committing = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._items)

    def add(self, item: Item) -> None:
        """Never blocks. A `TallyKey` adds one to that tally."""
        self._items.append(item)

    @contextmanager
    def write(self, receipt: int | None = None) -> Iterator[Connection]:
        with self._database.write(receipt) as connection:
            # Other threads only ever append, so what was copied can be cut from the front afterwards.
            del self._items[:-_MAX_WAITING]
            items = self._items[:]
            submissions.save(connection, _submissions(items))
            submissions.supersede(connection, _only(LaterVerdict, items))
            tallies.add(connection, Counter(_only(TallyKey, items)))
            kept_messages.save(connection, _only(KeptMessage, items), _only(Answer, items), _only(Edit, items))
            group_admins.replace(connection, _only(AdminList, items))
            yield connection
            with self._committing:
                connection.commit()
                del self._items[: len(items)]

    def flush(self) -> None:
        if self:
            with self.write():
                pass

    @contextmanager
    def snapshot(self) -> Iterator["Snapshot"]:
        with self._database.read() as connection:
            with self._committing:
                state.revision(connection)  # The first read fixes what the transaction sees.
                items = self._items[:]
            yield Snapshot(connection, items)


@dataclass(frozen=True)
class Snapshot:
    """The database and the buffer at one moment."""

    connection: Connection
    _items: Sequence[Item]

    def latest_submission(self, chat_id: int, since: int, before: int | None = None, **equal: int) -> Submission | None:
        """The chat's newest whose fields have the given values, before a message if one is named."""
        candidates = [
            *self._waiting(chat_id, equal),
            submissions.latest(self.connection, chat_id, since, before, **equal),
        ]
        earlier = (each for each in candidates if each and (before is None or each.message_id < before))
        found = max(earlier, key=lambda submission: submission.message_id, default=None)
        if found and any(isinstance(item, LaterVerdict) and item.supersedes(found) for item in self._items):
            return found._replace(superseded=True)
        return found

    def least_certain(self, chat_id: int, since: int, below: float, **equal: int | None) -> Submission | None:
        """Of the submissions that nobody has reviewed or taught."""
        waiting = [each for each in self._waiting(chat_id, equal) if not each.reviewed and each.confidence < below]
        stored = submissions.least_certain(self.connection, chat_id, since, below, **equal)
        return min(filter(None, [*waiting, stored]), key=lambda each: (each.confidence, each.message_id), default=None)

    def tallies(
        self, key: ModelKey, by: Grouping, start: int, end: int, topic_id: int | None = None
    ) -> dict[int, Counter[str]]:
        sums = tallies.summed(self.connection, key, by, start, end, topic_id)
        for item in _only(TallyKey, self._items):
            if (item.chat_id, item.model) == key and start <= item.slot < end and topic_id in (None, item.topic_id):
                sums.setdefault(getattr(item, by), Counter())[item.label] += 1
        return sums

    def _waiting(self, chat_id: int, equal: Mapping[str, int | None]) -> list[Submission]:
        wanted = {"chat_id": chat_id, **equal}.items()
        return [
            each for each in _submissions(self._items) if all(getattr(each, name) == value for name, value in wanted)
        ]


def _submissions(items: Sequence[Item]) -> list[Submission]:
    """Each message's latest."""
    return list({(item.chat_id, item.message_id): item for item in items if isinstance(item, Submission)}.values())


def _only(kind: type[T], items: Sequence[Item]) -> list[T]:
    return [item for item in items if isinstance(item, kind)]
