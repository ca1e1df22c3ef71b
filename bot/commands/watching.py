"""Group messages that nobody asked about. They are tallied, kept only where insights are on, and never learned."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from cachetools import LRUCache, TTLCache
from telegram import Message, MessageEntity, ReactionType, ReactionTypeEmoji
from telegram.constants import ReactionEmoji
from telegram.error import BadRequest

from moodbayes.chat.declarations import UpdateAction
from moodbayes.chat.messages import replied_to, subject_of, topic_of
from moodbayes.chat.request import Request
from moodbayes.chat.sending import retry
from moodbayes.classifier.model import Verdict
from moodbayes.commands.alerts import PendingAlerts
from moodbayes.commands.verdicts import is_first_delivery, judge, verdict_reply
from moodbayes.insights.urgency import urgency
from moodbayes.services import (
    chats,
    mood,
    reactions,
    verdicts,
)
from moodbayes.services.keeping import KEPT_LENGTH
from moodbayes.services.people import Subject
from moodbayes.storage.kept_messages import Answer, Edit, KeptMessage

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
    if chat.mode == "request" or not is_first_delivery(request):
        return
    store, topic, sent_at, began = await runtime.open(), topic_of(message), int(message.date.timestamp()), monotonic()
    keeps, sender = bool(chat.insight_days and runtime.settings.privacy.max_insight_days), request.sender_id or 0
    if keeps and (answered_id := _answered_id(message)):
        store.buffer.add(Answer(chat.id, answered_id, sender, sent_at))
    watched = await runtime.read(verdicts.judge_watched, chat.id, subject, sender) if subject else None
    if not (subject and watched):
        return
    verdict, tag = watched
    mood.tally(store, chat.id, topic or 0, sent_at, verdict, tag)
    if keeps and not any(runtime.withdrawals.since(began, each) for each in (sender, subject.author_id)):
        author, text = None if subject.author_id == sender else subject.author_id, subject.text[:KEPT_LENGTH]
        store.buffer.add(
            KeptMessage(chat.id, message.message_id, sent_at, topic or 0, sender, author, text, urgency(text, verdict))
        )
        if chat.alerts:
            runtime.state(PendingAlerts).note_kept(chat.id, sent_at)
    if chat.alerts and verdict.label == "negative":
        runtime.state(PendingAlerts).negative[chat.id] = sent_at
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


async def group_edit(request: Request) -> None:
    """What someone takes out of a message must not stay in the kept copy."""
    if (await request.runtime.chat(request.chat.id)).insight_days:
        subject = subject_of(request.message)
        edit = Edit(request.chat.id, request.message.message_id, subject.text[:KEPT_LENGTH] if subject else "")
        (await request.runtime.open()).buffer.add(edit)


def _answered_id(message: Message) -> int | None:
    if (elsewhere := message.external_reply) and elsewhere.chat and elsewhere.chat.id == message.chat.id:
        return elsewhere.message_id
    return target.message_id if (target := replied_to(message)) else None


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
GROUP_EDIT = UpdateAction(name="group_edit", handle=group_edit, kind="passing", cost=0)
