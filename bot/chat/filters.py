"""python-telegram-bot filters by mood and by tag.

A filter cannot wait, so a handler in an earlier group judges the message off the event loop, and filters look it up.
"""

import logging
from collections.abc import Callable
from functools import partial
from time import monotonic

from telegram import Message, Update
from telegram.ext.filters import MessageFilter

from moodbayes.chat.events import VerdictEvent
from moodbayes.chat.messages import command_in, sender_id, subject_of
from moodbayes.chat.prejudged import Prejudged
from moodbayes.chat.runtime import Runtime
from moodbayes.classifier.labels import Label
from moodbayes.errors import MoodbayesError
from moodbayes.services import verdicts
from moodbayes.services.tags import tag_name
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import ModelKey

logger = logging.getLogger("moodbayes")


class Filters:
    """None of them matches a command, or the words of someone who has opted out."""

    def __init__(self, runtime: Runtime, on_first_use: Callable[[], None]) -> None:
        self._runtime = runtime
        self._on_first_use = on_first_use
        self.is_in_use = False

    def negative(self, confidence: float | None = None) -> MessageFilter:
        """Negative with at least this probability or, without one, not unsure."""
        return self._mood("negative", confidence)

    def neutral(self, confidence: float | None = None) -> MessageFilter:
        return self._mood("neutral", confidence)

    def positive(self, confidence: float | None = None) -> MessageFilter:
        return self._mood("positive", confidence)

    def tag(self, *names: str) -> MessageFilter:
        """Any of these tags in any letter case or, without names, any tag."""
        wanted = {tag_name(name).casefold() for name in names}
        return self._filter(
            f"tag{names}", lambda event: event.tag is not None and (not wanted or event.tag.casefold() in wanted)
        )

    def verdict_of(self, message: Message) -> VerdictEvent | None:
        """What the filters saw, for a handler that they have just let through."""
        judged, subject = self._runtime.state(Prejudged).get(message), subject_of(message)
        return VerdictEvent(message, subject.text, judged.verdict, judged.tag, False) if judged and subject else None

    async def judge_ahead(self, update: Update) -> None:
        runtime, message, began = self._runtime, update.effective_message, monotonic()
        subject = subject_of(message)
        if not (message and subject) or command_in(message):
            return
        sender = sender_id(message)
        runtime.state(Prejudged).drop(message)
        if not runtime.settings.serves(sender, message.chat.id):
            return
        try:
            verdicts.must_fit(subject.text)
            judged = await runtime.read_in_batch(
                verdicts.judge, verdicts.Question(ModelKey(message.chat.id), subject, sender)
            )
        except (MoodbayesError, StorageError) as error:
            logger.error("A message could not be judged for the filters: %s", error)
            return
        if judged.may_keep and not runtime.withdrawals.since(began, sender, subject.author_id):
            runtime.state(Prejudged).put(message, judged)

    def _mood(self, label: Label, confidence: float | None) -> MessageFilter:
        if confidence is not None and not 0 <= confidence <= 1:
            raise MoodbayesError(f"A confidence is from 0 to 1, such as 0.8, not {confidence}.")
        return self._filter(f"{label}({confidence or ''})", partial(_has_mood, label, confidence))

    def _filter(self, name: str, test: Callable[[VerdictEvent], bool]) -> MessageFilter:
        if not self.is_in_use:
            self.is_in_use = True
            self._on_first_use()
        return _VerdictFilter(f"moodbayes.{name}", self, test)


class _VerdictFilter(MessageFilter):
    def __init__(self, name: str, filters: Filters, test: Callable[[VerdictEvent], bool]) -> None:
        super().__init__(name)
        self._filters, self._test = filters, test

    def filter(self, message: Message) -> bool:
        event = self._filters.verdict_of(message)
        return event is not None and self._test(event)


def _has_mood(label: Label, confidence: float | None, event: VerdictEvent) -> bool:
    verdict = event.verdict
    return verdict.label == label and (not verdict.unsure if confidence is None else verdict.confidence >= confidence)
