"""What was taught, and taking it back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from moodbayes.errors import RefusalError
from moodbayes.services import ledger
from moodbayes.services.core import Core
from moodbayes.services.people import Actor
from moodbayes.storage import lessons
from moodbayes.storage.database import Connection
from moodbayes.storage.lessons import Entry

PAGE_SIZE = 6


class Page(NamedTuple):
    entries: list[Entry]
    number: int
    has_more: bool


def page(core: Core, scope: int, actor: Actor, number: int = 0) -> Page:
    actor.must_teach(scope)
    with core.database.read() as connection:
        found = lessons.newest(connection, [scope], limit=PAGE_SIZE + 1, offset=number * PAGE_SIZE)
        entries = [lessons.entry(connection, lesson_id) for lesson_id, _ in found[:PAGE_SIZE]]
    return Page(entries, number, len(found) > PAGE_SIZE)


def undo_last(core: Core, scopes: Sequence[int], actor: Actor, receipt: int | None = None) -> Entry:
    """Undo the actor's own latest lesson in any of `scopes`."""
    return _undo_newest(core, scopes, actor, receipt, teacher_id=actor.id)


def undo(core: Core, scopes: Sequence[int], actor: Actor, lesson_id: int, receipt: int | None = None) -> Entry:
    return _undo_newest(core, scopes, actor, receipt, id=lesson_id)


def teacher_of(core: Core, scope: int, actor: Actor, lesson_id: int) -> tuple[Entry, int]:
    """A lesson, and how many in all its teacher gave in the scope."""
    actor.must_teach(scope)
    with core.database.read() as connection:
        entry, taught = _by_same_teacher(connection, scope, lesson_id)
    return entry, len(taught)


def undo_teacher(core: Core, scope: int, actor: Actor, lesson_id: int, receipt: int | None = None) -> int:
    """Undo everything that this lesson's teacher taught in the scope; say how many examples that was."""
    actor.must_teach(scope)
    with core.database.write(receipt) as connection:
        return unlearn(core, connection, _by_same_teacher(connection, scope, lesson_id)[1])


def unlearn(core: Core, connection: Connection, found: Sequence[tuple[int, int]]) -> int:
    """Remove lessons, given by id and scope, before anything else in the transaction has changed counts."""
    by_scope: dict[int, list[int]] = defaultdict(list)
    for lesson_id, scope in found:
        by_scope[scope].append(lesson_id)
    models = [core.models.load(connection, scope) for scope in by_scope]
    return sum(ledger.unlearn(connection, loaded, by_scope[loaded.scope]) for loaded in models)


def _undo_newest(core: Core, scopes: Sequence[int], actor: Actor, receipt: int | None, **equal: int | None) -> Entry:
    allowed = [scope for scope in scopes if actor.may_teach(scope)]
    if not allowed:
        actor.must_teach(scopes[0])
    # Raised after the commit: the receipt must stand, or a second delivery could undo a later lesson.
    with core.database.write(receipt) as connection:
        found = lessons.newest(connection, allowed, limit=1, offset=0, **equal)
        if found:
            entry = lessons.entry(connection, found[0][0])
            unlearn(core, connection, found)
            return entry
    raise RefusalError("There is nothing to undo. /history lists what this chat was taught.")


def _by_same_teacher(connection: Connection, scope: int, lesson_id: int) -> tuple[Entry, Sequence[tuple[int, int]]]:
    if not lessons.newest(connection, [scope], id=lesson_id):
        raise RefusalError("There is nothing to undo. /history lists what this chat was taught.")
    entry = lessons.entry(connection, lesson_id)
    return entry, lessons.newest(connection, [scope], teacher_id=entry.lesson.teacher_id)
