"""What was taught, and taking it back."""

from collections.abc import Sequence
from typing import NamedTuple

from moodbayes.errors import RefusalError, translatable
from moodbayes.services.people import Actor
from moodbayes.storage import lessons
from moodbayes.storage.database import Connection
from moodbayes.storage.lessons import Entry, LessonKey
from moodbayes.store.store import Store
from moodbayes.store.unlearning import UndoPlan

PAGE_SIZE = 6
_NOTHING_TO_UNDO = translatable("There is nothing to undo. /history lists what this chat was taught.")


class Page(NamedTuple):
    entries: list[Entry]
    number: int
    has_more: bool


def page(store: Store, scope: int, actor: Actor, number: int = 0) -> Page:
    actor.must_teach(scope)
    with store.read() as connection:
        found = lessons.newest(connection, [scope], limit=PAGE_SIZE + 1, offset=number * PAGE_SIZE)
        entries = [lessons.entry(connection, lesson.id) for lesson in found[:PAGE_SIZE]]
    return Page(entries, number, len(found) > PAGE_SIZE)


def undo_last(store: Store, scopes: Sequence[int], actor: Actor, receipt: int | None = None) -> Entry:
    """Undo the actor's own latest lesson in any of `scopes`."""
    return _undo_newest(store, scopes, actor, receipt, teacher_id=actor.id)


def undo(store: Store, scopes: Sequence[int], actor: Actor, lesson_id: int, receipt: int | None = None) -> Entry:
    return _undo_newest(store, scopes, actor, receipt, id=lesson_id)


def teacher_of(store: Store, scope: int, actor: Actor, lesson_id: int) -> tuple[Entry, int]:
    """A lesson, and how many in all its teacher gave in the scope."""
    actor.must_teach(scope)
    with store.read() as connection:
        entry, taught = _by_same_teacher(connection, scope, lesson_id)
    return entry, len(taught)


def undo_teacher(store: Store, scope: int, actor: Actor, lesson_id: int, receipt: int | None = None) -> int:
    """Undo everything that this lesson's teacher taught in the scope; say how many examples that was."""
    actor.must_teach(scope)

    def make_plans(connection: Connection) -> list[UndoPlan]:
        return [UndoPlan(store, connection, _by_same_teacher(connection, scope, lesson_id)[1])]

    with store.write_planned(make_plans, receipt) as (connection, [plan]):
        plan.save(connection)
    return plan.usage.examples


def _undo_newest(store: Store, scopes: Sequence[int], actor: Actor, receipt: int | None, **equal: int | None) -> Entry:
    allowed = [scope for scope in scopes if actor.may_teach(scope)]
    if not allowed:
        actor.must_teach(scopes[0])
    entries: list[Entry] = []

    def make_plans(connection: Connection) -> list[UndoPlan]:
        found = lessons.newest(connection, allowed, limit=1, offset=0, **equal)
        entries[:] = [lessons.entry(connection, lesson.id) for lesson in found]
        return [UndoPlan(store, connection, found)]

    with store.write_planned(make_plans, receipt) as (connection, [plan]):
        plan.save(connection)
    if not entries:  # Raised after the commit: the receipt must stand, or a second delivery could undo a later lesson.
        raise RefusalError(_NOTHING_TO_UNDO)
    return entries[0]


def _by_same_teacher(connection: Connection, scope: int, lesson_id: int) -> tuple[Entry, list[LessonKey]]:
    if not lessons.newest(connection, [scope], id=lesson_id):
        raise RefusalError(_NOTHING_TO_UNDO)
    entry = lessons.entry(connection, lesson_id)
    return entry, lessons.newest(connection, [scope], teacher_id=entry.lesson.teacher_id)
