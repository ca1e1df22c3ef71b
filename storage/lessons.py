"""Who taught what and when, and how the model had judged it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from moodbayes.storage import examples as example_rows
from moodbayes.storage.schema import SENTIMENT, ModelKey, examples, lessons, segments, word_counts
from moodbayes.storage.statements import chunks


class Lesson(NamedTuple):
    scope: int
    created_at: int
    teacher_id: int | None = None
    teacher_name: str | None = None
    author_id: int | None = None
    source: str | None = None
    predicted: str | None = None
    predicted_unsure: bool | None = None
    starter_predicted: str | None = None
    model: str = SENTIMENT
    account_id: int | None = None
    example_count: int = 0
    byte_count: int = 0


class Usage(NamedTuple):
    examples: int
    bytes: int


class LessonKey(NamedTuple):
    id: int
    model: ModelKey


class Entry(NamedTuple):
    """A line of /history. The text, label and state are those of the lesson's first example."""

    id: int
    lesson: Lesson
    text: str
    label: str
    active: bool


class Scored(NamedTuple):
    """How many texts of one UTC day had this label and these verdicts."""

    day: int
    label: str
    predicted: str
    unsure: bool
    starter_predicted: str | None
    number: int


_INSERT = insert(lessons)
_SUMS = select(func.sum(lessons.c.example_count), func.sum(lessons.c.byte_count))
_USAGE = {
    column: _SUMS.where(lessons.c[column] == bindparam("value"), lessons.c.account_id.is_not(None))
    for column in ("scope", "account_id")
}


def add(connection: Connection, lesson: Lesson) -> int:
    key = connection.execute(_INSERT, lesson._asdict()).inserted_primary_key
    assert key
    return int(key[0])


def newest(
    connection: Connection,
    scopes: Sequence[int] | None,
    *,
    limit: int | None = None,
    offset: int = 0,
    **equal: object,
) -> list[LessonKey]:
    """The lessons in `scopes` (None for all) whose columns have the given values, newest first."""
    query = select(lessons.c.id, lessons.c.scope, lessons.c.model).filter_by(**equal)
    if scopes is not None:
        query = query.where(lessons.c.scope.in_(scopes))
    return [
        LessonKey(row.id, ModelKey(row.scope, row.model))
        for row in connection.execute(query.order_by(lessons.c.id.desc()).limit(limit).offset(offset))
    ]


def entry(connection: Connection, lesson_id: int) -> Entry:
    columns = (lessons.c[name] for name in Lesson._fields)
    lesson = Lesson(*connection.execute(select(*columns).where(lessons.c.id == lesson_id)).one())
    belongs = examples.c.lesson_id == lesson_id
    first = select(examples.c.text, examples.c.label, examples.c.active).where(belongs).order_by(examples.c.id)
    return Entry(lesson_id, lesson, *connection.execute(first.limit(1)).one())


def imports_on_account(connection: Connection, account_id: int) -> list[LessonKey]:
    query = select(lessons.c.id, lessons.c.scope, lessons.c.model).filter_by(account_id=account_id)
    rows = connection.execute(query.where(lessons.c.source.is_not(None)))
    return [LessonKey(row.id, ModelKey(row.scope, row.model)) for row in rows]


def number(connection: Connection, key: ModelKey) -> int:
    return connection.scalar(select(func.count()).select_from(lessons).filter_by(**key._asdict())) or 0


def usage(connection: Connection, column: Literal["scope", "account_id"], value: int) -> Usage:
    """Of the lessons that count against a quota."""
    return Usage(*(int(total or 0) for total in connection.execute(_USAGE[column], {"value": value}).one()))


def usage_of(connection: Connection, lesson_ids: Sequence[int]) -> Usage:
    parts = [connection.execute(_SUMS.where(lessons.c.id.in_(part))).one() for part in chunks(lesson_ids)]
    return Usage(*(sum(int(part[column] or 0) for part in parts) for column in (0, 1)))


def remove(connection: Connection, lesson_ids: Sequence[int]) -> None:
    example_rows.delete_of_lessons(connection, lesson_ids)
    for part in chunks(lesson_ids):
        connection.execute(delete(lessons).where(lessons.c.id.in_(part)))


def anonymise(connection: Connection, person_id: int, account_id: int) -> None:
    """Take a person's id and name off their lessons, which then count against `account_id`."""
    connection.execute(update(lessons).filter_by(teacher_id=person_id).values(teacher_id=0, teacher_name=None))
    connection.execute(update(lessons).filter_by(account_id=person_id).values(account_id=account_id))


def move(connection: Connection, old_scope: int, new_scope: int) -> None:
    _move(connection, (lessons, examples), old_scope, new_scope)


def move_counts(connection: Connection, old_scope: int, new_scope: int) -> None:
    """Only into a scope that has none."""
    _move(connection, (segments, word_counts), old_scope, new_scope)


def scored_feedback(connection: Connection, scope: int | None, model: str) -> list[Scored]:
    """The standing corrections of one scope, or of all."""
    day = (lessons.c.created_at // 86400).label("day")
    alike = (day, examples.c.label, lessons.c.predicted, lessons.c.predicted_unsure, lessons.c.starter_predicted)
    query = (
        select(*alike, func.count())
        .join_from(lessons, examples)
        .where(lessons.c.model == model, lessons.c.predicted.is_not(None), examples.c.active)
    )
    if scope is not None:
        query = query.where(lessons.c.scope == scope)
    return [Scored(*row) for row in connection.execute(query.group_by(*alike).order_by(day))]


def _move(connection: Connection, tables: Sequence[Table], old_scope: int, new_scope: int) -> None:
    for table in tables:
        connection.execute(update(table).where(table.c.scope == old_scope).values(scope=new_scope))
