"""Files going out: taught examples, and a file with verdicts added."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from moodbayes.classifier.counting import BATCH_TEXTS
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.files import Row, Rows, write_rows
from moodbayes.files.reading import CHAT_COLUMN
from moodbayes.services.core import Core
from moodbayes.services.people import Actor
from moodbayes.storage import examples


def export(core: Core, scope: int, actor: Actor, path: Path) -> int:
    actor.must_teach(scope)
    with core.database.read() as connection:
        return write_rows(path, ["label", "text"], ((e.label, e.text) for e in examples.of_scope(connection, scope)))


def export_all(core: Core, path: Path) -> int:
    with core.database.read() as connection:
        rows = (
            (example.label, example.text, scope)
            for scope in examples.scopes(connection)
            for example in examples.of_scope(connection, scope)
        )
        return write_rows(path, ["label", "text", CHAT_COLUMN], rows)


def judge_rows(
    core: Core, scope: int, rows: Iterable[Row], progress: Progress = no_progress
) -> Iterator[tuple[Row, Verdict]]:
    """A batch at a time, so that memory does not grow with the file."""
    model, remaining = core.models.get(scope), iter(rows)
    while batch := list(islice(remaining, BATCH_TEXTS)):
        yield from zip(batch, model.classify([row.text for row in batch]), strict=True)
        progress(len(batch))


def add_verdicts(core: Core, scope: int, rows: Rows, path: Path, progress: Progress = no_progress) -> int:
    judged = (
        [*row.cells, verdict.label, round(verdict.confidence, 3), "yes" if verdict.unsure else "no"]
        for row, verdict in judge_rows(core, scope, rows, progress)
    )
    return write_rows(path, [*rows.header, "verdict", "confidence", "unsure"], judged)
