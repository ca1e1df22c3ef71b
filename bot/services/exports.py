"""Files going out: taught examples, and a file with verdicts added."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from moodbayes.classifier.batches import BATCH_CHARACTERS, BATCH_TEXTS
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.files import Row, Rows, write_rows
from moodbayes.files.labelled import CHAT_COLUMN
from moodbayes.files.writing import Cells
from moodbayes.services.people import Actor
from moodbayes.services.tagging import Tagged, tagger
from moodbayes.storage import examples
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store


class VerdictWords(NamedTuple):
    """What the added columns say."""

    header: tuple[str, str, str, str] = ("verdict", "confidence", "unsure", "tag")
    labels: Mapping[Label, str] = dict(zip(SENTIMENTS, SENTIMENTS, strict=True))
    no_and_yes: tuple[str, str] = ("no", "yes")


def export(store: Store, key: ModelKey, actor: Actor, path: Path, scratch: Path | None = None) -> int:
    actor.must_teach(key.scope)
    with store.read() as connection:
        rows = ((example.label, example.text) for example in examples.of_scope(connection, key))
        return write_rows(path, ["label", "text"], rows, scratch)


def export_all(store: Store, model: str, path: Path, scratch: Path) -> int:
    with store.read() as connection:
        rows = (
            (example.label, example.text, key.scope)
            for key in sorted(examples.keys(connection))
            if key.model == model
            for example in examples.of_scope(connection, key)
        )
        return write_rows(path, ["label", "text", CHAT_COLUMN], rows, scratch)


def judge_rows(
    store: Store, key: ModelKey, rows: Iterable[Row], progress: Progress = no_progress
) -> Iterator[tuple[Row, Verdict, Tagged | None]]:
    """A batch at a time, so that memory does not grow with the file."""
    model, remaining, tag = store.models.get(key), iter(rows), tagger(store, key.scope)
    while batch := _next_batch(remaining):
        texts = [row.text for row in batch]
        yield from zip(batch, model.classify(texts), tag(texts) if tag else [None] * len(batch), strict=True)
        progress(len(batch))


def add_verdicts(
    store: Store,
    key: ModelKey,
    rows: Rows,
    path: Path,
    words: VerdictWords,
    progress: Progress = no_progress,
    scratch: Path | None = None,
) -> Counter[Label]:
    """Without `scratch`, `path` is in a scratch folder. A row without text gets no verdict."""
    counts, added = Counter[Label](), words.header if tagger(store, key.scope) else words.header[:-1]

    def judged() -> Iterator[Cells]:
        for row, verdict, tagged in judge_rows(store, key, rows, progress):
            if not row.text.strip():
                yield [*row.cells, *("" for _ in added)]
                continue
            counts[verdict.label] += 1
            yield [
                *row.cells,
                words.labels[verdict.label],
                round(verdict.confidence, 3),
                words.no_and_yes[verdict.unsure],
                *([tagged.tag or ""] if tagged else []),
            ]

    write_rows(path, [*rows.header, *added], judged(), scratch)
    return counts


def _next_batch(rows: Iterator[Row]) -> list[Row]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += sum(map(len, row.cells))
        if len(batch) == BATCH_TEXTS or characters > BATCH_CHARACTERS:
            break
    return batch
