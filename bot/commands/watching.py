"""Group messages that nobody asked about. They are tallied, kept only where insights are on, and never learned."""

from dataclasses import dataclass, field
from time import monotonic

from cachetools import LRUCache
from telegram import Message

from moodbayes.chat.declarations import UpdateAction
from moodbayes.chat.events import VerdictEvent
from moodbayes.chat.messages import replied_to, subject_of, topic_of
from moodbayes.chat.request import Request
from moodbayes.chat.unasked import UnaskedSends
from moodbayes.commands.alerts import PendingAlerts
from moodbayes.commands.verdicts import is_first_delivery, judge, judged_ahead, verdict_reply
from moodbayes.insights.urgency import urgency
from moodbayes.services import (
    chats,
    mood,
    verdicts,
)
from moodbayes.services.keeping import KEPT_LENGTH
from moodbayes.services.rate_limits import TallyLimit
from moodbayes.storage.kept_messages import Answer, Edit, KeptMessage


@dataclass
class _Watching:
    named_topics: LRUCache[tuple[int, int], bool] = field(default_factory=lambda: LRUCache(4096))


async def group_message(request: Request) -> None:
    runtime, message = request.runtime, request.message
    chat, subject = await runtime.chat(request.chat.id), subject_of(message)
    if chat.mode == "request" or not is_first_delivery(request):
        return
    store, topic, sent_at, began = await runtime.open(), topic_of(message), int(message.date.timestamp()), monotonic()
    keeps, sender = bool(chat.insight_days and runtime.settings.privacy.max_insight_days), request.sender_id or 0
    if keeps and (answered_id := _answered_id(message)):
        store.buffer.add(Answer(chat.id, answered_id, sender, sent_at))
    if subject is None:
        return
    question = verdicts.Question(request.model, subject, sender)
    judged = await judged_ahead(request, question) or (await judge(request, question) if chat.mode == "reply" else None)
    if judged:
        watched = (judged.verdict, judged.tag) if judged.may_keep else None
    else:
        watched = await runtime.read(verdicts.judge_watched, question)
    if watched is None:
        return
    verdict, tag = watched
    if runtime.state(TallyLimit).admits(sender, sent_at, (chat.id, topic, verdict.unsure or verdict.label, tag)):
        mood.tally(store, chat.id, topic or 0, sent_at, verdict, tag)
    if keeps and not runtime.withdrawals.since(began, sender, subject.author_id):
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

    sends = runtime.state(UnaskedSends)
    will_reply = chat.mode == "reply" and sends.has_room(chat.id)
    if will_reply and request.sender_id:
        verdicts.note_unkept_verdict(store, chat.id, request.sender_id, message.message_id)
    request.release_chat_lock()
    await runtime.announce(request.bot, VerdictEvent(message, subject.text, verdict, tag, asked=False))
    if judged and will_reply:
        with sends.waiting(chat.id):
            await request.say(verdict_reply(request.t, judged, message.message_id))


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


GROUP_MESSAGE = UpdateAction(name="group_message", handle=group_message, kind="passing", cost=0)
GROUP_EDIT = UpdateAction(name="group_edit", handle=group_edit, kind="passing", cost=0)
