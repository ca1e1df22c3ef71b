"""What a file sent in chat can be used for. Each use reads it afresh, so nothing of it is kept in between."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from moodbayes.classifier.labels import Label
from moodbayes.classifier.metrics import Report
from moodbayes.errors import Phrase, RefusalError
from moodbayes.files import FileError, ReadOptions, read_labelled, read_rows
from moodbayes.services import evaluation, exports, imports
from moodbayes.services.people import Actor
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

_SAMPLES = 3


@dataclass(frozen=True)
class Preview:
    size: int
    samples: list[tuple[str, Label | None]]
    labels: dict[Label, int] = field(default_factory=dict)
    notes: list[Phrase] = field(default_factory=list)
    unlabelled_because: Phrase | None = None


@dataclass
class Upload:
    """A file in a folder of its own, where the process working on it records its progress."""

    path: Path
    options: ReadOptions
    max_scratch_bytes: int | None
    """How much the work on it may write beside it."""
    _done: int = 0

    def advance(self, rows: int) -> None:
        self._done += rows
        # Sparse and atomic: the file's size is the number of rows done.
        with self._progress_file.open("ab") as file:
            file.truncate(self._done)
        written = (
            each.stat().st_size for each in self.path.parent.iterdir() if each not in (self.path, self._progress_file)
        )
        if self.max_scratch_bytes and sum(written) > self.max_scratch_bytes:
            raise RefusalError("The result would be too large for me to make here. Split the file, or save it as CSV.")

    def rows_done(self) -> int:
        return self._progress_file.stat().st_size if self._progress_file.exists() else 0

    @property
    def _progress_file(self) -> Path:
        return self.path.with_name(self.path.name + ".progress")


def preview(upload: Upload) -> Preview:
    try:
        read = read_labelled(upload.path, upload.options)
    except FileError as error:
        rows = iter(read_rows(upload.path, upload.options))
        samples: list[tuple[str, Label | None]] = [(row.text, None) for row in islice(rows, _SAMPLES)]
        if not samples:
            raise
        return Preview(len(samples) + sum(1 for _ in rows), samples, unlabelled_because=error)
    samples = list(islice(zip(read.texts, read.labels, strict=True), _SAMPLES))
    return Preview(len(read.texts), samples, Counter(read.labels), read.notes)


def train(store: Store, key: ModelKey, actor: Actor, upload: Upload, receipt: int | None) -> imports.Imported:
    read = read_labelled(upload.path, upload.options)
    return imports.learn_all(store, key, actor, read.texts, read.labels, upload.path.name, receipt, upload.advance)


def evaluate(store: Store, key: ModelKey, upload: Upload) -> Report:
    read = read_labelled(upload.path, upload.options)
    return evaluation.evaluate(store, key, read.texts, read.labels, upload.advance)


def classify(store: Store, key: ModelKey, upload: Upload) -> Path:
    suffix = upload.path.suffix.lower()
    target = upload.path.with_name(
        f"{upload.path.stem}.verdicts{suffix if suffix in ('.tsv', '.xlsx', '.jsonl') else '.csv'}"
    )
    exports.add_verdicts(store, key, read_rows(upload.path, upload.options), target, upload.advance)
    return target
