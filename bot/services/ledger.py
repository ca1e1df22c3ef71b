"""The one place where examples and counts change, always together and inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from moodbayes.classifier.counting import count
from moodbayes.classifier.labels import Ints, Label, class_numbers
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Table
from moodbayes.services.models import Loaded
from moodbayes.services.packing import pack
from moodbayes.storage import examples, lessons, segments, state
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.lessons import Lesson
from moodbayes.storage.schema import SHARED
from moodbayes.storage.segments import Key

# A segment swallows older ones up to this many times its size, so a scope has only a few.
_MERGE_RATIO = 8


@dataclass(frozen=True)
class Plan:
    """What learning some examples comes to."""

    new: list[Example]
    replaced: list[Example]
    change: Segment
    untaught: Model
    """The model without the replaced examples, which has therefore never seen these texts in this scope."""


def plan(
    loaded: Loaded, offered: Sequence[Example], stored: Sequence[Example], progress: Progress = no_progress
) -> Plan:
    """Weigh and count `offered`, given the `stored` examples of the same texts. Touches no database."""
    scope, model = loaded.scope, loaded.model
    replaced: list[Example] = []
    if offered and _adds_up(model.recipe, scope, offered[0]):
        new = list(offered)
    else:
        latest = {example.fingerprint: example for example in offered if example.text.strip()}
        stale = {
            old.fingerprint
            for old in stored
            if old.active
            and old.fingerprint in latest
            and not _repeats(model.recipe, scope, latest[old.fingerprint], old)
        }
        known = {old.fingerprint for old in stored if old.active} - stale
        new = [example for example in latest.values() if example.fingerprint not in known]
        replaced = [old for old in stored if old.active and old.fingerprint in stale]

    taken_back = [-counts_of(model.recipe, scope, replaced)] if replaced else []
    untaught = model.plus(taken_back[0], into_chat=scope != SHARED) if replaced else model
    new, features = weighed(untaught, scope, new, progress)
    added = counts_of(model.recipe, scope, new, progress, features)
    return Plan(new, replaced, Segment.merge([*taken_back, added]), untaught)


def record(connection: Connection, loaded: Loaded, lesson: Lesson, planned: Plan) -> int:
    lesson_id = lessons.add(connection, lesson)
    examples.revise(connection, [old._replace(active=False) for old in planned.replaced])
    examples.add(connection, loaded.scope, lesson_id, planned.new)
    own, merged = list(loaded.own.items()), [planned.change]
    first_merged = None
    while own and len(own[-1][1]) <= _MERGE_RATIO * sum(map(len, merged)):
        first_merged, segment = own.pop()
        merged.insert(0, segment)
    if first_merged:
        segments.delete_from(connection, first_merged)
    _append(connection, loaded.scope, Segment.merge(merged))
    return lesson_id


def unlearn(connection: Connection, loaded: Loaded, lesson_ids: Sequence[int]) -> int:
    """Remove lessons of this scope and bring back what they had replaced; say how many examples went."""
    scope, recipe = loaded.scope, loaded.model.recipe
    removed = examples.of_lessons(connection, lesson_ids)
    lessons.remove(connection, lesson_ids)
    left = examples.matching(connection, scope, list({example.fingerprint for example in removed}))
    revived = [example._replace(active=True) for example in standing(recipe, scope, left) if not example.active]
    examples.revise(connection, revived)
    taken_back = -counts_of(recipe, scope, [example for example in removed if example.active])
    # Merging everything, not stacking a negative segment, so that the undone words are gone from the file.
    replace_counts(
        connection, scope, Segment.merge([*loaded.own.values(), taken_back, counts_of(recipe, scope, revived)])
    )
    return len(removed)


def replace_counts(connection: Connection, scope: int, segment: Segment) -> None:
    segments.delete_from(connection, Key(scope, 0))
    _append(connection, scope, segment)


def standing(recipe: Recipe, scope: int, history: Iterable[Example]) -> list[Example]:
    """Of examples in the order taught, those that count: each text's latest, and any that add up after it."""
    by_text: dict[int, list[Example]] = {}
    for example in history:
        earlier = by_text.get(example.fingerprint, []) if _adds_up(recipe, scope, example) else []
        earlier.append(example)
        by_text[example.fingerprint] = earlier
    return [example for group in by_text.values() for example in group]


def weighed(
    model: Model, scope: int, new: Sequence[Example], progress: Progress = no_progress
) -> tuple[list[Example], Table | None]:
    """The examples with their weights, and their feature counts if the recipe has them at hand."""
    if not new:
        return [], None
    texts, into_chat = [example.text for example in new], scope != SHARED
    weights, features = model.recipe.weigh(texts, _classes(new), model.layers, into_chat=into_chat, progress=progress)
    return [example._replace(weight=weight) for example, weight in zip(new, weights.tolist(), strict=True)], features


def counts_of(
    recipe: Recipe,
    scope: int,
    counted: Sequence[Example],
    progress: Progress = no_progress,
    features: Table | None = None,
) -> Segment:
    if not counted:
        return Segment()
    classes = _classes(counted)
    weights = np.array([example.weight for example in counted], np.int64)
    pinned = [
        (example.fingerprint, number)
        for example, number in zip(counted, classes.tolist(), strict=True)
        if _is_pinned(recipe, scope, example)
    ]
    return count(recipe, [example.text for example in counted], classes, weights, pinned, progress, features)


def _append(connection: Connection, scope: int, segment: Segment) -> None:
    key = Key(scope, state.raise_revision(connection))
    if len(segment) or segment.examples.any():
        segments.add(connection, key, pack(segment))


def _classes(some: Sequence[Example]) -> Ints:
    return class_numbers(cast(Label, example.label) for example in some)


def _adds_up(recipe: Recipe, scope: int, example: Example) -> bool:
    return example.imported and scope == SHARED and recipe.counts_repeats


def _is_pinned(recipe: Recipe, scope: int, example: Example) -> bool:
    return not example.imported or scope != SHARED or recipe.pins_imports


def _repeats(recipe: Recipe, scope: int, new: Example, old: Example) -> bool:
    return new.label == old.label and (_is_pinned(recipe, scope, old) or not _is_pinned(recipe, scope, new))
