"""Group messages that nobody asked about. They are tallied, never stored or learned."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cachetools import LRUCache, TTLCache
from telegram import MessageEntity, ReactionType, ReactionTypeEmoji
from telegram.constants import ReactionEmoji
from telegram.error import BadRequest

from moodbayes.chat.declarations import UpdateAction
from moodbayes.chat.messages import subject_of, topic_of
from moodbayes.chat.request import Request
from moodbayes.chat.sending import retry
from moodbayes.classifier.model import Verdict
from moodbayes.commands.alerts import PendingAlerts
from moodbayes.commands.verdicts import is_first_delivery, judge, verdict_reply
from moodbayes.services import (
    chats,
    mood,
    reactions,
    verdicts,
)
from moodbayes.services.people import Subject

# Sad, not thumbs-down: the bot reports a mood and does not disapprove of a complaint.
_REACTIONS = {"positive": ReactionEmoji.THUMBS_UP, "negative": ReactionEmoji.CRYING_FACE}
_LINKS = (MessageEntity.URL, MessageEntity.TEXT_LINK)
# A group takes 20 messages a minute. Past this backlog, messages are only tallied and answers to commands get through.
_MAX_WAITING = 5


@dataclass
class _Watching:
    unasked_sends: Counter[int] = field(default_factory=Counter)
    """Reactions and replies that are waiting to go out, by chat."""
    named_topics: LRUCache[tuple[int, int], bool] = field(default_factory=lambda: LRUCache(4096))
    listed_reactions: TTLCache[int, Sequence[ReactionType]] = field(default_factory=lambda: TTLCache(1024, 600))


async def group_message(request: Request) -> None:
    runtime, message = request.runtime, request.message
    chat, subject = await runtime.chat(request.chat.id), subject_of(message)
    if chat.mode == "request" or subject is None or not is_first_delivery(request):
        return
    verdict = await runtime.read(verdicts.judge_watched, chat.id, subject, request.sender_id)
    if verdict is None:
        return
    topic, sent_at = topic_of(message), message.date.timestamp()
    mood.tally(await runtime.open(), request.model, topic or 0, sent_at, verdict)
    if chat.alerts and verdict.label == "negative":
        runtime.state(PendingAlerts).chats[chat.id] = sent_at, request.chat.title or ""
    if topic and message.reply_to_message and (created := message.reply_to_message.forum_topic_created):
        await _name_topic_once(request, topic, created.name)

    watching = runtime.state(_Watching)
    if chat.mode != "watch" and watching.unasked_sends[chat.id] < _MAX_WAITING:
        if chat.mode == "reply" and request.sender_id:
            verdicts.note_unkept_verdict(await runtime.open(), chat.id, request.sender_id, message.message_id)
        request.release_chat_lock()
        watching.unasked_sends[chat.id] += 1
        try:
            await (_react(request, subject, verdict) if chat.mode == "react" else _reply(request, subject))
        finally:
            watching.unasked_sends -= Counter([chat.id])


async def _name_topic_once(request: Request, topic: int, name: str) -> None:
    """Topics older than the watching are known only by the first name they had."""
    if (request.chat.id, topic) not in request.runtime.state(_Watching).named_topics:
        await request.runtime.write(chats.name_topic, request.chat.id, topic, name, rename=False)
        request.runtime.state(_Watching).named_topics[request.chat.id, topic] = True


async def _react(request: Request, subject: Subject, verdict: Verdict) -> None:
    message = request.message
    has_link = any(entity.type in _LINKS for entity in (*message.entities, *message.caption_entities))
    if not await request.runtime.read(reactions.deserves_one, request.model, subject.text, verdict, has_link=has_link):
        return
    allowed, reaction = await _listed_reactions(request), _REACTIONS[verdict.label]
    if not allowed or ReactionTypeEmoji(reaction) in allowed:
        with suppress(BadRequest):  # The chat may allow none, or the message may be gone.
            await retry(lambda: request.message.set_reaction(reaction))


async def _listed_reactions(request: Request) -> Sequence[ReactionType]:
    """Empty where the chat allows all, and where it allows none: python-telegram-bot reads both alike."""
    known, chat_id = request.runtime.state(_Watching).listed_reactions, request.chat.id
    listed = known.get(chat_id)
    if listed is None:
        listed = known[chat_id] = (await retry(lambda: request.bot.get_chat(chat_id))).available_reactions or ()
    return listed


async def _reply(request: Request, subject: Subject) -> None:
    judged = await judge(request, verdicts.Question(request.model, subject))
    await request.say(verdict_reply(request.t, judged, request.message.message_id))


GROUP_MESSAGE = UpdateAction(name="group_message", handle=group_message, kind="passing", cost=0)
