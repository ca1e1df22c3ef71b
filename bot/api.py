"""The Python API: classify, learn and evaluate without Telegram."""

import time
from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from moodbayes import columns
from moodbayes.classifier.labels import Label
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.ranking import RankedTerm
from moodbayes.classifier.sentiment import SENTIMENTS, parse_sentiment
from moodbayes.columns import Table
from moodbayes.errors import MoodbayesError
from moodbayes.services import corrections, evaluation, history, imports, tagging, verdicts
from moodbayes.services import tags as tag_lessons
from moodbayes.services.people import LOCAL_OPERATOR, Subject
from moodbayes.settings import load_settings
from moodbayes.storage.memory_database import IN_MEMORY, MemoryDatabase
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store.store import Store

if TYPE_CHECKING:
    from moodbayes.reports.mood_report import MoodReport


class Analyzer:
    """The model in a database, which is created with the starter if it is new. Safe to share between threads.

    With ":memory:" for `db`, nothing is written to disk.
    `chat` selects a chat's layer; without it, methods use the shared model.
    """

    def __init__(self, db: str | Path | None = None, *, config: str | Path | None = None) -> None:
        self._store = Store(load_settings(config, db), database=MemoryDatabase() if db == IN_MEMORY else None)

    def classify(self, text: str, *, chat: int = SHARED) -> Verdict:
        return verdicts.classify(self._store, ModelKey(chat), [columns.text(text)])[0]

    def classify_many(self, texts: Iterable[str], *, chat: int = SHARED) -> list[Verdict]:
        return verdicts.classify(self._store, ModelKey(chat), columns.texts(texts))

    def verdict_table(self, texts: Iterable[str], *, chat: int = SHARED) -> Table:
        """A row for each text, with a column of tags where there are any."""
        given = columns.texts(texts)
        found = self.classify_many(given, chat=chat)
        table = {name: list(map(attrgetter(name), found)) for name in ("label", "confidence", "unsure")}
        table |= {label: [verdict.probabilities[label] for verdict in found] for label in SENTIMENTS}
        return table | {"tag": self.tag_many(given, chat=chat)} if self._store.tag_model(chat) else table

    def tally_table(self, chat: int, period: str = "30d") -> Table:
        """What the bot has counted in a chat, by hour or day and topic. `period` is typed as for /mood."""
        from moodbayes.services import mood, windows

        header, rows = mood.table(self._store, chat, windows.parse(self._store, chat, period, time.time(), None, 30))
        return {name: [row[at] for row in rows] for at, name in enumerate(header)}

    def tag_many(self, texts: Iterable[str], *, chat: int = SHARED) -> list[str | None]:
        """Each text's tag, or None where none fits."""
        return tagging.tags_of(self._store, chat, columns.texts(texts))

    def explain(self, text: str, *, chat: int = SHARED) -> list[tuple[str, float]]:
        """The text's words, strongest first, with their log odds for the verdict against the runner-up."""
        reasons = verdicts.explain(self._store, ModelKey(chat), columns.text(text)).reasons
        return [(reason.word, reason.weight) for reason in reasons]

    def learn(self, text: str, label: str, *, chat: int = SHARED) -> bool:
        """Correct one text, as /feedback does. False if it had been taught so already."""
        correction = corrections.correct(
            self._store, ModelKey(chat), LOCAL_OPERATOR, Subject(columns.text(text), None), _label(label)
        )
        return correction.lesson_id is not None

    def train(self, examples: Iterable[tuple[str, str]], *, chat: int = SHARED, tags: bool = False) -> int:
        """Learn pairs of text and label, or of text and tag, in one transaction; say how many were new."""
        if tags:
            pairs = list(zip(*columns.pairs(examples), strict=True))
            return tag_lessons.learn_all(self._store, chat, LOCAL_OPERATOR, pairs, "Python").learned
        return imports.learn_all(self._store, ModelKey(chat), LOCAL_OPERATOR, *_columns(examples), "Python").learned

    def undo(self, *, chat: int = SHARED) -> int:
        """Take back the latest `learn` or `train`; say how many examples that was."""
        return history.undo_last(self._store, [chat], LOCAL_OPERATOR).lesson.example_count

    def evaluate(self, examples: Iterable[tuple[str, str]], *, chat: int = SHARED, tags: bool = False) -> Report:
        if tags:
            return tag_lessons.evaluate(self._store, chat, *columns.pairs(examples))
        return evaluation.evaluate(self._store, ModelKey(chat), *_columns(examples))

    def features(
        self, number: int = 20, label: str | None = None, *, chat: int = SHARED, all_words: bool = False
    ) -> list[RankedTerm]:
        return evaluation.ranking(
            self._store, ModelKey(chat), number, _label(label) if label else None, all_words=all_words
        )

    def report(
        self,
        source: str | Path | Iterable[str],
        dates: Iterable[object] | None = None,
        topics: Iterable[str | None] | None = None,
        *,
        themes: int | None = None,
        since: date | str | None = None,
        chat: int = SHARED,
        **reading: Any,
    ) -> "MoodReport":
        """On the file at a path, or on texts with their dates and topics. `reading` takes the command line's flags."""
        from moodbayes.files import ReadOptions
        from moodbayes.files.dates import typed_date
        from moodbayes.files.messages import messages_of, read_messages
        from moodbayes.reports.mood_report import MoodReport
        from moodbayes.services import reports

        options, title = ReadOptions(**{name: str(value) for name, value in reading.items()}), ""  # type: ignore[arg-type]
        start = None if since is None else typed_date(str(since), options.date_order)
        if isinstance(source, str | Path):
            if dates is not None or topics is not None:
                raise MoodbayesError("A file brings its own dates and topics; see date_column and topic_column.")
            title, (messages, notes) = Path(source).name, read_messages(Path(source), options)
        else:
            messages, notes = messages_of(source, dates, topics, options.date_order)
        findings, left_out = reports.find(self._store, ModelKey(chat), messages, themes, start)
        return MoodReport(findings, title, notes + left_out)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _label(typed: str) -> Label:
    label = parse_sentiment(str(typed))
    if label is None:
        raise MoodbayesError(f"A label must be one of {', '.join(SENTIMENTS)}, and comes after its text.")
    return label


def _columns(examples: Iterable[tuple[str, str]]) -> tuple[list[str], list[Label]]:
    texts, typed = columns.pairs(examples)
    labels = {each: _label(each) for each in set(typed)}
    return texts, [labels[each] for each in typed]
