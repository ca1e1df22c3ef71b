"""Learning many texts as one lesson, all or nothing."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from moodbayes.classifier.counting import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.errors import RefusalError
from moodbayes.services import ledger
from moodbayes.services.core import Core
from moodbayes.services.people import Actor
from moodbayes.services.verdicts import must_fit
from moodbayes.storage import examples, lessons
from moodbayes.storage.examples import Example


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
    """`progress` hears of each text twice: weighed, then counted."""
    actor.must_teach(scope)
    if core.lookups.has_opted_out(actor.id):
        raise RefusalError("You have opted out, so I keep nothing of yours. /privacy lets you opt back in.")
    must_fit(max(texts, key=len, default=""))
    offered = [Example(fingerprint(text), label, 0, True, text) for text, label in zip(texts, labels, strict=True)]
    prints = list({example.fingerprint for example in offered})

    # The slow part runs before the write lock is taken, and again under it only if the scope changed meanwhile.
    with core.database.read() as connection:
        seen = core.models.load(connection, scope)
        stored = examples.matching(connection, scope, prints) if seen.own else []
    planned = ledger.plan(seen, offered, stored, progress)
    with core.database.write(receipt) as connection:
        loaded = core.models.load(connection, scope)
        if loaded.own.keys() != seen.own.keys() or loaded.model.recipe is not seen.model.recipe:
            planned = ledger.plan(loaded, offered, examples.matching(connection, scope, prints))
        lesson = lessons.Lesson(scope, int(time.time()), actor.id, actor.name, actor.id, source)
        lesson_id = ledger.record(connection, loaded, lesson, planned) if planned.new else None

    skipped = len(offered) - len(planned.new)
    contradicted = len({(e.fingerprint, e.label) for e in offered}) - len(prints) if skipped else 0
    return Imported(len(planned.new), len({e.fingerprint for e in planned.replaced}), skipped, contradicted, lesson_id)
