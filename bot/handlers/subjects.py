"""Which text a command or a button is about."""

from telegram import Message

from moodbayes.errors import RefusalError
from moodbayes.handlers.messages import command_in, replied_to, subject_of
from moodbayes.handlers.request import Request
from moodbayes.locales import translatable
from moodbayes.replies.parts import BUTTON_PREFIX
from moodbayes.services import verdicts
from moodbayes.services.people import Subject

_NOT_KEPT = translatable("I don't have that text. Reply to the message itself, or put the text after the command.")


async def pointed_at(request: Request, typed: str) -> Subject | None:
    """The text typed after the command, or else the one replied to, directly or through its verdict."""
    if typed:
        return Subject(typed, request.sender_id)
    target = replied_to(request.message)
    if target is None:
        return None
    if target.from_user and target.from_user.id == request.bot.id:
        # Replies nest one level, so a verdict does not bring its text along.
        asked_by = _message_behind(target)
        key = {"message_id": asked_by} if asked_by else {"verdict_message_id": target.message_id}
        return _required(await _recall(request, **key))
    if command_in(target):
        return _required(await _recall(request, message_id=target.message_id))
    subject = subject_of(target)
    if subject is None:
        raise RefusalError("That message has no text.")
    return subject


async def pointed_at_or_last(request: Request, typed: str) -> Subject:
    """Failing all else, the text of the sender's last verdict in this chat."""
    if subject := await pointed_at(request, typed):
        return subject
    # In reply mode the last verdict is on a watched message, which is not kept; an older text would be the wrong one.
    if (await request.runtime.chat(request.chat.id)).mode == "reply":
        raise RefusalError(_NOT_KEPT)
    # A command that is delivered again must not reach a text sent after it.
    return _required(await _recall(request, asker_id=request.sender_id or 0, before=request.message.message_id))


async def under_verdict(request: Request, message_id: int) -> Subject:
    """The text whose verdict's button was pressed. If it was not kept, the press still brings the judged message."""
    judged = replied_to(request.message)
    unchanged = judged and judged.message_id == message_id and not judged.edit_date and not command_in(judged)
    return _required(await _recall(request, message_id=message_id) or (subject_of(judged) if unchanged else None))


async def _recall(request: Request, **key: int) -> Subject | None:
    found = await request.runtime.write(verdicts.recall, request.chat.id, **key)
    return Subject(found.text, found.author_id) if found else None


def _message_behind(verdict: Message) -> int | None:
    """A verdict's buttons name the message it answered, even if a crash kept the verdict's own id from being saved."""
    rows = verdict.reply_markup.inline_keyboard if verdict.reply_markup else ()
    data = str(rows[0][0].callback_data) if rows and rows[0] else ""
    return int(data.split(":")[2]) if data.startswith(f"{BUTTON_PREFIX}label:") else None


def _required(subject: Subject | None) -> Subject:
    if subject is None:
        raise RefusalError(_NOT_KEPT)
    return subject
