"""Reading Telegram's messages without falling for their quirks."""

from typing import NamedTuple

from telegram import Message, MessageEntity, MessageOriginUser

from moodbayes.services.people import UNKNOWN_AUTHOR, Subject


class Command(NamedTuple):
    name: str
    addressee: str
    """The bot named after an @, or nothing."""
    arguments: str
    """With its line breaks, which `context.args` would lose."""


def command_in(message: Message) -> Command | None:
    """Captions count. A forwarded command is somebody else's words, not an order."""
    text, entities = (message.text, message.entities) if message.text else (message.caption, message.caption_entities)
    if not text or not entities or message.forward_origin:
        return None
    first = entities[0]
    if first.type != MessageEntity.BOT_COMMAND or first.offset:
        return None
    name, _, addressee = text[1 : first.length].lower().partition("@")
    return Command(name, addressee, text[first.length :].strip())


def sender_id(message: Message) -> int | None:
    """For a channel or an anonymous admin, `from_user` is a placeholder that all of them share."""
    sender = message.sender_chat or message.from_user
    return sender.id if sender else None


def subject_of(message: Message | None) -> Subject | None:
    if message is None:
        return None
    text = message.text or message.caption or (message.sticker.emoji if message.sticker else None)
    if not text:
        return None
    origin = message.forward_origin
    if origin is None:
        return Subject(text, sender_id(message))
    return Subject(text, origin.sender_user.id if isinstance(origin, MessageOriginUser) else UNKNOWN_AUTHOR)


def replied_to(message: Message) -> Message | None:
    """In a forum topic, a message that replies to nothing still carries the topic's first message."""
    target = message.reply_to_message
    return None if target is None or target.forum_topic_created else target


def topic_of(message: Message) -> int | None:
    """Outside forums, a thread id only marks a chain of replies, and Telegram refuses to send to it."""
    return message.message_thread_id if message.is_topic_message else None
