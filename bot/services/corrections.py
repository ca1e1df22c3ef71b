"""/feedback: who may teach which text, and what the lesson changed."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.recipe import Recipe
from moodbayes.classifier.tuned.telling import is_telling
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.errors import RefusalError
from moodbayes.services.people import Actor, Subject
from moodbayes.services.quotas import Quota
from moodbayes.services.reasons import key_words
from moodbayes.services.verdicts import must_fit
from moodbayes.storage import lessons, suggestions
from moodbayes.storage.database import Connection
from moodbayes.storage.examples import Example
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.storage.suggestions import Suggestion
from moodbayes.store.learning import LessonPlan
from moodbayes.store.store import Store

_MOVES_SHOWN, _NOTABLE_PLACES = 3, 1000
# A person may have suggestions waiting in this many chats' worth, so that making groups gains them no room.
_CHATS_OF_SUGGESTIONS = 10


class Move(NamedTuple):
    """A word's place in the ranking; None where it had no counts."""

    word: str
    before: int | None
    after: int | None


@dataclass(frozen=True)
class Correction:
    scope: int
    model: str
    subject: Subject
    label: Label
    before: Verdict
    after: Verdict
    """By the counts alone, although the text itself now gets `label` by exact match."""
    lesson_id: int | None
    """None if the text had been taught so already."""
    moves: list[Move]
    words: list[str]
    """Those that now point to the label."""


def correct(
    store: Store, key: ModelKey, actor: Actor, subject: Subject, label: Label, receipt: int | None = None
) -> Correction:
    scope, text = key.scope, subject.text
    actor.must_teach(scope)
    _must_be_learnable(store, scope, actor, subject)
    offered = Example(fingerprint(text), label, weight=0, imported=False, text=text)

    def make_plans(connection: Connection) -> list[_CorrectionPlan]:
        return [_CorrectionPlan(store, connection, key, offered)]

    with store.write_planned(make_plans, receipt) as (connection, [plan]):
        suggestions.settle(connection, scope, offered.fingerprint)
        if not plan.new:
            return Correction(*key, subject, label, plan.before, plan.before, None, [], [])
        Quota(store.settings.limits, connection, scope, actor, for_file=False).require(plan.usage)
        lesson = lessons.Lesson(
            scope,
            int(time.time()),
            actor.id,
            actor.name,
            subject.author_id,
            predicted=plan.predicted.label,
            predicted_unsure=plan.predicted.unsure,
            starter_predicted=plan.starter_predicted,
            account_id=actor.account_id,
        )
        lesson_id = plan.save(connection, lesson)
    model = plan.loaded.model.plus(plan.change, into_chat=scope != SHARED)
    moves = _moves(model.recipe, plan.words, plan.words.plus(plan.change.words), text)
    _, after, evidence = model.explain(text)
    words = [] if label == "neutral" else key_words(replace(after, label=label), evidence)
    return Correction(*key, subject, label, plan.before, after, lesson_id, moves, words)


class _CorrectionPlan(LessonPlan):
    """With how the text was judged before it was learned."""

    def __init__(self, store: Store, connection: Connection, key: ModelKey, offered: Example) -> None:
        loaded, texts = store.models.load(connection, key), [offered.text]
        super().__init__(store, connection, loaded, [offered])
        self.words = store.models.vocabularies(connection, loaded).whole
        [self.before] = loaded.model.classify(texts)
        [self.predicted] = self.untaught.classify(texts) if self.replaced else [self.before]
        self.starter_predicted = loaded.starter.classify(texts)[0].label if loaded.starter else None


def suggest(
    store: Store, chat_id: int, actor: Actor, subject: Subject, label: Label, receipt: int | None = None
) -> None:
    """A member's correction. It changes no counts until an admin accepts it."""
    _must_be_learnable(store, chat_id, actor, subject)
    now, most = int(time.time()), store.settings.limits.pending_suggestions
    new = Suggestion(chat_id, now, actor.id or 0, subject.author_id, fingerprint(subject.text), label, subject.text)
    with store.write(receipt) as connection:
        suggestions.save(connection, new)
        in_chat = suggestions.number(connection, store.kept_since(), suggester_id=new.suggester_id, chat_id=chat_id)
        in_all = suggestions.number(connection, store.kept_since(), suggester_id=new.suggester_id)
        if in_chat > most or in_all > most * _CHATS_OF_SUGGESTIONS:
            raise RefusalError("You have {most} suggestions waiting. Let the admins review those first.", most=most)


def own_messages_only(store: Store, chat_id: int) -> bool:
    return store.settings.privacy.own_messages_only or store.lookups.chat(chat_id).own_only


def must_not_have_opted_out(store: Store, actor: Actor) -> None:
    if store.lookups.has_opted_out(actor.id):
        raise RefusalError("You have opted out, so I keep nothing of yours. /privacy lets you opt back in.")


def _must_be_learnable(store: Store, scope: int, actor: Actor, subject: Subject) -> None:
    must_fit(subject.text)
    if not subject.text.strip():
        raise RefusalError("There is no text to learn from.")
    if subject.author_id == actor.id or not actor.is_admin:
        must_not_have_opted_out(store, actor)
    if store.lookups.has_opted_out(subject.author_id):
        raise RefusalError("That message's author has opted out, so I won't learn from it.")
    if subject.author_id == actor.id:
        return
    if scope == SHARED:
        raise RefusalError("Someone else's message can teach only the chat it is in. Use /feedback for that.")
    if own_messages_only(store, scope) and not subject.offered_by_author:
        raise RefusalError("Here I learn only from messages that their own author corrects.")


def _moves(recipe: Recipe, old_words: Vocabulary, new_words: Vocabulary, text: str) -> list[Move]:
    """Of the text's words, those whose scores changed most for their size, if they really moved."""
    words = [word for word in dict.fromkeys(recipe.words([text])[0]) if word.strip() and is_telling(word)]
    old, new = Ranking(recipe, old_words), Ranking(recipe, new_words)
    before, after = old.scores(words), new.scores(words)
    change = np.abs(np.nan_to_num(after) - np.nan_to_num(before)) / (1 + np.nan_to_num(np.fmax(before, after)))
    shown = (-change).argsort(kind="stable")[:_MOVES_SHOWN]
    moves = map(Move, [words[index] for index in shown], old.places(before[shown]), new.places(after[shown]))
    return [move for move in moves if _has_really_moved(*move[1:])]


def _has_really_moved(before: int | None, after: int | None) -> bool:
    """Its place is halved, or it enters among the first."""
    return after is not None and (2 * after <= before if before else after <= _NOTABLE_PLACES)
