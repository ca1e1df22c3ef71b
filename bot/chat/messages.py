"""What a Telegram message says, who sent it and what it replies to."""

from typing import NamedTuple

from telegram import Message, MessageEntity, MessageOrigin, MessageOriginUser, Update

from moodbayes.chat.rich_text import plain_text
from moodbayes.services.people import UNKNOWN_AUTHOR, Subject


class TypedCommand(NamedTuple):
    name: str
    addressee: str
    """The bot named after an @, or nothing."""
    arguments: str
    """With its line breaks, which `context.args` would lose."""


def command_in(message: Message) -> TypedCommand | None:
    """Captions count. A forwarded command is somebody else's words, not an order."""
    text, entities = (message.text, message.entities) if message.text else (message.caption, message.caption_entities)
    if not text or not entities or message.forward_origin:
        return None
    # Formatting that starts at the same place can be listed before the command.
    first = next((each for each in entities if each.type == MessageEntity.BOT_COMMAND and not each.offset), None)
    if first is None:
        return None
    name, _, addressee = text[1 : first.length].lower().partition("@")
    return TypedCommand(name, addressee, text[first.length :].strip())


def sender_id(message: Message) -> int | None:
    """For a channel or an anonymous admin, `from_user` is a placeholder that all of them share."""
    sender = message.sender_chat or message.from_user
    return sender.id if sender else None


def sender_of(update: Update) -> int | None:
    if message := update.message or update.edited_message:
        return sender_id(message)
    return update.effective_user.id if update.effective_user else None


def author_of(origin: MessageOrigin) -> int:
    return origin.sender_user.id if isinstance(origin, MessageOriginUser) else UNKNOWN_AUTHOR


def subject_of(message: Message | None) -> Subject | None:
    if message is None:
        return None
    text = message.text or message.caption or (message.sticker.emoji if message.sticker else None)
    text = text or plain_text(message.api_kwargs.get("rich_message"))
    if not text:
        return None
    return Subject(text, author_of(message.forward_origin) if message.forward_origin else sender_id(message))


def replied_to(message: Message) -> Message | None:
    """In a forum topic, a message that replies to nothing still carries the topic's first message."""
    target = message.reply_to_message
    return None if target is None or target.forum_topic_created else target


def topic_of(message: Message) -> int | None:
    """Outside forums, a thread id only marks a chain of replies, and Telegram refuses to send to it."""
    return message.message_thread_id if message.is_topic_message else None
