"""Plans a lesson, and saves its examples and their counts together."""

from collections.abc import Callable, Sequence

from moodbayes.classifier.layers import Change
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.storage import examples, lessons
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.lessons import Lesson, Usage
from moodbayes.storage.schema import SHARED
from moodbayes.store.count_updates import EXAMPLE_BYTES, CountUpdate, counts_bytes
from moodbayes.store.examples import adds_up, counts_of, is_pinned, weighed
from moodbayes.store.model_cache import Loaded
from moodbayes.store.store import Store
from moodbayes.store.word_cache import WordCache

UsageCheck = Callable[[Usage], object]
"""Told the least that the lesson will take, each time more of that is known. It raises to stop."""


class LessonPlan:
    """What learning some examples, all imported or all corrections, comes to. Making one writes nothing."""

    def __init__(
        self,
        store: Store,
        connection: Connection,
        loaded: Loaded,
        offered: Sequence[Example],
        progress: Progress = no_progress,
        check_usage: UsageCheck = lambda _usage: None,
    ) -> None:
        self.loaded = loaded
        scope, model = loaded.key.scope, loaded.model
        fingerprints = list({example.fingerprint for example in offered})
        stored = examples.matching(connection, loaded.key, fingerprints) if loaded.own else []
        self.new, self.replaced = _new_and_replaced(model.recipe, scope, offered, stored)
        text_bytes = sum(len(example.text.encode(errors="replace")) + EXAMPLE_BYTES for example in self.new)

        def check_size(features: int, words: int) -> None:
            check_usage(Usage(len(self.new), text_bytes + counts_bytes(features, words)))

        check_size(0, 0)
        changes = [-counts_of(model.recipe, scope, self.replaced)] if self.replaced else []
        self.untaught = model.plus(changes[0], into_chat=scope != SHARED) if changes else model
        """The model without the replaced examples, which has therefore never seen these texts in this scope."""
        if self.new:
            self.new, added = weighed(self.untaught, scope, self.new, progress, check_size)
            changes.append(added)
        self.change = Change.merge(changes or [Change.empty(len(model.labels))])
        self._rows = examples.as_rows(self.new)
        self._update = CountUpdate(loaded, self.change, fingerprints, stored, store.check_work)
        self.usage = Usage(len(self.new), text_bytes + self._update.byte_count)
        self.is_large = self._update.is_large

    def still_holds(self, connection: Connection) -> bool:
        return self._update.still_holds(connection)

    def save(self, connection: Connection, lesson: Lesson) -> int:
        """Return the lesson's id."""
        key = self.loaded.key
        lesson = lesson._replace(model=key.model, example_count=self.usage.examples, byte_count=self.usage.bytes)
        lesson_id = lessons.add(connection, lesson)
        examples.set_active(connection, self.replaced, False)
        examples.add(connection, key, lesson_id, self._rows, self.new[0].imported)
        self._update.save(connection)
        return lesson_id

    def after_commit(self, cache: WordCache) -> None:
        self._update.after_commit(cache)


def _new_and_replaced(
    recipe: Recipe, scope: int, offered: Sequence[Example], stored: Sequence[Example]
) -> tuple[list[Example], list[Example]]:
    if offered and adds_up(recipe, scope, offered[0]):
        return list(offered), []
    latest = {example.fingerprint: example for example in offered if example.text.strip()}
    active = [old for old in stored if old.active and old.fingerprint in latest]
    outdated = {old.fingerprint for old in active if not _says_the_same(recipe, scope, latest[old.fingerprint], old)}
    known = {old.fingerprint for old in active} - outdated
    new = [example for example in latest.values() if example.fingerprint not in known]
    return new, [old for old in active if old.fingerprint in outdated]


def _says_the_same(recipe: Recipe, scope: int, new: Example, old: Example) -> bool:
    return new.label == old.label and (is_pinned(recipe, scope, old) or not is_pinned(recipe, scope, new))
