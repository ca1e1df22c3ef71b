"""Which text a command or a button is about. Telegram does not always say, and a guess could teach the wrong one."""

import secrets
from contextlib import suppress

from telegram import Chat, InlineKeyboardButton, InlineKeyboardMarkup, Message
from telegram.error import BadRequest

from moodbayes.chat.admins import sees_every_message
from moodbayes.chat.formatting import BUTTON_PREFIX
from moodbayes.chat.messages import author_of, command_in, replied_to, subject_of
from moodbayes.chat.request import Request
from moodbayes.chat.sending import retry
from moodbayes.errors import RefusalError, translatable
from moodbayes.services import verdicts
from moodbayes.services.people import Subject
from moodbayes.storage.submissions import Submission

_NOT_KEPT = translatable("I don't have that text. Reply to the message itself, or put the text after the command.")
_ELSEWHERE = translatable(
    "That message is in another topic or chat, where I can't read it. "
    "Reply to it there, or put the text after the command."
)
_GONE = translatable("I can't see the message you replied to. Put the text after the command.")
HIDDEN = translatable(
    "In this group Telegram hides from me which message you reply to. "
    "Make me an admin, or put the text after the command."
)
_IN_THREAD = translatable(
    "In a thread, Telegram marks every message as a reply to the first one, so I can't tell which text you mean."
)


class UnclearTargetError(RefusalError):
    """With the texts that may have been meant."""

    def __init__(self, reason: str, last: Submission | None, first_in_thread: Message | None = None) -> None:
        super().__init__(reason)
        self.last = last
        self.first_in_thread = first_in_thread


async def pointed_at(request: Request, typed: str) -> Subject | None:
    """The text typed after the command, or else the one replied to, directly or through its verdict."""
    message = request.message
    if typed:
        return Subject(typed, request.sender_id)
    if message.external_reply or message.reply_to_story:
        return _quoted_from_another_topic(message)
    target = replied_to(message)
    if target is None:
        if message.quote:
            raise RefusalError(HIDDEN if request.chat.type == Chat.GROUP else _GONE)
        return None
    subject = await _subject_behind(request, target)
    if not message.quote:
        return subject
    if message.quote.text not in subject.text:
        raise RefusalError("What you quoted is not part of that text. Reply without a quote.")
    return Subject(message.quote.text, subject.author_id)


async def pointed_at_or_last(request: Request, typed: str) -> Subject:
    """Failing all else, the text of the sender's last verdict in this chat."""
    message, target = request.message, replied_to(request.message)
    if not typed and not message.quote and target and target.message_id == message.message_thread_id:
        await _must_mean_first_in_thread(request, target)
    if subject := await pointed_at(request, typed):
        return subject
    last = await _last_verdict(request)
    if message.message_thread_id and not message.reply_to_message:
        raise UnclearTargetError(_GONE, last)
    if await may_hide_replies(request):
        raise UnclearTargetError(HIDDEN, last)
    return _subject(last)


async def under_verdict(request: Request, message_id: int) -> Subject:
    """The text whose verdict's button was pressed. If it was not kept, the press still brings the judged message."""
    kept = await request.runtime.read(verdicts.recall, request.chat.id, message_id=message_id)
    return _subject(kept) if kept else _judged_in(request.message, message_id)


async def may_hide_replies(request: Request) -> bool:
    return request.chat.type == Chat.GROUP and not await sees_every_message(request.bot, request.chat.id)


async def _must_mean_first_in_thread(request: Request, first: Message) -> None:
    """Any plain reply looks like this too, so it is doubted only under a channel's post or after a verdict there."""
    last, subject = await _last_verdict(request), subject_of(first)
    last = last if last and last.thread_id == first.message_id else None
    if last and subject and last.text == subject.text:
        return
    if last or first.is_automatic_forward:
        raise UnclearTargetError(_IN_THREAD, last, first)


async def _last_verdict(request: Request) -> Submission | None:
    # A command that is delivered again must not reach a text sent after it.
    asker, before = request.sender_id or 0, request.message.message_id
    found = await request.runtime.read(verdicts.recall, request.chat.id, before, asker_id=asker)
    return None if found and found.superseded else found


async def _subject_behind(request: Request, target: Message) -> Subject:
    read, chat_id = request.runtime.read, request.chat.id
    if target.from_user and target.from_user.id == request.bot.id:
        # Replies nest one level, so a verdict does not bring its text along.
        if (judged_id := _judged_message_id(target)) is None:
            return _subject(await read(verdicts.recall, chat_id, verdict_message_id=target.message_id))
        kept = await read(verdicts.recall, chat_id, message_id=judged_id)
        return _subject(kept) if kept else _judged_in(await _fetch(request, target), judged_id)
    if command_in(target):
        return _subject(await read(verdicts.recall, chat_id, message_id=target.message_id))
    subject = subject_of(target)
    if subject is None:
        raise RefusalError("That message has no text.")
    return subject


def _quoted_from_another_topic(message: Message) -> Subject:
    """Telegram sends none of such a message's text but a quote, which is whole only if the sender chose it."""
    reply, quote = message.external_reply, message.quote
    if not (reply and reply.chat and reply.chat.id == message.chat.id and quote and quote.is_manual):
        raise RefusalError(_ELSEWHERE)
    return Subject(quote.text, author_of(reply.origin))


def _judged_message_id(verdict: Message) -> int | None:
    """A verdict's buttons name the message it answered, even if a crash kept the verdict's own id from being saved."""
    rows = verdict.reply_markup.inline_keyboard if verdict.reply_markup else ()
    data = str(rows[0][0].callback_data) if len(rows) == 1 and rows[0] else ""
    return int(data.split(":")[2]) if data.startswith(f"{BUTTON_PREFIX}label:") else None


async def _fetch(request: Request, verdict: Message) -> Message:
    """The verdict with the message that it answered. A bot cannot ask for a message, but an edit returns it whole."""

    def invisibly_changed() -> InlineKeyboardMarkup:
        [row] = verdict.reply_markup.inline_keyboard if verdict.reply_markup else ()
        actions = (":".join(str(button.callback_data).split(":")[:4]) for button in row)
        data = (f"{action}:{secrets.token_hex(4)}" for action in actions)
        return InlineKeyboardMarkup(
            [[InlineKeyboardButton(b.text, callback_data=d) for b, d in zip(row, data, strict=True)]]
        )

    with suppress(BadRequest):
        edit = request.bot.edit_message_reply_markup
        edited = await retry(lambda: edit(request.chat.id, verdict.message_id, reply_markup=invisibly_changed()))
        if isinstance(edited, Message):
            return edited
    raise RefusalError(_NOT_KEPT)


def _judged_in(answer: Message, message_id: int) -> Subject:
    """The text of the message that `answer` replies to, unless that has changed since."""
    judged = replied_to(answer)
    is_unchanged = judged and (not judged.edit_date or judged.edit_date < answer.date)
    subject = subject_of(judged) if judged and is_unchanged and not command_in(judged) else None
    if subject is None or not judged or judged.message_id != message_id:
        raise RefusalError(_NOT_KEPT)
    return subject


def _subject(kept: Submission | None) -> Subject:
    if kept is None:
        raise RefusalError(_NOT_KEPT)
    return Subject(kept.text, kept.author_id)
