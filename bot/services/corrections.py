"""/feedback: who may teach which text, and what the lesson changed."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.counting import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Model, Verdict
from moodbayes.errors import RefusalError
from moodbayes.services import ledger
from moodbayes.services.core import Core
from moodbayes.services.people import Actor, Subject
from moodbayes.services.verdicts import must_fit
from moodbayes.storage import examples, lessons, suggestions
from moodbayes.storage.examples import Example
from moodbayes.storage.schema import SHARED
from moodbayes.storage.suggestions import Suggestion

_MOVES_SHOWN = 4


class Move(NamedTuple):
    """A word's place in the ranking; None where it had no counts."""

    term: str
    before: int | None
    after: int | None


@dataclass(frozen=True)
class Correction:
    scope: int
    subject: Subject
    label: Label
    before: Verdict
    after: Verdict
    """By the counts alone, although the text itself now gets `label` by exact match."""
    lesson_id: int | None
    """None if the text had been taught so already."""
    moves: list[Move]


def correct(
    core: Core, scope: int, actor: Actor, subject: Subject, label: Label, receipt: int | None = None
) -> Correction:
    actor.must_teach(scope)
    _must_be_learnable(core, scope, actor, subject)
    text = subject.text
    offered = Example(fingerprint(text), label, weight=0, imported=False, text=text)
    with core.database.write(receipt) as connection:
        loaded = core.models.load(connection, scope)
        old = loaded.model
        [before] = old.classify([text])
        suggestions.settle(connection, scope, offered.fingerprint)
        planned = ledger.plan(loaded, [offered], examples.matching(connection, scope, [offered.fingerprint]))
        if not planned.new:
            return Correction(scope, subject, label, before, before, None, [])
        [fresh] = planned.untaught.classify([text]) if planned.replaced else [before]
        starter = core.models.starter
        lesson = lessons.Lesson(
            scope,
            int(time.time()),
            actor.id,
            actor.name,
            subject.author_id,
            predicted=fresh.label,
            predicted_unsure=fresh.unsure,
            starter_predicted=starter.classify([text])[0].label if starter else None,
        )
        lesson_id = ledger.record(connection, loaded, lesson, planned)
    new = old.plus(planned.change, into_chat=scope != SHARED)
    after = new.explain(text).scored
    return Correction(scope, subject, label, before, after, lesson_id, _moves(old, new, text))


def suggest(core: Core, chat_id: int, actor: Actor, subject: Subject, label: Label, receipt: int | None = None) -> None:
    """A member's correction. It changes no counts until an admin accepts it."""
    _must_be_learnable(core, chat_id, actor, subject)
    now, most = int(time.time()), core.settings.limits.pending_suggestions
    new = Suggestion(chat_id, now, actor.id or 0, subject.author_id, fingerprint(subject.text), label, subject.text)
    with core.database.write(receipt) as connection:
        suggestions.save(connection, new)
        if suggestions.number(connection, chat_id, core.kept_since(), suggester_id=new.suggester_id) > most:
            raise RefusalError("You have {most} suggestions waiting. Let the admins /review those first.", most=most)


def own_messages_only(core: Core, chat_id: int) -> bool:
    return core.settings.privacy.own_messages_only or core.lookups.chat(chat_id).own_only


def must_not_have_opted_out(core: Core, actor: Actor) -> None:
    if core.lookups.has_opted_out(actor.id):
        raise RefusalError("You have opted out, so I keep nothing of yours. /privacy lets you opt back in.")


def _must_be_learnable(core: Core, scope: int, actor: Actor, subject: Subject) -> None:
    must_fit(subject.text)
    if not subject.text.strip():
        raise RefusalError("There is no text to learn from.")
    if subject.author_id == actor.id or not actor.is_admin:
        must_not_have_opted_out(core, actor)
    if core.lookups.has_opted_out(subject.author_id):
        raise RefusalError("That message's author has opted out, so I won't learn from it.")
    if subject.author_id == actor.id:
        return
    if scope == SHARED:
        raise RefusalError("Someone else's message can teach only the chat it is in. Use /feedback for that.")
    if own_messages_only(core, scope) and not subject.offered_by_author:
        raise RefusalError("Here I learn only from messages that their own author corrects.")


def _moves(old: Model, new: Model, text: str) -> list[Move]:
    """Of the text's words, those whose scores changed most for their size, if their places changed too."""
    terms = [term for term in dict.fromkeys(new.recipe.terms([text])[0]) if term.strip()]
    before, after = old.ranking.scores(terms), new.ranking.scores(terms)
    change = np.abs(np.nan_to_num(after) - np.nan_to_num(before)) / (1 + np.nan_to_num(np.fmax(before, after)))
    shown = (-change).argsort(kind="stable")[:_MOVES_SHOWN]
    moves = map(
        Move, [terms[index] for index in shown], old.ranking.places(before[shown]), new.ranking.places(after[shown])
    )
    return [move for move in moves if move.before != move.after]
