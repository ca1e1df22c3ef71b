"""Gathers the small writes that come with every verdict, to save many in one transaction.

No verdict waits for the disk this way. Whoever reads submissions or tallies flushes first.
"""

import threading
from collections import defaultdict

from moodbayes.storage import submissions, tallies
from moodbayes.storage.database import Database
from moodbayes.storage.submissions import Submission
from moodbayes.storage.tallies import Place, Tally

# While the disk is full, the oldest are dropped rather than let memory grow.
_MOST_WAITING = 20_000


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._submissions: list[Submission] = []
        self._marks: list[tuple[Place, str]] = []
        self._flushing = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._submissions or self._marks)

    def submit(self, submission: Submission) -> None:
        self._submissions.append(submission)

    def tally(self, place: Place, mood: str) -> None:
        """`mood` is a field of `Tally`."""
        self._marks.append((place, mood))

    def flush(self) -> None:
        # Other threads only ever append, so what was copied can be cut from the front afterwards.
        with self._flushing:
            if not self:
                return
            del self._submissions[:-_MOST_WAITING], self._marks[:-_MOST_WAITING]
            submitted, marks = self._submissions[:], self._marks[:]
            counts: dict[Place, list[int]] = defaultdict(lambda: list(Tally()))
            for place, mood in marks:
                counts[place][Tally._fields.index(mood)] += 1
            with self._database.write() as connection:
                submissions.save(connection, list({(s.chat_id, s.message_id): s for s in submitted}.values()))
                tallies.add(connection, counts)
            del self._submissions[: len(submitted)], self._marks[: len(marks)]
