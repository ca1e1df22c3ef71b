"""The Python API: classify, learn and evaluate without Telegram."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from moodbayes.classifier.labels import Label
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.ranking import RankedTerm
from moodbayes.classifier.sentiment import SENTIMENTS, parse_sentiment
from moodbayes.errors import MoodbayesError
from moodbayes.services import corrections, evaluation, history, imports, verdicts
from moodbayes.services.people import LOCAL_OPERATOR, Subject
from moodbayes.settings import load_settings
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store.store import Store


class Analyzer:
    """The model in a database, which is created with the starter if it is new. Safe to share between threads.

    `chat` selects a chat's layer; without it, methods use the shared model.
    """

    def __init__(self, db: str | Path | None = None, *, config: str | Path | None = None) -> None:
        self._store = Store(load_settings(config, db))

    def classify(self, text: str, *, chat: int = SHARED) -> Verdict:
        return verdicts.classify(self._store, ModelKey(chat), [text])[0]

    def classify_many(self, texts: Iterable[str], *, chat: int = SHARED) -> list[Verdict]:
        if isinstance(texts, str):
            raise TypeError("classify_many takes several texts; use classify for one.")
        return verdicts.classify(self._store, ModelKey(chat), list(texts))

    def explain(self, text: str, *, chat: int = SHARED) -> list[tuple[str, float]]:
        """The text's words, strongest first, with their log odds for the verdict against the runner-up."""
        return [(reason.word, reason.weight) for reason in verdicts.explain(self._store, ModelKey(chat), text).reasons]

    def learn(self, text: str, label: str, *, chat: int = SHARED) -> bool:
        """Correct one text, as /feedback does. False if it had been taught so already."""
        correction = corrections.correct(
            self._store, ModelKey(chat), LOCAL_OPERATOR, Subject(text, None), _label(label)
        )
        return correction.lesson_id is not None

    def train(self, examples: Iterable[tuple[str, str]], *, chat: int = SHARED) -> int:
        """Learn pairs of text and label in one transaction; say how many were new."""
        return imports.learn_all(self._store, ModelKey(chat), LOCAL_OPERATOR, *_columns(examples), "Python").learned

    def undo(self, *, chat: int = SHARED) -> int:
        """Take back the latest `learn` or `train`; say how many examples that was."""
        return history.undo_last(self._store, [chat], LOCAL_OPERATOR).lesson.example_count

    def evaluate(self, examples: Iterable[tuple[str, str]], *, chat: int = SHARED) -> Report:
        return evaluation.evaluate(self._store, ModelKey(chat), *_columns(examples))

    def features(self, number: int = 20, label: str | None = None, *, chat: int = SHARED) -> list[RankedTerm]:
        return evaluation.ranking(self._store, ModelKey(chat), number, _label(label) if label else None)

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
    pairs = list(examples)
    labels = {typed: _label(typed) for typed in {typed for _, typed in pairs}}
    return [text for text, _ in pairs], [labels[typed] for _, typed in pairs]
