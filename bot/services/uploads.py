"""What a file sent in chat can be used for. Each use reads it afresh, so nothing of it is kept in between."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from moodbayes import memory
from moodbayes.classifier.labels import Label
from moodbayes.classifier.metrics import Report
from moodbayes.errors import Phrase, RefusalError
from moodbayes.files import Choice, FileError, ReadOptions, read_labelled, read_rows
from moodbayes.files.chats.log import telegram_user_id
from moodbayes.files.dates import typed_date
from moodbayes.files.messages import read_messages
from moodbayes.insights.findings import Findings
from moodbayes.services import corrections, evaluation, exports, imports, reports, tags
from moodbayes.services.exports import VerdictWords
from moodbayes.services.people import UNKNOWN_AUTHOR, Actor, Subject
from moodbayes.services.review import WORTH_REVIEW
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

_SAMPLES, _DOUBTFUL_ROWS = 3, 20
_RETURNED_AS = {".tsv": ".tsv", ".jsonl": ".jsonl", ".xlsx": ".xlsx", ".xls": ".xlsx", ".ods": ".xlsx"}


@dataclass(frozen=True)
class Preview:
    size: int
    samples: list[tuple[str, Label | None]]
    notes: list[Phrase]
    other_texts: list[Choice]
    """Other columns that could be the texts."""
    labels: dict[Label, int] = field(default_factory=dict)
    label_choices: list[Choice] = field(default_factory=list)
    """Answers to what must be settled before it can be trained on."""
    label_fault: Phrase | None = None
    """What no answer would settle."""


@dataclass
class Upload:
    """A file in a folder of its own, where the process working on it records its progress."""

    path: Path
    options: ReadOptions
    since: str | None
    """The date, as typed, before and after which a report compares."""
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
    rows = read_rows(upload.path, upload.options)
    layout, label_choices, label_fault = rows.layout, [], None
    other_texts = layout.columns.other_texts(layout.text) if not layout.table.chat else []
    if not layout.table.chat:
        try:
            read = read_labelled(upload.path, upload.options)
        except FileError as error:
            label_choices, label_fault = list(error.choices), None if error.choices else error
        else:
            samples = islice(zip(read.texts, read.labels, strict=True), _SAMPLES)
            return Preview(len(read.texts), list(samples), read.notes, other_texts, Counter(read.labels))
    texts = (row.text for row in rows if row.text.strip())
    if not (first := list(islice(texts, _SAMPLES))):
        raise label_fault or RefusalError("There is no text to report on.")
    size = len(first) + sum(1 for _ in texts)
    return Preview(size, [(text, None) for text in first], rows.notes, other_texts, {}, label_choices, label_fault)


def report(store: Store, key: ModelKey, upload: Upload) -> tuple[Findings, list[Phrase]]:
    since = None if upload.since is None else typed_date(upload.since, upload.options.date_order)
    messages, notes = read_messages(upload.path, upload.options)
    memory.prepare_for_a_report()
    findings, left_out = reports.find(store, key, messages, since=since, progress=upload.advance)
    return findings, notes + left_out


def doubtful_rows(
    store: Store, key: ModelKey, actor: Actor, upload: Upload, from_row: int | None
) -> dict[int, Subject]:
    """The least certain, by their places in the file and in that order. With `from_row`: that, and those after it."""
    rows, only_own = read_rows(upload.path, upload.options), corrections.own_messages_only(store, key.scope)
    chat, doubtful = rows.layout.table.chat, list[tuple[float, int, Subject]]()
    for place, (row, verdict, _) in enumerate(exports.judge_rows(store, key, rows)):
        if place == from_row or (place >= (from_row or 0) and verdict.confidence < WORTH_REVIEW and not verdict.taught):
            # A table's rows are its sender's, as in an import. A chat's are their writers'.
            author = telegram_user_id(chat.turns[place].sender_id) or UNKNOWN_AUTHOR if chat else actor.id
            may_be_learned = not store.lookups.has_opted_out(author) and (author == actor.id or not only_own)
            if may_be_learned and any(map(str.isalpha, row.text)):
                doubtful.append(
                    (-1 if place == from_row else verdict.confidence, place, Subject(str(row.text), author))
                )
    chosen: dict[str, tuple[int, Subject]] = {}
    for _, place, subject in sorted(doubtful):
        if len(chosen) < _DOUBTFUL_ROWS:
            chosen.setdefault(subject.text, (place, subject))
    return dict(sorted(chosen.values()))


def train(store: Store, key: ModelKey, actor: Actor, upload: Upload, receipt: int | None) -> imports.Imported:
    if read_rows(upload.path, upload.options).layout.table.chat:
        raise RefusalError("A chat export holds other people's messages, so I don't learn it whole.")
    read = read_labelled(upload.path, upload.options)
    if upload.options.tags:
        rows = list(zip(read.texts, read.labels, strict=True))
        return tags.learn_all(store, key.scope, actor, rows, upload.path.name, receipt, upload.advance)
    return imports.learn_all(store, key, actor, read.texts, read.labels, upload.path.name, receipt, upload.advance)


def evaluate(store: Store, key: ModelKey, upload: Upload) -> tuple[Report, evaluation.Compared | None]:
    read = read_labelled(upload.path, upload.options)
    figures = evaluation.evaluate(store, key, read.texts, read.labels, upload.advance)
    return figures, evaluation.against_starter(store, key, read.texts, read.labels)


def classify(store: Store, key: ModelKey, upload: Upload, words: VerdictWords) -> tuple[Path, dict[Label, int]]:
    suffix = _RETURNED_AS.get(upload.path.suffix.lower(), ".csv")
    target = upload.path.with_name(f"{upload.path.stem}.verdicts{suffix}")
    words = VerdictWords() if suffix == ".jsonl" else words  # That is for programs.
    return target, exports.add_verdicts(
        store, key, read_rows(upload.path, upload.options), target, words, upload.advance
    )
