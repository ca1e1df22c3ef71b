"""Has teaching helped? Corrections cannot tell, being mostly mistakes, but a few random messages can.

Only messages on which the taught model and the starter disagree are asked about, since the rest make no difference.
"""

import time
from math import comb
from typing import NamedTuple

from moodbayes.classifier.hashing import fingerprint
from moodbayes.classifier.labels import Label
from moodbayes.errors import RefusalError
from moodbayes.services import chats as chat_rules
from moodbayes.services.keeping import kept_since
from moodbayes.services.people import Actor
from moodbayes.storage import chats, kept_messages, lessons, submissions
from moodbayes.storage.schema import SENTIMENT, ModelKey
from moodbayes.store.store import Store

QUESTIONS, FEWEST_MESSAGES, FEWEST_QUESTIONS = 20, 20, 5
_MOST_MESSAGES = 2000


class Disputed(NamedTuple):
    key: int
    """From its text, so that the order is random but the same at each tap."""
    text: str
    taught: Label
    starter: Label


class Sample(NamedTuple):
    size: int
    disputed: list[Disputed]


class Outcome(NamedTuple):
    asked: int = 0
    taught_right: int = 0
    starter_right: int = 0
    disputed_share: float = 0
    at: int = 0

    @property
    def gain(self) -> float:
        """In accuracy over all messages."""
        return self.disputed_share * (self.taught_right - self.starter_right) / max(self.asked, 1)

    @property
    def is_clear(self) -> bool:
        """By the sign test, at 1 in 10."""
        decided, fewer = self.taught_right + self.starter_right, min(self.taught_right, self.starter_right)
        return 20 * sum(comb(decided, number) for number in range(fewer + 1)) < 1 << decided


def sample(store: Store, chat_id: int, actor: Actor, until: int) -> Sample:
    actor.must_teach(chat_id)
    with store.read() as connection:
        loaded = store.models.load(connection, ModelKey(chat_id))
        if store.kept_days(chat_id):
            found = kept_messages.between(connection, chat_id, kept_since(store, chat_id), until, newest=_MOST_MESSAGES)
            texts = [each.text for each in found]
        else:
            # What was sent before the last lesson and left uncorrected would flatter the taught model.
            last = [
                lessons.entry(connection, each.id).lesson.created_at
                for each in lessons.newest(connection, [chat_id], limit=1, model=SENTIMENT)
            ]
            texts = submissions.texts_between(
                connection, chat_id, max(store.kept_since(), 0, *last), until, _MOST_MESSAGES
            )
    texts = list({fingerprint(text): text for text in texts if text.strip()}.values())
    if loaded.starter is None:
        return Sample(0, [])
    judged = zip(texts, loaded.model.classify(texts), loaded.starter.classify(texts), strict=True)
    fair = [
        Disputed(fingerprint(text) & 0xFFFFFFFF, text, new.label, old.label)
        for text, new, old in judged
        if not new.taught
    ]
    return Sample(len(fair), sorted(each for each in fair if each.taught != each.starter))


def answer(
    store: Store, chat_id: int, actor: Actor, until: int, so_far: Outcome, key: int, label: Label | None
) -> tuple[Outcome, Disputed | None]:
    """Count the answer, if any, and give the next question. After the last, only the outcome is saved."""
    size, disputed = sample(store, chat_id, actor, until)
    if not disputed:
        raise RefusalError("I no longer have those messages. Send /stats again.")
    outcome = so_far._replace(disputed_share=len(disputed) / size, at=int(time.time()))
    if label and (asked := next((each for each in disputed if each.key == key), None)):
        outcome = outcome._replace(
            asked=outcome.asked + 1,
            taught_right=outcome.taught_right + (label == asked.taught),
            starter_right=outcome.starter_right + (label == asked.starter),
        )
    if outcome.asked < QUESTIONS and (following := next((each for each in disputed if each.key > key), None)):
        return outcome, following
    if outcome.asked:
        with store.write() as connection:
            chat_rules.save(connection, chats.read(connection, chat_id)._replace(spot_check=list(outcome)))
    return outcome, None


def latest(store: Store, chat_id: int) -> Outcome | None:
    saved = store.lookups.chat(chat_id).spot_check
    return Outcome._make(saved) if saved else None
