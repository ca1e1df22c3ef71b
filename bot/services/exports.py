"""Files going out: taught examples, and a file with verdicts added."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from moodbayes.classifier.batches import BATCH_CHARACTERS, BATCH_TEXTS
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.files import Row, Rows, write_rows
from moodbayes.files.reading import CHAT_COLUMN
from moodbayes.services.people import Actor
from moodbayes.storage import examples
from moodbayes.storage.schema import SENTIMENT, ModelKey
from moodbayes.store.store import Store


def export(store: Store, key: ModelKey, actor: Actor, path: Path, scratch: Path | None = None) -> int:
    actor.must_teach(key.scope)
    with store.read() as connection:
        rows = ((example.label, example.text) for example in examples.of_scope(connection, key))
        return write_rows(path, ["label", "text"], rows, scratch)


def export_all(store: Store, path: Path, scratch: Path) -> int:
    with store.read() as connection:
        rows = (
            (example.label, example.text, key.scope)
            for key in sorted(examples.keys(connection))
            if key.model == SENTIMENT
            for example in examples.of_scope(connection, key)
        )
        return write_rows(path, ["label", "text", CHAT_COLUMN], rows, scratch)


def judge_rows(
    store: Store, key: ModelKey, rows: Iterable[Row], progress: Progress = no_progress
) -> Iterator[tuple[Row, Verdict]]:
    """A batch at a time, so that memory does not grow with the file."""
    model, remaining = store.models.get(key), iter(rows)
    while batch := _next_batch(remaining):
        yield from zip(batch, model.classify([row.text for row in batch]), strict=True)
        progress(len(batch))


def add_verdicts(store: Store, key: ModelKey, rows: Rows, path: Path, progress: Progress = no_progress) -> int:
    """`path` is in a scratch folder."""
    judged = (
        [*row.cells, verdict.label, round(verdict.confidence, 3), "yes" if verdict.unsure else "no"]
        for row, verdict in judge_rows(store, key, rows, progress)
    )
    return write_rows(path, [*rows.header, "verdict", "confidence", "unsure"], judged)


def _next_batch(rows: Iterator[Row]) -> list[Row]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += sum(map(len, row.cells))
        if len(batch) == BATCH_TEXTS or characters > BATCH_CHARACTERS:
            break
    return batch
