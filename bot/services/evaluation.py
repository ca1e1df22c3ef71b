"""How good the model is: on files, on held-out data, and on the feedback it got."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from moodbayes.classifier.counting import batches, fingerprint
from moodbayes.classifier.labels import LABELS, Label
from moodbayes.classifier.metrics import NO_REPORT, Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.ranking import RankedTerm
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.errors import RefusalError
from moodbayes.services.core import Core
from moodbayes.services.people import Actor
from moodbayes.storage import examples, held_out, lessons, state, suggestions
from moodbayes.storage.lessons import Scored
from moodbayes.storage.schema import SHARED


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
    core: Core, scope: int, texts: Sequence[str], labels: Sequence[Label], progress: Progress = no_progress
) -> Report:
    """Scores every row, and counts those that the model was taught, since they flatter it."""
    prints = list(map(fingerprint, texts))
    with core.database.read() as connection:
        model = core.models.load(connection, scope).model
        stored = [e for layer in {SHARED, scope} for e in examples.matching(connection, layer, list(set(prints)))]
    taught = {example.fingerprint for example in stored if example.active}
    report = replace(NO_REPORT, learned=sum(key in taught for key in prints))
    for part in batches(texts):
        report += model.evaluate(texts[part], labels[part])
        progress(part.stop - part.start)
    return report


def keep(core: Core, scope: int, texts: Sequence[str], labels: Sequence[Label]) -> None:
    with core.database.write() as connection:
        held_out.replace(connection, scope, list(zip(map(fingerprint, texts), labels, texts, strict=True)))


def rankings(core: Core, scope: int, number: int, label: Label | None) -> tuple[list[RankedTerm], list[RankedTerm]]:
    """The best terms of what the chat taught, and of the whole model that it uses."""
    model = core.models.get(scope)
    return model.chat_ranking.top(number, label), model.ranking.top(number, label)


def must_see_stats(actor: Actor) -> None:
    if not (actor.is_admin or actor.is_operator):
        raise RefusalError("Only this chat's admins can do that.")


def stats(core: Core, scope: int, actor: Actor) -> Stats:
    must_see_stats(actor)
    # In a group, members would read an operator's answer too.
    all_chats = actor.is_operator and scope in (SHARED, actor.id)
    with core.database.read() as connection:
        model = core.models.load(connection, scope).model
        kept = held_out.for_model(connection, scope)
        card = None if kept else state.starter_card(connection)
        scored = lessons.scored_feedback(connection, None if all_chats else scope)
        all_examples = examples.active_total(connection) if all_chats else None
        waiting = suggestions.number(connection, scope, core.kept_since())
    starter, layers = core.models.starter, model.layers
    starter_examples = int(starter.layers.base.examples.sum()) if starter else 0
    return Stats(
        all_chats,
        _score_kept(model, starter, kept) if kept else None,
        _shipped_figures(card) if card else None,
        _compare(scored),
        _timeline(scored),
        starter_examples,
        int(layers.base.examples.sum()) - starter_examples,
        int(layers.chat.examples.sum()),
        all_examples,
        int(layers.whole.terms.sizes.sum()),
        int(layers.whole.features.sizes.sum()),
        waiting,
    )


def _score_kept(model: Model, starter: Model | None, kept: Sequence[held_out.HeldOut]) -> Compared:
    fair = [row for row in kept if not row.learned]
    texts = [row.text for row in fair]
    first_guesses = [verdict.label for verdict in starter.classify(texts)] if starter else [None] * len(fair)
    compared = _compare(
        [
            Scored(0, row.label, verdict.label, verdict.unsure, first_guess, 1)
            for row, verdict, first_guess in zip(fair, model.classify(texts), first_guesses, strict=True)
        ]
    )
    return compared._replace(taught=replace(compared.taught, learned=len(kept) - len(fair)))


def _shipped_figures(card: dict[str, Any]) -> Report:
    return sum((Report(figures["confusion"], figures["unsure"]) for figures in card["test"].values()), NO_REPORT)


def _compare(scored: Sequence[Scored]) -> Compared:
    taught = _report((row.label, row.predicted, row.number) for row in scored)
    starter = _report((row.label, row.starter_predicted, row.number) for row in scored if row.starter_predicted)
    unsure = sum(row.number for row in scored if row.unsure)
    disagreements = sum(row.number for row in scored if (row.predicted, row.starter_predicted).count(row.label) == 1)
    return Compared(
        replace(taught, unsure=unsure), starter if 0 < starter.total == taught.total else None, disagreements
    )


def _report(outcomes: Iterable[tuple[str, str, int]]) -> Report:
    confusion = np.zeros((len(LABELS), len(LABELS)), np.int64)
    for actual, predicted, number in outcomes:
        confusion[LABELS.index(actual), LABELS.index(predicted)] += number
    return Report(confusion.tolist())


def _timeline(scored: Sequence[Scored]) -> list[tuple[date, int, int]]:
    days: dict[int, tuple[int, int]] = {}
    for row in scored:
        right, total = days.get(row.day, (0, 0))
        days[row.day] = right + row.number * (row.label == row.predicted), total + row.number
    return [(date(1970, 1, 1) + timedelta(days=day), right, total) for day, (right, total) in days.items()]
