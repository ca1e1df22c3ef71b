"""What of an update goes into the inbox: no more text than handling it again would need."""

import json
from typing import Any

from telegram import Chat, Update

from moodbayes.classifier.counting import short_hash
from moodbayes.classifier.labels import parse_label
from moodbayes.handlers import files, privacy, teaching, verdicts
from moodbayes.handlers.messages import replied_to, sender_id, subject_of
from moodbayes.handlers.routing import Route
from moodbayes.storage.inbox import Letter

Json = dict[str, Any]
_WORDS = ("text", "entities", "caption", "caption_entities")
_QUOTATIONS = ("quote", "external_reply", "pinned_message", "reply_to_message")


def key_of(raw: Json) -> int:
    """The same for every delivery. The update's id will not do alone, since ids start afresh after a silent week."""
    content = next((value for value in raw.values() if isinstance(value, dict)), {})
    identity = raw["update_id"], *map(content.get, ("id", "message_id", "date", "chat"))
    return short_hash(ascii(identity).encode())


def is_erasure(route: Route) -> bool:
    return route.handle is privacy.forget_pressed or (route.handle is privacy.forget_me and bool(route.arguments))


def letter_for(key: int, arrived_ns: int, raw: Json, update: Update, route: Route) -> Letter | None:
    """None for what must not be stored."""
    # Blocking the bot often follows /forgetme, and must not write the person's id back.
    if route.kind == "passing" or (update.my_chat_member and update.my_chat_member.chat.type == Chat.PRIVATE):
        return None
    message, with_target = update.effective_message, _needs_target(route)
    if update.message:
        raw = raw | {"message": _trimmed(raw["message"], with_target)}
    elif update.callback_query and "message" in (query := raw["callback_query"]):
        raw = raw | {"callback_query": query | {"message": _without(_trimmed(query["message"], with_target), _WORDS)}}
    user = update.effective_user
    sender = sender_id(update.message) if update.message else user.id if user else None
    subject = subject_of(replied_to(message) if message and with_target else None) or subject_of(update.message)
    return Letter(key, arrived_ns, sender, subject.author_id if subject else None, json.dumps(raw, ensure_ascii=False))


def _needs_target(route: Route) -> bool:
    """Whether the handler reads the message replied to."""
    if route.handle in (verdicts.sentiment, verdicts.why):
        return not route.arguments
    if route.handle in (teaching.feedback, teaching.teach):
        # A label alone; Chinese may end it with a colon or a comma.
        return parse_label(route.arguments.rstrip("：，")) is not None
    return route.handle in (teaching.label_pressed, files.preview, files.use_pressed)


def _trimmed(message: Json, with_target: bool) -> Json:
    trimmed = _without(message, _QUOTATIONS)
    if with_target and (target := message.get("reply_to_message")):
        trimmed["reply_to_message"] = _without(target, _QUOTATIONS)
    return trimmed


def _without(content: Json, names: tuple[str, ...]) -> Json:
    return {name: value for name, value in content.items() if name not in names}
