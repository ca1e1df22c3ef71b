"""Learning many texts as one lesson, all or nothing."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.services.corrections import must_not_have_opted_out
from moodbayes.services.people import Actor
from moodbayes.services.quotas import Quota
from moodbayes.services.verdicts import must_all_fit
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.lessons import Lesson
from moodbayes.storage.schema import ModelKey
from moodbayes.store.learning import LessonPlan
from moodbayes.store.store import Store


class Imported(NamedTuple):
    learned: int
    relabelled: int
    """Of those learned, how many replaced an earlier label."""
    skipped: int
    """Known already, repeated or blank."""
    contradicted: int
    """Texts that came with more than one label, of which the last stands."""
    lesson_id: int | None
    only_label: Label | None
    """Set if all the scope's files together hold this label alone, and so say little yet."""


def learn_all(
    store: Store,
    key: ModelKey,
    actor: Actor,
    texts: Sequence[str],
    labels: Sequence[Label],
    source: str,
    receipt: int | None = None,
    progress: Progress = no_progress,
) -> Imported:
    return learn_scopes(store, actor, {key: zip(texts, labels, strict=True)}, source, receipt, progress)[0]


def learn_scopes(
    store: Store,
    actor: Actor,
    rows_by_key: Mapping[ModelKey, Iterable[tuple[str, Label]]],
    source: str,
    receipt: int | None = None,
    progress: Progress = no_progress,
) -> list[Imported]:
    """One lesson for each scope, in one transaction."""
    for key in rows_by_key:
        actor.must_teach(key.scope)
    must_not_have_opted_out(store, actor)
    offered = {key: _examples(rows) for key, rows in rows_by_key.items()}

    def quota(connection: Connection, key: ModelKey) -> Quota:
        return Quota(store.settings.limits, connection, key.scope, actor, for_file=True)

    reporters = iter([progress])

    def make_plans(connection: Connection) -> list[LessonPlan]:
        report = next(reporters, no_progress)  # Planning again is not more progress.
        return [
            LessonPlan(
                store, connection, store.models.load(connection, key), rows, report, quota(connection, key).require
            )
            for key, rows in offered.items()
        ]

    lesson_ids: list[int | None] = []
    with store.write_planned(make_plans, receipt) as (connection, plans):
        for key, plan in zip(offered, plans, strict=True):
            lesson = Lesson(
                key.scope, int(time.time()), actor.id, actor.name, actor.id, source, account_id=actor.account_id
            )
            if plan.new:
                quota(connection, key).require(plan.usage)
            lesson_ids.append(plan.save(connection, lesson) if plan.new else None)
    return list(map(_outcome, offered.values(), plans, lesson_ids))


def _examples(rows: Iterable[tuple[str, Label]]) -> list[Example]:
    examples = [Example(fingerprint(text), label, 0, True, text) for text, label in rows]
    must_all_fit(example.text for example in examples)
    return examples


def _outcome(offered: Sequence[Example], plan: LessonPlan, lesson_id: int | None) -> Imported:
    skipped, contradicted = len(offered) - len(plan.new), 0
    if skipped:
        contradicted = len({(e.fingerprint, e.label) for e in offered}) - len({e.fingerprint for e in offered})
    in_files = sum((s.examples for key, s in plan.loaded.own.items() if key.imported), plan.change.imported.examples)
    held = [label for label, number in zip(plan.loaded.model.labels, in_files, strict=True) if number]
    only_label = held[0] if len(held) == 1 and plan.new else None
    return Imported(
        len(plan.new), len({e.fingerprint for e in plan.replaced}), skipped, contradicted, lesson_id, only_label
    )
