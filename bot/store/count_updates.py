"""Writes a change to a scope's counts. The slow part is worked out beforehand, outside the write lock."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from moodbayes.classifier.counts import Segment
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.layers import Change
from moodbayes.classifier.table import TableSum
from moodbayes.storage import definitions, examples, segments, state, word_counts
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.schema import STARTER, ModelKey
from moodbayes.storage.segments import SegmentKey
from moodbayes.store.codec import pack
from moodbayes.store.merging import first_to_merge
from moodbayes.store.model_cache import Loaded
from moodbayes.store.word_cache import WordCache, word_rows

# What one of each is taken to cost. A word's row is dear because it is slow to write and to keep in memory.
EXAMPLE_BYTES, FEATURE_BYTES, WORD_BYTES = 100, 12, 200
SMALL_JOB_BYTES = 1 << 20

WorkCheck = Callable[[int], object]
"""Told how many bytes of counts are about to be worked on. It raises to stop."""


class _Rewrite(NamedTuple):
    imported: bool
    replaced: list[SegmentKey]
    packed: bytes


class CountUpdate:
    """`change`, as worked out from `loaded` and from `seen`, the stored examples that have these `fingerprints`."""

    def __init__(
        self,
        loaded: Loaded,
        change: Change,
        fingerprints: Sequence[int],
        seen: Sequence[Example],
        check_work: WorkCheck,
        *,
        erasing: bool = False,
    ) -> None:
        """With `erasing`, features that the change brings to zero are left in no segment."""
        self.loaded = loaded
        self._words = change.words
        self._fingerprints = fingerprints
        self._seen = {example.id: (example.active, example.weight) for example in seen}
        self._word_rows = word_rows(change.words, loaded.model.labels)
        self.byte_count = counts_bytes(len(change.imported) + len(change.corrected), len(self._word_rows))
        self.is_large = self.byte_count > SMALL_JOB_BYTES
        # There is always a new segment, if only an empty one, since caches tell a change by it.
        kinds = [(imported, s) for imported, s in ((True, change.imported), (False, change.corrected)) if s]
        self._rewrites = [self._rewrite(*kind, check_work, erasing) for kind in kinds or [(False, change.corrected)]]
        self._versions: tuple[int, int] | None = None

    def still_holds(self, connection: Connection) -> bool:
        """Other lessons may have landed meanwhile, as long as they left these texts and these segments alone."""
        loaded = self.loaded
        if state.revision(connection) == loaded.revision:
            return True
        if definitions.find(connection, loaded.key) != loaded.definition:
            return False
        own = _own_keys(connection, loaded.key)
        return own == list(loaded.own) or (
            all(key in own for rewrite in self._rewrites for key in rewrite.replaced)
            and examples.states(connection, loaded.key, self._fingerprints) == self._seen
        )

    def save(self, connection: Connection) -> None:
        key = self.loaded.key
        old_version = max((each.revision for each in _own_keys(connection, key)), default=0)
        self._versions = _, revision = old_version, state.raise_revision(connection)
        for imported, replaced, packed in self._rewrites:
            for old in replaced:
                segments.remove(connection, old)
            segments.add(connection, SegmentKey(*key, revision, imported), packed)
        word_counts.add(connection, key, self._word_rows)

    def after_commit(self, cache: WordCache) -> None:
        if self._versions:
            cache.add(self.loaded.key, *self._versions, self._words)

    def _rewrite(self, imported: bool, change: Segment, check_work: WorkCheck, erasing: bool) -> _Rewrite:
        keys = [key for key in self.loaded.own if key.imported == imported]
        stored = [self.loaded.own[key] for key in keys]
        first = first_to_merge(list(map(len, stored)), len(change))
        if erasing:
            first = min(first, _first_with_erased_ids(stored, change))
        work = counts_bytes(sum(map(len, stored[first:])), 0)
        check_work(work)
        self.is_large |= work > SMALL_JOB_BYTES
        return _Rewrite(imported, keys[first:], pack(Segment.merge([*stored[first:], change])))


def counts_bytes(features: int, word_rows: int) -> int:
    return features * FEATURE_BYTES + word_rows * WORD_BYTES


def replace_counts(connection: Connection, key: ModelKey, counts: Change, labels: Labels) -> None:
    clear_counts(connection, key)
    revision = state.revision(connection)
    for imported, segment in ((True, counts.imported), (False, counts.corrected)):
        if segment:
            # The starter is read at every start, which decompressing it would slow.
            segments.add(connection, SegmentKey(*key, revision, imported), pack(segment, compress=key.scope != STARTER))
    word_counts.add(connection, key, word_rows(counts.words, labels))


def clear_counts(connection: Connection, key: ModelKey) -> None:
    segments.clear(connection, key)
    word_counts.clear(connection, key)
    state.raise_revision(connection)


def _own_keys(connection: Connection, key: ModelKey) -> list[SegmentKey]:
    return [each for each in segments.visible_to(connection, key) if each.scope == key.scope]


def _first_with_erased_ids(stored: Sequence[Segment], change: Segment) -> int:
    """The oldest segment that holds a feature or a fingerprint of which `change` leaves no count."""
    first = len(stored)
    for taken, tables in ((change.features, [s.features for s in stored]), (change.pins, [s.pins for s in stored])):
        erased = taken.ids[~TableSum([*tables, taken], taken.width).lookup(taken.ids).any(axis=1)]
        first = next((place for place, table in enumerate(tables[:first]) if table.lookup(erased).any()), first)
    return first
