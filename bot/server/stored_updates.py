"""What of an update goes into the inbox: no more text than handling it again would need."""

import json
from typing import Any

from telegram import Chat, Update

from moodbayes.chat.messages import author_of, replied_to, sender_of, subject_of
from moodbayes.chat.routing import Route
from moodbayes.classifier.hashing import short_hash
from moodbayes.storage.inbox import StoredUpdate

Json = dict[str, Any]

_TEXT_FIELDS = ("text", "entities", "caption", "caption_entities")
_REPLY_FIELDS = ("quote", "external_reply", "pinned_message", "reply_to_message")


def key_of(raw: Json) -> int:
    """The same for every delivery. The update's id will not do alone, since ids start afresh after a silent week."""
    content = next((value for value in raw.values() if isinstance(value, dict)), {})
    identity = raw["update_id"], *map(content.get, ("id", "message_id", "date", "chat"))
    return short_hash(ascii(identity).encode())


def to_store(key: int, arrived_ns: int, raw: Json, update: Update, route: Route) -> StoredUpdate | None:
    """None for what must not be stored."""
    # Blocking the bot often follows /forgetme, and must not write the person's id back.
    if route.action.kind == "passing" or (update.my_chat_member and update.my_chat_member.chat.type == Chat.PRIVATE):
        return None
    with_reply = route.action.reads_reply(route.arguments)
    if update.message:
        raw = raw | {"message": _trimmed(raw["message"], with_reply)}
    elif update.callback_query and "message" in (query := raw["callback_query"]):
        message = _without(_trimmed(query["message"], with_reply), _TEXT_FIELDS)
        raw = raw | {"callback_query": query | {"message": message}}
    author = _author_of_text(update, with_reply)
    return StoredUpdate(key, arrived_ns, sender_of(update), author, json.dumps(raw, ensure_ascii=False))


def _author_of_text(update: Update, with_reply: bool) -> int | None:
    message = update.effective_message if with_reply else None
    if message and message.external_reply:
        return author_of(message.external_reply.origin)
    subject = subject_of(replied_to(message) if message else None) or subject_of(update.message)
    return subject.author_id if subject else None


def _trimmed(message: Json, with_reply: bool) -> Json:
    if not with_reply:
        return _without(message, _REPLY_FIELDS)
    target = message.get("reply_to_message")
    return message | {"reply_to_message": _without(target, _REPLY_FIELDS)} if target else message


def _without(content: Json, names: tuple[str, ...]) -> Json:
    return {name: value for name, value in content.items() if name not in names}
