"""Verdicts that someone asked for."""

from dataclasses import replace
from time import monotonic

from telegram import InlineQueryResultArticle, InputTextMessageContent
from telegram.constants import ParseMode

from moodbayes.errors import RefusalError
from moodbayes.handlers import subjects
from moodbayes.handlers.messages import subject_of
from moodbayes.handlers.outbox import NO_PREVIEW
from moodbayes.handlers.request import Request
from moodbayes.replies import verdicts as replies
from moodbayes.replies.parts import Reply, lines, quoted
from moodbayes.services import mood, privacy, verdicts
from moodbayes.services.people import Subject
from moodbayes.storage.schema import SHARED


async def private_message(request: Request) -> None:
    message = request.message
    subject = subject_of(message)
    if subject is None:
        raise RefusalError("I read text, captions and stickers. Send me some words.")
    judged = await _answer(request, subject)
    if judged.may_keep and request.runtime.is_first_sight(request.chat.id, message.message_id):
        mood.tally(await request.runtime.open(), request.chat.id, 0, message.date.timestamp(), judged.verdict)


async def private_edit(request: Request) -> None:
    """Correcting a typo corrects the verdict. A reaction also comes as an edit, with the text unchanged."""
    subject = subject_of(request.message)
    old = await request.runtime.write(verdicts.recall, request.chat.id, message_id=request.message.message_id)
    if subject and old and old.text != subject.text:
        await _answer(request, subject, replacing=old.verdict_message_id)


async def sentiment(request: Request) -> None:
    subject = await subjects.pointed_at(request, request.arguments)
    if subject is None:
        raise RefusalError("Put some text after /sentiment, or send it as a reply to a message.")
    await _answer(request, subject)


async def why(request: Request) -> None:
    """This is a verdict too: a /feedback after it means this text."""
    subject = await subjects.pointed_at_or_last(request, request.arguments)
    explanation = await request.runtime.read(verdicts.explain, request.chat.id, subject.text)
    await _answer(request, subject, reply=replies.why(request.t, explanation))


async def inline(request: Request) -> None:
    """An inline query names no chat, so it gets the shared model, and nothing of it is kept."""
    query = request.update.inline_query
    assert query
    results = []
    if text := query.query.strip():
        judged = await request.runtime.read(verdicts.judge, SHARED, Subject(text, None))
        html = lines(quoted(text, 1000), replies.summary(request.t, judged))
        content = InputTextMessageContent(str(html), ParseMode.HTML, link_preview_options=NO_PREVIEW)
        title = replies.headline(request.t, judged.verdict).striptags()
        results.append(InlineQueryResultArticle("verdict", title, content, description=text))
    await query.answer(results, cache_time=10, is_personal=True)


async def _answer(
    request: Request, subject: Subject, *, reply: Reply | None = None, replacing: int | None = None
) -> verdicts.Judgement:
    runtime, chat_id, message = request.runtime, request.chat.id, request.message
    asker, began = request.sender_id, monotonic()
    judged = await runtime.read(verdicts.judge, chat_id, subject, asker)
    has_opted_out = not judged.may_keep and await runtime.read(privacy.has_opted_out, asker)
    reply = reply or replies.verdict(request.t, judged, message.message_id)
    verdict_id = replacing or 0
    try:
        if replacing:
            await request.outbox.edit(replacing, reply)
        else:
            verdict_id = (await request.say(reply)).message_id
    finally:
        # Also when sending failed: it may have arrived, and a bare /feedback must not fall on an older text.
        if not (has_opted_out or runtime.withdrawals.since(began, asker)):
            kept = replace(judged, may_keep=False) if runtime.withdrawals.since(began, subject.author_id) else judged
            verdicts.remember(await runtime.open(), chat_id, message.message_id, verdict_id, asker, subject, kept)
    return judged
