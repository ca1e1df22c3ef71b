"""Keeping a chat's messages for a while, where its admins have turned insights on."""

import time

from moodbayes.errors import RefusalError
from moodbayes.insights.messages import Message
from moodbayes.services.windows import DAY
from moodbayes.storage.kept_messages import KeptMessage
from moodbayes.store.store import Store

KEPT_LENGTH = 1000
USUAL_DAYS = 14
_SUPERGROUPS_FROM = 10**12


def kept_since(store: Store, chat_id: int) -> int:
    """Older messages are past their time, deleted yet or not."""
    if days := store.kept_days(chat_id):
        return int(time.time()) - days * DAY
    if not store.settings.privacy.max_insight_days:
        raise RefusalError(
            "Whoever runs this bot does not let it keep a chat's messages. Send me an export of the chat instead."
        )
    if chat_id > 0:
        raise RefusalError(
            "That is for a group. Choose one with /groups, or send me a chat export or a file of reviews."
        )
    raise RefusalError("For that I need to keep this chat's messages for a while. Turn on Insights in /settings.")


def link_to(message: KeptMessage) -> str | None:
    """It opens for the group's members only. Telegram has no links into a basic group.

    >>> link_to(KeptMessage(-1000000001234, 7, 0, 3, 5, None, "", 0))
    'https://t.me/c/1234/3/7'
    """
    channel = -message.chat_id - _SUPERGROUPS_FROM
    if channel < 0 or message.message_id < 0:
        return None
    return "/".join(map(str, filter(None, ("https://t.me/c", channel, message.topic_id, message.message_id))))


def as_message(kept: KeptMessage) -> Message:
    return Message(kept.text, author=str(kept.sender_id), link=link_to(kept))
