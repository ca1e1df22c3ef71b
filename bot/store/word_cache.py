"""The `word_counts` table in memory, so that ranking a word does not cost the size of the vocabulary.

A scope's words are read when first needed, and again only if another process has changed them.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from moodbayes.classifier.labels import Labels, class_numbers
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.classifier.words import WordCounts
from moodbayes.storage import word_counts
from moodbayes.storage.database import Connection
from moodbayes.storage.schema import SHARED, STARTER, ModelKey
from moodbayes.store.merging import first_to_merge

_CHAT_WORDS_IN_MEMORY = 400_000
_WORDS_CHARGED_FOR_A_CHAT = 1000


class Vocabularies(NamedTuple):
    own: Vocabulary
    whole: Vocabulary
    """With the starter's and the shared words."""


@dataclass(frozen=True)
class _Entry:
    version: int
    own: Vocabulary
    below: Vocabulary | None = None
    whole: Vocabulary | None = None
    """`own` on top of `below`, kept for the totals that have been worked out on it."""

    @property
    def size(self) -> int:
        return min(sum(map(len, self.own.parts), _WORDS_CHARGED_FOR_A_CHAT), _CHAT_WORDS_IN_MEMORY)


class WordCache:
    def __init__(self) -> None:
        self._base: dict[ModelKey, _Entry] = {}
        self._chats: LRUCache[ModelKey, _Entry] = LRUCache(_CHAT_WORDS_IN_MEMORY, lambda entry: entry.size)
        self._lock = threading.Lock()

    def load(self, connection: Connection, key: ModelKey, versions: Mapping[int, int], labels: Labels) -> Vocabularies:
        """`versions` has, for each scope with counts, the revision at which they last changed."""
        own = Vocabulary(len(labels))
        whole: Vocabulary | None = None
        for scope in dict.fromkeys((STARTER, SHARED, key.scope)):
            if scope in versions:
                entry = self._entry(connection, key._replace(scope=scope), versions[scope], labels, whole)
                own, whole = entry.own if scope == key.scope else own, entry.whole
        return Vocabularies(own, whole or own)

    def add(self, key: ModelKey, old_version: int, new_version: int, change: WordCounts) -> None:
        """Follow a change that this process has committed."""
        with self._lock:
            entry = self._entries(key).get(key)
        if entry and entry.version == old_version and 2 * entry.own.width == change.table.width:
            parts = entry.own.parts
            first = first_to_merge(list(map(len, parts)), len(change))
            own = entry.own.with_parts([*parts[:first], WordCounts.merge([*parts[first:], change])])
            self._keep(key, replace(entry, version=new_version, own=own))

    def forget(self, key: ModelKey) -> None:
        with self._lock:
            self._entries(key).pop(key, None)

    def _entry(
        self, connection: Connection, key: ModelKey, version: int, labels: Labels, below: Vocabulary | None
    ) -> _Entry:
        with self._lock:
            entry = self._entries(key).get(key)
        if not entry or (entry.version, entry.own.width) != (version, len(labels)):
            entry = _Entry(version, Vocabulary(len(labels)).plus(read_words(connection, key, labels)))
            if key.scope in (STARTER, SHARED):
                with self._lock:
                    self._chats.clear()  # They would keep the old words in memory.
        if below is None:
            whole = entry.own
        elif entry.whole and entry.below is below:
            whole = entry.whole.with_parts([*below.parts, *entry.own.parts])
        else:
            whole = below.plus(*entry.own.parts)
        if whole is not entry.whole:
            entry = replace(entry, below=below, whole=whole)
            self._keep(key, entry)
        return entry

    def _keep(self, key: ModelKey, entry: _Entry) -> None:
        with self._lock:
            known = self._entries(key).get(key)
            if not known or known.version <= entry.version:
                self._entries(key)[key] = entry

    def _entries(self, key: ModelKey) -> dict[ModelKey, _Entry] | LRUCache[ModelKey, _Entry]:
        return self._base if key.scope in (STARTER, SHARED) else self._chats


def read_words(connection: Connection, key: ModelKey, labels: Labels) -> WordCounts:
    parts = [WordCounts.empty(len(labels))]
    for rows in word_counts.read(connection, key):
        words, row_labels, counts, texts = zip(*rows, strict=True)
        in_class = np.eye(len(labels), dtype=np.int32)[class_numbers(labels, row_labels)]
        parts.append(WordCounts.of(words, in_class * np.c_[list(counts)], in_class * np.c_[list(texts)]))
    return WordCounts.merge(parts)


def word_rows(words: WordCounts, labels: Labels) -> list[word_counts.Row]:
    """In the table's order, in which they are written fastest."""
    return sorted((word, labels[number], count, texts) for word, number, count, texts in words.cells())
