"""The admins' queue: members' suggestions first, then the submitted texts that the model was least sure of."""

from dataclasses import dataclass
from math import inf
from typing import Literal

from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.errors import RefusalError
from moodbayes.services import corrections
from moodbayes.services.people import Actor, Subject
from moodbayes.storage import submissions, suggestions
from moodbayes.storage.schema import ModelKey
from moodbayes.storage.submissions import Submission
from moodbayes.storage.suggestions import Suggestion
from moodbayes.store.store import Store

Kind = Literal["suggestion", "submission"]
# Verdicts surer than this are not worth an admin's time.
WORTH_REVIEW = 0.8


@dataclass(frozen=True)
class Item:
    kind: Kind
    key: int
    text: str
    verdict: Verdict
    proposed: Label
    votes: dict[Label, int]
    waiting: int
    """Suggestions in the queue."""


def next_item(store: Store, chat_id: int, actor: Actor) -> Item | None:
    actor.must_teach(chat_id)
    since = store.kept_since()
    whose = {"author_id": actor.id} if corrections.own_messages_only(store, chat_id) else {}
    with store.buffer.snapshot() as snapshot:
        connection = snapshot.connection
        model = store.models.load(connection, ModelKey(chat_id)).model
        if found := suggestions.oldest(connection, chat_id, since):
            key, suggestion = found
            votes = suggestions.votes(connection, chat_id, suggestion.fingerprint)
            [verdict] = model.classify([suggestion.text])
            waiting = suggestions.number(connection, since, chat_id=chat_id)
            return Item("suggestion", key, suggestion.text, verdict, max(votes, key=votes.__getitem__), votes, waiting)
        if submission := snapshot.least_certain(chat_id, since, WORTH_REVIEW, **whose):
            [verdict] = model.classify([submission.text])
            return Item("submission", submission.message_id, submission.text, verdict, verdict.label, {}, 0)
    return None


def decide(
    store: Store, chat_id: int, actor: Actor, kind: Kind, key: int, label: Label | None, receipt: int | None = None
) -> corrections.Correction | None:
    """Teach the item with `label`, or skip it for good if that is None."""
    actor.must_teach(chat_id)
    item = _find(store, chat_id, kind, key)
    if label:
        offered = isinstance(item, Suggestion) and item.suggester_id == item.author_id
        subject = Subject(item.text, item.author_id, offered_by_author=offered)
        return corrections.correct(store, ModelKey(chat_id), actor, subject, label, receipt)
    with store.write(receipt) as connection:
        suggestions.settle(connection, chat_id, item.fingerprint)
        submissions.mark_reviewed(connection, chat_id, item.fingerprint)
    return None


def _find(store: Store, chat_id: int, kind: Kind, key: int) -> Suggestion | Submission:
    with store.buffer.snapshot() as snapshot:
        connection = snapshot.connection
        if kind == "suggestion":
            if found := suggestions.oldest(connection, chat_id, store.kept_since(), id=key):
                return found[1]
        elif submission := snapshot.least_certain(chat_id, store.kept_since(), inf, message_id=key):
            return submission
    raise RefusalError("That one has been dealt with or has expired. Send /review for the next.")
