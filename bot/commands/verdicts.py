"""Verdicts that someone asked for: any private message, /sentiment, and inline queries."""

import asyncio
from dataclasses import dataclass, field, replace
from operator import not_
from time import monotonic

from cachetools import LRUCache
from markupsafe import Markup
from telegram import InlineQueryResultArticle, InputTextMessageContent
from telegram.constants import ParseMode

from moodbayes.chat import targets
from moodbayes.chat.declarations import Command, UpdateAction
from moodbayes.chat.events import VerdictEvent
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
    chosen,
    clipped,
    label_name,
    lacks_evidence,
    lines,
    percent,
    quoted,
)
from moodbayes.chat.messages import subject_of
from moodbayes.chat.prejudged import Prejudged
from moodbayes.chat.request import Request
from moodbayes.chat.sending import NO_PREVIEW
from moodbayes.classifier.model import Verdict
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import mood, privacy, verdicts
from moodbayes.services.people import Subject
from moodbayes.services.verdicts import Asked, Judgement, Question
from moodbayes.storage.schema import SHARED, ModelKey

# An album's messages arrive one by one, and any of them may be the one with the caption.
_ALBUM_SECONDS = 1


@dataclass
class _Recent:
    tallied: LRUCache[tuple[int, int], bool] = field(default_factory=lambda: LRUCache(4096))
    albums: LRUCache[str, bool] = field(default_factory=lambda: LRUCache(1024))
    """Whether each has had a caption."""


async def private_message(request: Request) -> None:
    message, albums = request.message, request.runtime.state(_Recent).albums
    subject, album = subject_of(message), message.media_group_id
    if subject is None:
        if album and not await _is_first_of_album_without_caption(request, album):
            return
        raise RefusalError("I read text, captions and stickers. Send me some words.")
    if album:
        albums[album] = True
    judged = await answer(request, subject)
    if judged.may_keep and is_first_delivery(request):
        mood.tally(
            await request.runtime.open(), request.chat.id, 0, message.date.timestamp(), judged.verdict, judged.tag
        )


async def private_edit(request: Request) -> None:
    """Correcting a typo corrects the verdict. A reaction also comes as an edit, with the text unchanged."""
    subject = subject_of(request.message)
    old = await request.runtime.read(verdicts.recall, request.chat.id, message_id=request.message.message_id)
    if subject and old and old.text != subject.text:
        await answer(request, subject, replacing=old.verdict_message_id)


async def sentiment(request: Request) -> None:
    if subject := await targets.pointed_at(request, request.arguments):
        await answer(request, subject)
    elif await targets.may_hide_replies(request):
        raise RefusalError(targets.HIDDEN)
    else:
        raise RefusalError("Put some text after /sentiment, or send it as a reply to a message.")


async def inline(request: Request) -> None:
    """An inline query names no chat, so it gets the shared model, and nothing of it is kept."""
    query = request.update.inline_query
    assert query
    results = []
    if text := query.query.strip():
        judged = await judge(request, Question(ModelKey(SHARED), Subject(text, None)))
        html = lines(quoted(text, 1000), _summary(request.t, judged))
        content = InputTextMessageContent(str(html), ParseMode.HTML, link_preview_options=NO_PREVIEW)
        title = headline(request.t, judged.verdict).striptags()
        results.append(InlineQueryResultArticle("verdict", title, content, description=text))
    await query.answer(results, cache_time=10, is_personal=True)


async def answer(
    request: Request, subject: Subject, *, reply: Reply | None = None, replacing: int | None = None
) -> Judgement:
    """Send the verdict, or `reply` in its place, and keep the text so that it can be corrected."""
    runtime, message = request.runtime, request.message
    asker, began = request.sender_id, monotonic()
    question = Question(request.model, subject, asker)
    judged = await judged_ahead(request, question) or await judge(request, question)
    if judged.may_keep and reply is None:
        await runtime.announce(request.bot, VerdictEvent(message, subject.text, judged.verdict, judged.tag, asked=True))
    has_opted_out = not judged.may_keep and await runtime.read(privacy.has_opted_out, asker)
    reply = reply or verdict_reply(request.t, judged, message.message_id)
    verdict_id = replacing or 0
    try:
        if replacing:
            await request.outbox.edit(replacing, reply)
        else:
            verdict_id = await request.say(reply)
    finally:
        # Also when sending failed: it may have arrived, and a bare /feedback must not fall on an older text.
        if not (has_opted_out or runtime.withdrawals.since(began, asker)):
            kept = replace(judged, may_keep=False) if runtime.withdrawals.since(began, subject.author_id) else judged
            asked = Asked(request.chat.id, message.message_id, message.message_thread_id, asker)
            verdicts.remember(await runtime.open(), asked, verdict_id, subject, kept)
    return judged


async def judge(request: Request, question: Question) -> Judgement:
    verdicts.must_fit(question.subject.text)
    return await request.runtime.read_in_batch(verdicts.judge, question)


async def judged_ahead(request: Request, question: Question) -> Judgement | None:
    """The judgement that a host's filters have had, unless it is out of date."""
    judged = None if request.update.callback_query else request.runtime.state(Prejudged).get(request.message)
    if judged is None:
        return None
    holds = await request.runtime.read(verdicts.still_holds, question, judged)
    return judged if holds else None


def is_first_delivery(request: Request) -> bool:
    """Tallies carry no receipts, so a message delivered twice is known only while it is recent."""
    tallied, key = request.runtime.state(_Recent).tallied, (request.chat.id, request.message.message_id)
    is_new = key not in tallied
    tallied[key] = True
    return is_new


async def _is_first_of_album_without_caption(request: Request, album: str) -> bool:
    albums = request.runtime.state(_Recent).albums
    if album in albums:
        return False
    albums[album] = False
    request.release_chat_lock()
    await asyncio.sleep(_ALBUM_SECONDS)
    return not albums.get(album)


def headline(t: Translator, verdict: Verdict) -> Markup:
    face, label, share = FACES[verdict.label], label_name(t, verdict.label), percent(verdict.confidence)
    if verdict.taught:
        return t("{face} <b>{label}</b> · as I was taught", face=face, label=label)
    if lacks_evidence(verdict):
        return t("🤔 <b>Unsure</b> · leaning {label}, but I have little to go on", label=label.lower())
    if verdict.unsure:
        return t("🤔 <b>Unsure</b> · leaning {label}, {share}", label=label.lower(), share=share)
    return Markup("{} <b>{}</b> · {}").format(face, label, share)


def _summary(t: Translator, judged: Judgement) -> Markup:
    words = Markup(", ").join(as_text(clipped(word, 30)) for word in judged.words)
    return lines(
        headline(t, judged.verdict),
        as_text(f"🏷 {judged.tag}") if judged.tag else None,
        t("Key words: {words}", words=words) if words and not lacks_evidence(judged.verdict) else None,
    )


def verdict_reply(t: Translator, judged: Judgement, message_id: int) -> Reply:
    """The ticked button confirms; the others correct."""
    sure = None if judged.verdict.unsure else judged.verdict.label
    row = [
        button(chosen(label_name(t, label), label == sure), "label", message_id, label)
        for label in judged.verdict.probabilities
    ]
    return Reply(_summary(t, judged), [row] if judged.may_keep else [])


SENTIMENT = Command(
    name="sentiment", handle=sentiment, description=translatable("judge a text"), position=10, reads_reply=not_
)
PRIVATE_MESSAGE = UpdateAction(name="private_message", handle=private_message)
PRIVATE_EDIT = UpdateAction(name="private_edit", handle=private_edit, kind="passing")
INLINE = UpdateAction(name="inline", handle=inline, kind="passing", cost=0)
