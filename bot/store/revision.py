"""Tells caches when the database has changed, whichever process changed it."""

from time import monotonic

from moodbayes.storage import state
from moodbayes.storage.database import Database

# How long a revision is taken to be current: too short for a person to notice, yet it saves a busy bot most queries.
_TRUST_SECONDS = 0.02


class RevisionWatch:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen = (0, -1, 0.0)

    def recent(self) -> int | None:
        """The revision, if it is known without asking the database."""
        revision, commits, trusted_until = self._seen
        return revision if commits == self._database.commits and monotonic() < trusted_until else None

    def current(self) -> int:
        revision = self.recent()
        if revision is None:
            commits, trusted_until = self._database.commits, monotonic() + _TRUST_SECONDS
            with self._database.read() as connection:
                revision = state.revision(connection)
            self._seen = revision, commits, trusted_until
        return revision
