"""React mode: an emoji on watched messages that plainly praise or complain."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cachetools import TTLCache
from telegram import Bot, MessageEntity, ReactionType, ReactionTypeEmoji
from telegram.constants import ReactionEmoji
from telegram.error import BadRequest

from moodbayes.chat.declarations import Listener
from moodbayes.chat.events import VerdictEvent
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import retry
from moodbayes.chat.unasked import UnaskedSends
from moodbayes.services import reactions
from moodbayes.storage.schema import ModelKey

# Sad, not thumbs-down: the bot reports a mood and does not disapprove of a complaint.
_REACTIONS = {"positive": ReactionEmoji.THUMBS_UP, "negative": ReactionEmoji.CRYING_FACE}
_LINKS = (MessageEntity.URL, MessageEntity.TEXT_LINK)


@dataclass
class _Listed:
    by_chat: TTLCache[int, Sequence[ReactionType]] = field(default_factory=lambda: TTLCache(1024, 600))


async def react(runtime: Runtime, bot: Bot, event: VerdictEvent) -> None:
    message, chat_id, sends = event.message, event.message.chat.id, runtime.state(UnaskedSends)
    if event.asked or (await runtime.chat(chat_id)).mode != "react" or not sends.has_room(chat_id):
        return
    has_link = any(entity.type in _LINKS for entity in (*message.entities, *message.caption_entities))
    with sends.waiting(chat_id):
        if await runtime.read(reactions.deserves_one, ModelKey(chat_id), event.text, event.verdict, has_link=has_link):
            allowed, reaction = await _listed_reactions(runtime, bot, chat_id), _REACTIONS[event.verdict.label]
            if not allowed or ReactionTypeEmoji(reaction) in allowed:
                with suppress(BadRequest):  # The chat may allow none, or the message may be gone.
                    await retry(lambda: message.set_reaction(reaction))


async def _listed_reactions(runtime: Runtime, bot: Bot, chat_id: int) -> Sequence[ReactionType]:
    """Empty where the chat allows all, and where it allows none: python-telegram-bot reads both alike."""
    known = runtime.state(_Listed).by_chat
    listed = known.get(chat_id)
    if listed is None:
        listed = known[chat_id] = (await retry(lambda: bot.get_chat(chat_id))).available_reactions or ()
    return listed


REACT = Listener(event=VerdictEvent, hear=react)
