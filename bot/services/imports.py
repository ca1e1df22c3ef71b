"""Learning many texts as one lesson, all or nothing."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from moodbayes.classifier.counting import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.services import ledger
from moodbayes.services.core import Core
from moodbayes.services.corrections import must_not_have_opted_out
from moodbayes.services.models import Loaded
from moodbayes.services.people import Actor
from moodbayes.services.verdicts import must_fit
from moodbayes.storage import examples
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.lessons import Lesson


class Imported(NamedTuple):
    learned: int
    relabelled: int
    """Of those learned, how many replaced an earlier label."""
    skipped: int
    """Known already, repeated or blank."""
    contradicted: int
    """Texts that came with more than one label, of which the last stands."""
    lesson_id: int | None


def learn_all(
    core: Core,
    scope: int,
    actor: Actor,
    texts: Sequence[str],
    labels: Sequence[Label],
    source: str,
    receipt: int | None = None,
    progress: Progress = no_progress,
) -> Imported:
    return learn_layers(core, actor, {scope: zip(texts, labels, strict=True)}, source, receipt, progress)[0]


def learn_layers(
    core: Core,
    actor: Actor,
    rows_by_scope: Mapping[int, Iterable[tuple[str, Label]]],
    source: str,
    receipt: int | None = None,
    progress: Progress = no_progress,
) -> list[Imported]:
    """One lesson for each scope, in one transaction. `progress` hears of each text twice: weighed, then counted."""
    for scope in rows_by_scope:
        actor.must_teach(scope)
    must_not_have_opted_out(core, actor)
    # The slow part runs before the write lock is taken, and again under it only for a scope that changed meanwhile.
    drafts = [_Draft(core, scope, rows, progress) for scope, rows in rows_by_scope.items()]
    with core.database.write(receipt) as connection:
        models = [core.models.load(connection, scope) for scope in rows_by_scope]
        return [
            draft.record(
                connection, loaded, Lesson(loaded.scope, int(time.time()), actor.id, actor.name, actor.id, source)
            )
            for draft, loaded in zip(drafts, models, strict=True)
        ]


class _Draft:
    def __init__(self, core: Core, scope: int, rows: Iterable[tuple[str, Label]], progress: Progress) -> None:
        self._offered = [Example(fingerprint(text), label, 0, True, text) for text, label in rows]
        must_fit(max((example.text for example in self._offered), key=len, default=""))
        self._prints = list({example.fingerprint for example in self._offered})
        with core.database.read() as connection:
            self._seen = core.models.load(connection, scope)
            stored = examples.matching(connection, scope, self._prints) if self._seen.own else []
        self._plan = ledger.plan(self._seen, self._offered, stored, progress)

    def record(self, connection: Connection, loaded: Loaded, lesson: Lesson) -> Imported:
        plan = self._plan
        if loaded.own.keys() != self._seen.own.keys() or loaded.model.recipe is not self._seen.model.recipe:
            plan = ledger.plan(loaded, self._offered, examples.matching(connection, loaded.scope, self._prints))
        lesson_id = ledger.record(connection, loaded, lesson, plan) if plan.new else None
        skipped = len(self._offered) - len(plan.new)
        contradicted = len({(e.fingerprint, e.label) for e in self._offered}) - len(self._prints) if skipped else 0
        return Imported(len(plan.new), len({e.fingerprint for e in plan.replaced}), skipped, contradicted, lesson_id)
