"""Chat settings, opt-outs and who has tags, which every message needs, cached until the database changes."""

import threading

from cachetools import LRUCache

from moodbayes.classifier.hashing import short_hash
from moodbayes.storage import chats, definitions, privacy, state
from moodbayes.storage.chats import Chat
from moodbayes.storage.database import Database
from moodbayes.storage.schema import SHARED, TAGS
from moodbayes.store.revision import RevisionWatch

_CHATS_IN_MEMORY = 1024


class Lookups:
    def __init__(self, database: Database, watch: RevisionWatch) -> None:
        self._database = database
        self._watch = watch
        self._chats: LRUCache[int, tuple[int, Chat]] = LRUCache(_CHATS_IN_MEMORY)
        self._opt_outs: tuple[int, frozenset[int]] = -1, frozenset()
        self._tagged_scopes: tuple[int, frozenset[int]] = -1, frozenset()
        self._lock = threading.Lock()
        with database.read() as connection:
            self._salt = state.read(connection).salt

    def chat_if_cached(self, chat_id: int) -> Chat | None:
        """The chat's settings if they can be had without blocking."""
        return self._cached(chat_id, self._watch.recent())

    def chat(self, chat_id: int) -> Chat:
        revision = self._watch.current()
        chat = self._cached(chat_id, revision)
        if chat is None:
            with self._database.read() as connection:
                chat = chats.read(connection, chat_id)
            with self._lock:
                self._chats[chat_id] = revision, chat
        return chat

    def has_opted_out(self, person_id: int | None) -> bool:
        if person_id is None:
            return False
        revision = self._watch.current()
        read_at, keys = self._opt_outs
        if read_at != revision:
            with self._database.read() as connection:
                keys = privacy.opt_out_keys(connection)
            self._opt_outs = revision, keys
        return bool(keys) and self.person_key(person_id) in keys

    def has_tags(self, scope: int) -> bool:
        revision = self._watch.current()
        read_at, scopes = self._tagged_scopes
        if read_at != revision:
            with self._database.read() as connection:
                scopes = definitions.scopes_with(connection, TAGS)
            self._tagged_scopes = revision, scopes
        return scope in scopes or SHARED in scopes

    def person_key(self, person_id: int) -> int:
        return short_hash(b"%d" % person_id, self._salt)

    def _cached(self, chat_id: int, revision: int | None) -> Chat | None:
        with self._lock:
            read_at, chat = self._chats.get(chat_id, (-1, None))
        return chat if read_at == revision else None
