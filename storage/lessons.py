"""Who taught what and when, and how the model had judged it."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from moodbayes.storage import examples as example_rows
from moodbayes.storage.schema import examples, lessons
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


class Entry(NamedTuple):
    """A line of /history. The text, label and state are those of the lesson's first example."""

    id: int
    lesson: Lesson
    size: int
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


_INSERT = insert(lessons).returning(lessons.c.id)


def add(connection: Connection, lesson: Lesson) -> int:
    lesson_id: int = connection.execute(_INSERT, lesson._asdict()).scalar_one()
    return lesson_id


def newest(
    connection: Connection,
    scopes: Sequence[int] | None,
    *,
    limit: int | None = None,
    offset: int = 0,
    **equal: int | None,
) -> Sequence[tuple[int, int]]:
    """The id and scope of lessons in `scopes` (None for all) whose columns have the given values, newest first."""
    query = select(lessons.c.id, lessons.c.scope).filter_by(**equal)
    if scopes is not None:
        query = query.where(lessons.c.scope.in_(scopes))
    return [
        (row.id, row.scope)
        for row in connection.execute(query.order_by(lessons.c.id.desc()).limit(limit).offset(offset))
    ]


def entry(connection: Connection, lesson_id: int) -> Entry:
    columns = (lessons.c[name] for name in Lesson._fields)
    lesson = Lesson(*connection.execute(select(*columns).where(lessons.c.id == lesson_id)).one())
    belongs = examples.c.lesson_id == lesson_id
    size = connection.execute(select(func.count()).where(belongs)).scalar_one()
    first = select(examples.c.text, examples.c.label, examples.c.active).where(belongs).order_by(examples.c.id)
    return Entry(lesson_id, lesson, size, *connection.execute(first.limit(1)).one())


def remove(connection: Connection, lesson_ids: Sequence[int]) -> None:
    example_rows.delete_of_lessons(connection, lesson_ids)
    for part in chunks(lesson_ids):
        connection.execute(delete(lessons).where(lessons.c.id.in_(part)))


def anonymise(connection: Connection, teacher_id: int) -> None:
    query = update(lessons).where(lessons.c.teacher_id == teacher_id).values(teacher_id=0, teacher_name=None)
    connection.execute(query)


def move(connection: Connection, old_scope: int, new_scope: int) -> None:
    for table in (lessons, examples):
        connection.execute(update(table).where(table.c.scope == old_scope).values(scope=new_scope))


def scored_feedback(connection: Connection, scope: int | None) -> list[Scored]:
    """The standing corrections of one scope, or of all."""
    day = (lessons.c.created_at // 86400).label("day")
    alike = (day, examples.c.label, lessons.c.predicted, lessons.c.predicted_unsure, lessons.c.starter_predicted)
    query = (
        select(*alike, func.count())
        .join_from(lessons, examples)
        .where(lessons.c.predicted.is_not(None), examples.c.active)
    )
    if scope is not None:
        query = query.where(lessons.c.scope == scope)
    return [Scored(*row) for row in connection.execute(query.group_by(*alike).order_by(day))]
