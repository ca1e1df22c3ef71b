"""What a set of messages is about, judged by a scope's model. Nothing is stored."""

from collections.abc import Sequence
from datetime import datetime

from moodbayes.classifier.model import Verdict
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.errors import Phrase
from moodbayes.files.chats.log import telegram_user_id
from moodbayes.insights.findings import Findings
from moodbayes.insights.messages import Message
from moodbayes.services.tagging import tags_of
from moodbayes.services.verdicts import must_all_fit
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store


def find(
    store: Store,
    key: ModelKey,
    messages: Sequence[Message],
    themes: int | None = None,
    since: datetime | None = None,
    progress: Progress = no_progress,
    *,
    only_since: bool = False,
) -> tuple[Findings, list[Phrase]]:
    """And notes on what was left out."""
    from moodbayes.insights.analysis import analyse  # The bot's own process has no use for it.

    must_all_fit(message.text for message in messages)
    model, notes, unreported = store.models.get(key), [], len(messages)
    if authors := opted_out_authors(store, messages):
        number = sum(message.author in authors for message in messages)
        notes.append(Phrase("Messages left out because their authors opted out: {number:,}.", number=number))
        messages = [Message("") if message.author in authors else message for message in messages]
    if store.tag_model(key.scope):
        their_tags = tags_of(store, key.scope, [message.text for message in messages])
        messages = [each._replace(tag=tag) if tag else each for each, tag in zip(messages, their_tags, strict=True)]

    def classify(texts: Sequence[str]) -> list[Verdict]:
        nonlocal unreported
        progress(min(len(texts), unreported))  # The messages come first, and then parts of them.
        unreported = max(unreported - len(texts), 0)
        return model.classify(texts)

    return analyse(messages, classify, themes=themes, since=since, only_since=only_since), notes


def opted_out_authors(store: Store, messages: Sequence[Message]) -> set[str]:
    """A Telegram export says who wrote what, so opting out holds there too."""
    authors = {message.author for message in messages if message.author}
    return {author for author in authors if store.lookups.has_opted_out(telegram_user_id(author))}
