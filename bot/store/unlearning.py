"""Plans the removal of lessons, which brings back what they had replaced, and saves it."""

from collections import defaultdict
from collections.abc import Iterable

from moodbayes.classifier.labels import unused_label
from moodbayes.classifier.layers import Change
from moodbayes.storage import definitions, examples, lessons, state, tallies
from moodbayes.storage.database import Connection
from moodbayes.storage.lessons import LessonKey
from moodbayes.storage.schema import TAGS, ModelKey
from moodbayes.store.count_updates import CountUpdate, clear_counts
from moodbayes.store.examples import counts_of, standing
from moodbayes.store.store import Store
from moodbayes.store.word_cache import WordCache


class UndoPlan:
    """Making one writes nothing."""

    def __init__(self, store: Store, connection: Connection, found: Iterable[LessonKey]) -> None:
        by_model: dict[ModelKey, list[int]] = defaultdict(list)
        for lesson in dict.fromkeys(found):
            by_model[lesson.model].append(lesson.id)
        self.usage = lessons.usage_of(connection, [each for ids in by_model.values() for each in ids])
        whole = {key for key, ids in by_model.items() if len(ids) == lessons.number(connection, key)}
        recounted = [each for key, ids in by_model.items() if key not in whole for each in ids]
        store.check_work(lessons.usage_of(connection, recounted).bytes)
        self._parts = [
            _Clearing(key, ids) if key in whole else _Subtraction(store, connection, key, ids)
            for key, ids in by_model.items()
        ]
        self._tag_models = [key for key in by_model if key.model == TAGS]
        self.is_large = any(part.is_large for part in self._parts)

    def still_holds(self, connection: Connection) -> bool:
        return all(part.still_holds(connection) for part in self._parts)

    def save(self, connection: Connection) -> None:
        for part in self._parts:
            part.save(connection)
        for key in self._tag_models:
            forget_unused_tags(connection, key)

    def after_commit(self, cache: WordCache) -> None:
        for part in self._parts:
            part.after_commit(cache)


def forget_unused_tags(connection: Connection, key: ModelKey) -> None:
    """A tag's name is someone's text too, and goes with its last example."""
    old, used = definitions.find(connection, key), examples.labels_in(connection, key)
    if old is None or old.scope != key.scope:
        return
    labels = [label if label in used or not at else unused_label(at) for at, label in enumerate(old.labels)]
    if used and labels == old.labels:
        return
    tallies.delete_other_labels(connection, key, used)
    if used:
        definitions.save(connection, old._replace(labels=labels))
    else:
        definitions.remove(connection, key)
    state.raise_revision(connection)


class _Clearing:
    """When all of a scope's lessons go, nothing need be counted."""

    def __init__(self, key: ModelKey, lesson_ids: list[int]) -> None:
        self._key = key
        self._lesson_ids = lesson_ids
        # What takes its place if a lesson lands meanwhile may be large, and must not be planned under the lock.
        self.is_large = True

    def still_holds(self, connection: Connection) -> bool:
        present = lessons.newest(connection, [self._key.scope], model=self._key.model)
        return {lesson.id for lesson in present} == set(self._lesson_ids)

    def save(self, connection: Connection) -> None:
        lessons.remove(connection, self._lesson_ids)
        clear_counts(connection, self._key)

    def after_commit(self, cache: WordCache) -> None:
        cache.forget(self._key)


class _Subtraction:
    def __init__(self, store: Store, connection: Connection, key: ModelKey, lesson_ids: list[int]) -> None:
        loaded = store.models.load(connection, key)
        recipe, self._lesson_ids = loaded.model.recipe, lesson_ids
        going = examples.fingerprints_of_lessons(connection, lesson_ids)
        fingerprints = list(set(going.values()))
        history = examples.matching(connection, key, fingerprints)
        left = [example for example in history if example.id not in going]
        self._revived = [example for example in standing(recipe, key.scope, left) if not example.active]
        taken_back = counts_of(recipe, key.scope, [e for e in history if e.id in going and e.active])
        change = Change.merge([-taken_back, counts_of(recipe, key.scope, self._revived)])
        self._update = CountUpdate(loaded, change, fingerprints, history, store.check_work, erasing=True)
        self.is_large = self._update.is_large

    def still_holds(self, connection: Connection) -> bool:
        return self._update.still_holds(connection)

    def save(self, connection: Connection) -> None:
        lessons.remove(connection, self._lesson_ids)
        examples.set_active(connection, self._revived, True)
        self._update.save(connection)

    def after_commit(self, cache: WordCache) -> None:
        self._update.after_commit(cache)
