"""Judging a text, saying why, and remembering it for long enough to be corrected."""

import re
import time
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Explained, Model, Verdict
from moodbayes.errors import RefusalError
from moodbayes.files.limits import MAX_TEXT_LENGTH
from moodbayes.services.people import Subject
from moodbayes.services.reasons import Reason, key_words, reasons_for, rival_of
from moodbayes.services.tagging import tags_of
from moodbayes.storage.schema import ModelKey
from moodbayes.storage.submissions import LaterVerdict, Submission
from moodbayes.store.store import Store

_SENTENCE = re.compile(r"\S.*?(?:[。！？；\n]+|[.!?]+(?=\s)|$)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    words: list[str]
    may_keep: bool
    """Neither the author nor the one who asked has opted out."""
    tag: Label | None
    models: tuple[weakref.ref[Model], ...]
    """Those that made it."""


@dataclass(frozen=True)
class Explanation:
    text: str
    verdict: Verdict
    scored: Verdict
    """By the counts alone, which differs from `verdict` for a taught text."""
    rival: Label
    reasons: list[Reason]
    """Strongest first, for or against."""
    sentences: list[tuple[str, Verdict]]
    """Empty unless they disagree."""
    base_is_starter: bool


def must_fit(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise RefusalError("That text is longer than {most:,} characters.", most=MAX_TEXT_LENGTH)


def must_all_fit(texts: Iterable[str]) -> None:
    must_fit(max(texts, key=len, default=""))


def classify(store: Store, key: ModelKey, texts: Sequence[str]) -> list[Verdict]:
    must_all_fit(texts)
    return store.models.get(key).classify(texts)


class Question(NamedTuple):
    key: ModelKey
    subject: Subject
    asker_id: int | None = None


def judge(store: Store, questions: Sequence[Question]) -> list[Judgement]:
    """Texts that `must_fit` has passed. Chats that have taught nothing share a model, so theirs are scored together."""
    by_model: dict[Model, list[Question]] = defaultdict(list)
    for question in questions:
        by_model[store.models.get(question.key)].append(question)
    judged = {
        question: _judgement(store, question, model, explained)
        for model, theirs in by_model.items()
        for question, explained in zip(theirs, model.explain_many([each.subject.text for each in theirs]), strict=True)
    }
    return [judged[question] for question in questions]


def still_holds(store: Store, question: Question, judged: Judgement) -> bool:
    """Whether nothing has been taught, and nobody has opted out or in, that would change it."""
    models = _references(store.models.get(question.key), store.tag_model(question.key.scope))
    return (models, _may_keep(store, question)) == (judged.models, judged.may_keep)


def _references(*models: Model | None) -> tuple[weakref.ref[Model], ...]:
    return tuple(weakref.ref(model) for model in models if model)


def _may_keep(store: Store, question: Question) -> bool:
    return not any(map(store.lookups.has_opted_out, {question.subject.author_id, question.asker_id}))


def _judgement(store: Store, question: Question, model: Model, explained: Explained) -> Judgement:
    (key, subject, _), (verdict, _, evidence) = question, explained
    words = [] if verdict.taught or verdict.label == "neutral" else key_words(verdict, evidence)
    models = _references(model, store.tag_model(key.scope))
    return Judgement(verdict, words, _may_keep(store, question), tags_of(store, key.scope, [subject.text])[0], models)


def judge_watched(store: Store, question: Question) -> tuple[Verdict, Label | None] | None:
    """And its tag, without key words. None if the author or the sender has opted out."""
    if not _may_keep(store, question):
        return None
    texts = [question.subject.text]
    return store.models.get(question.key).classify(texts)[0], tags_of(store, question.key.scope, texts)[0]


def explain(store: Store, key: ModelKey, text: str) -> Explanation:
    must_fit(text)
    model = store.models.get(key)
    verdict, scored, evidence = model.explain(text)
    parts = [part.strip() for part in _SENTENCE.findall(text)]
    sentences = list(zip(parts, model.classify(parts), strict=True))
    mixed = len({judged.label for _, judged in sentences if not judged.unsure}) > 1
    base_is_starter = bool(model.layers.starter.segments) and not model.layers.shared.examples.any()
    reasons = reasons_for(scored, evidence)
    return Explanation(
        evidence[0].text if evidence else text,
        verdict,
        scored,
        rival_of(scored),
        reasons,
        sentences if mixed else [],
        base_is_starter,
    )


class Asked(NamedTuple):
    """Where a verdict was asked for, and by whom."""

    chat_id: int
    message_id: int
    thread_id: int | None
    asker_id: int | None


def remember(store: Store, asked: Asked, verdict_message_id: int, subject: Subject, judged: Judgement) -> None:
    """Never blocks."""
    chat_id, message_id, thread_id, asker_id = asked
    if judged.may_keep:
        kept = asker_id, subject.author_id, fingerprint(subject.text), judged.verdict.confidence, subject.text, False
    else:
        kept = None if asker_id == subject.author_id else asker_id, None, 0, 1.0, "", True
    store.buffer.add(Submission(chat_id, message_id, verdict_message_id, int(time.time()), *kept, thread_id))


def note_unkept_verdict(store: Store, chat_id: int, sender_id: int, message_id: int) -> None:
    """So that a bare /feedback does not reach past it to an older text. Never blocks."""
    store.buffer.add(LaterVerdict(chat_id, sender_id, message_id))


def recall(store: Store, chat_id: int, /, before: int | None = None, **equal: int) -> Submission | None:
    """The newest submission in the chat with this `asker_id`, `message_id` or `verdict_message_id`."""
    with store.buffer.snapshot() as snapshot:
        found = snapshot.latest_submission(chat_id, store.kept_since(), before, **equal)
    return found if found and found.text else None
