"""Group messages that nobody asked about. They are tallied, never stored or learned."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from telegram import ReactionType, ReactionTypeEmoji
from telegram.constants import ReactionEmoji
from telegram.error import BadRequest

from moodbayes.classifier.model import Verdict
from moodbayes.handlers.messages import subject_of, topic_of
from moodbayes.handlers.outbox import persist
from moodbayes.handlers.request import Request
from moodbayes.replies import verdicts as replies
from moodbayes.services import chats, mood, verdicts
from moodbayes.services.people import Subject

# Sad, not thumbs-down: the bot reports a mood and does not disapprove of a complaint.
_REACTIONS = {"positive": ReactionEmoji.THUMBS_UP, "negative": ReactionEmoji.CRYING_FACE}
_CONFIDENT = 0.8
# A group takes 20 messages a minute. Past this backlog, messages are only tallied and answers to commands get through.
_MOST_WAITING = 5


async def group_message(request: Request) -> None:
    runtime, message = request.runtime, request.message
    chat, subject = await runtime.chat(request.chat.id), subject_of(message)
    if chat.mode == "request" or subject is None or not runtime.is_first_sight(chat.id, message.message_id):
        return
    verdict = await runtime.read(verdicts.judge_watched, chat.id, subject, request.sender_id)
    if verdict is None:
        return
    topic, sent_at = topic_of(message), message.date.timestamp()
    mood.tally(await runtime.open(), chat.id, topic or 0, sent_at, verdict)
    if chat.alerts and verdict.label == "negative":
        runtime.soured[chat.id] = sent_at, request.chat.title or ""
    if topic and message.reply_to_message and (created := message.reply_to_message.forum_topic_created):
        await _name_topic_once(request, topic, created.name)

    request.step_aside()
    if chat.mode != "watch" and runtime.unasked_sends[chat.id] < _MOST_WAITING:
        runtime.unasked_sends[chat.id] += 1
        try:
            await (_react(request, verdict) if chat.mode == "react" else _reply(request, subject))
        finally:
            runtime.unasked_sends -= Counter([chat.id])


async def _name_topic_once(request: Request, topic: int, name: str) -> None:
    """Topics older than the watching are known only by the first name they had."""
    if (request.chat.id, topic) not in request.runtime.named_topics:
        await request.runtime.write(chats.name_topic, request.chat.id, topic, name, rename=False)
        request.runtime.named_topics[request.chat.id, topic] = True


async def _react(request: Request, verdict: Verdict) -> None:
    if verdict.label not in _REACTIONS or verdict.unsure or verdict.confidence < _CONFIDENT:
        return
    allowed, reaction = await _listed_reactions(request), _REACTIONS[verdict.label]
    if not allowed or ReactionTypeEmoji(reaction) in allowed:
        with suppress(BadRequest):  # The chat may allow none, or the message may be gone.
            await persist(lambda: request.message.set_reaction(reaction))


async def _listed_reactions(request: Request) -> Sequence[ReactionType]:
    """Empty where the chat allows all, and where it allows none: python-telegram-bot reads both alike."""
    known, chat_id = request.runtime.listed_reactions, request.chat.id
    listed = known.get(chat_id)
    if listed is None:
        listed = known[chat_id] = (await persist(lambda: request.bot.get_chat(chat_id))).available_reactions or ()
    return listed


async def _reply(request: Request, subject: Subject) -> None:
    judged = await request.runtime.read(verdicts.judge, request.chat.id, subject)
    await request.say(replies.verdict(request.t, judged, request.message.message_id))
