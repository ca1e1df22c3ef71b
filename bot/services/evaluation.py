"""How good the model is: on files, on held-out data, and on the feedback it got."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from moodbayes.classifier.batches import batches
from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label, Labels
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.ranking import RankedTerm, Ranking
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.classifier.tuned.telling import is_telling
from moodbayes.errors import RefusalError
from moodbayes.services.people import Actor
from moodbayes.storage import examples, held_out, lessons, state, suggestions
from moodbayes.storage.lessons import Scored
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store.store import Store

_SPARE_TERMS = 300


class Compared(NamedTuple):
    """The same messages, judged by the taught model and by the starter alone."""

    taught: Report
    starter: Report | None
    disagreements: int = 0
    """How many messages only one of the two got right."""

    @property
    def clear_gain(self) -> int:
        """How many more the taught model got right; 0 where chance could explain it, by McNemar's test at 95%."""
        gain = self.taught.right - self.starter.right if self.starter else 0
        return gain if abs(gain) - 1 > 1.96 * sqrt(self.disagreements) else 0


@dataclass(frozen=True)
class Stats:
    all_chats: bool
    """Whether the feedback figures cover every chat or this one."""
    kept: Compared | None
    """On the file registered with `evaluate --keep`."""
    shipped: Report | None
    """The starter's own test figures, when no file is registered."""
    feedback: Compared
    timeline: list[tuple[date, int, int]]
    """Each day's corrections: how many had been judged right, and how many there were."""
    starter_examples: int
    shared_examples: int
    chat_examples: int
    all_examples: int | None
    words: int
    features: int
    suggestions: int


def evaluate(
    store: Store, key: ModelKey, texts: Sequence[str], labels: Sequence[Label], progress: Progress = no_progress
) -> Report:
    """Scores every row, and counts those that the model was taught, since they flatter it."""
    fingerprints = list(map(fingerprint, texts))
    with store.read() as connection:
        model = store.models.load(connection, key).model
        layers = {key, key._replace(scope=SHARED)}
        stored = [e for layer in layers for e in examples.matching(connection, layer, list(set(fingerprints)))]
    taught = {example.fingerprint for example in stored if example.active}
    among = tuple(dict.fromkeys((*model.labels, *labels)))
    report = replace(Report.empty(among), learned=sum(each in taught for each in fingerprints))
    for part in batches(texts):
        report += model.evaluate(texts[part], labels[part], among)
        progress(part.stop - part.start)
    return report


def against_starter(store: Store, key: ModelKey, texts: Sequence[str], labels: Sequence[Label]) -> Compared | None:
    """On the texts that were not taught. None if nothing was."""
    with store.read() as connection:
        loaded = store.models.load(connection, key)
    if not loaded.starter or not (loaded.model.layers.chat.segments or loaded.model.layers.shared.segments):
        return None
    outcomes = Counter[tuple[Label, Label, Label]]()
    for part in batches(texts):
        judged = zip(
            labels[part], loaded.model.classify(texts[part]), loaded.starter.classify(texts[part]), strict=True
        )
        outcomes.update((label, new.label, old.label) for label, new, old in judged if not new.taught)
    return _compare(
        loaded.model.labels,
        [Scored(0, label, new, False, old, number) for (label, new, old), number in outcomes.items()],
    )


def keep(store: Store, key: ModelKey, texts: Sequence[str], labels: Sequence[Label]) -> None:
    with store.write() as connection:
        held_out.replace(connection, key, list(zip(map(fingerprint, texts), labels, texts, strict=True)))


def ranking(
    store: Store, key: ModelKey, number: int, label: Label | None, *, own: bool = False, all_words: bool = False
) -> list[RankedTerm]:
    """The best words of the whole model that the scope uses, or of its `own` lessons.

    Unless `all_words` are wanted, the tuned recipe's ranking leaves out filler.
    """
    with store.read() as connection:
        loaded = store.models.load(connection, key)
        words = store.models.vocabularies(connection, loaded)
    recipe = loaded.model.recipe
    ranked = Ranking(recipe, words.own if own else words.whole)
    if all_words or loaded.definition.recipe["name"] != "tuned":
        return ranked.top(number, label)
    terms = [term for term in ranked.top(number + _SPARE_TERMS, label) if is_telling(term.term)]
    if own and loaded.starter:
        # A few corrections of mixed reviews can make a word of praise lean to negative, which is not how it is read.
        read_as = map(loaded.model.score, (term.term for term in terms))
        terms = list(
            islice(
                (
                    term
                    for term, verdict in zip(terms, read_as, strict=True)
                    if verdict.unsure or verdict.label == term.leans
                ),
                number,
            )
        )
    return terms[:number]


def must_see_stats(actor: Actor) -> None:
    if not (actor.is_admin or actor.is_operator):
        raise RefusalError("Only this chat's admins can do that.")


def stats(store: Store, key: ModelKey, actor: Actor) -> Stats:
    must_see_stats(actor)
    # In a group, members would read an operator's answer too.
    all_chats = actor.is_operator and key.scope in (SHARED, actor.id)
    with store.read() as connection:
        loaded = store.models.load(connection, key)
        words = store.models.vocabularies(connection, loaded).whole
        kept = held_out.for_model(connection, key)
        card = state.starter_card(connection) if loaded.starter and not kept else None
        scored = lessons.scored_feedback(connection, None if all_chats else key.scope, key.model)
        all_examples = examples.active_total(connection) if all_chats else None
        waiting = suggestions.number(connection, store.kept_since(), chat_id=key.scope)
    model, layers = loaded.model, loaded.model.layers
    features = layers.starter.plus(*layers.shared.segments, *layers.chat.segments).features
    return Stats(
        all_chats,
        _score_kept(model, loaded.starter, kept) if kept else None,
        _shipped_figures(model.labels, card) if card else None,
        _compare(model.labels, scored),
        _timeline(scored),
        int(layers.starter.examples.sum()),
        int(layers.shared.examples.sum()),
        int(layers.chat.examples.sum()),
        all_examples,
        words.size,
        len(features.merged()) or words.size,
        waiting,
    )


def _score_kept(model: Model, starter: Model | None, kept: Sequence[held_out.HeldOut]) -> Compared:
    fair = [row for row in kept if not row.learned]
    texts = [row.text for row in fair]
    first_guesses = [verdict.label for verdict in starter.classify(texts)] if starter else [None] * len(fair)
    compared = _compare(
        model.labels,
        [
            Scored(0, row.label, verdict.label, verdict.unsure, first_guess, 1)
            for row, verdict, first_guess in zip(fair, model.classify(texts), first_guesses, strict=True)
        ],
    )
    return compared._replace(taught=replace(compared.taught, learned=len(kept) - len(fair)))


def _shipped_figures(labels: Labels, card: dict[str, Any]) -> Report:
    reports = (Report(labels, figures["confusion"], figures["unsure"]) for figures in card["test"].values())
    return sum(reports, Report.empty(labels))


def _compare(labels: Labels, scored: Sequence[Scored]) -> Compared:
    taught = _report(labels, ((row.label, row.predicted, row.number) for row in scored))
    starter = _report(
        labels, ((row.label, row.starter_predicted, row.number) for row in scored if row.starter_predicted)
    )
    unsure = sum(row.number for row in scored if row.unsure)
    disagreements = sum(row.number for row in scored if (row.predicted, row.starter_predicted).count(row.label) == 1)
    return Compared(
        replace(taught, unsure=unsure), starter if 0 < starter.total == taught.total else None, disagreements
    )


def _report(labels: Labels, outcomes: Iterable[tuple[str, str, int]]) -> Report:
    confusion = np.zeros((len(labels), len(labels)), np.int64)
    for actual, predicted, number in outcomes:
        confusion[labels.index(actual), labels.index(predicted)] += number
    return Report(labels, confusion.tolist())


def _timeline(scored: Sequence[Scored]) -> list[tuple[date, int, int]]:
    days: dict[int, tuple[int, int]] = {}
    for row in scored:
        right, total = days.get(row.day, (0, 0))
        days[row.day] = right + row.number * (row.label == row.predicted), total + row.number
    return [(date(1970, 1, 1) + timedelta(days=day), right, total) for day, (right, total) in days.items()]
