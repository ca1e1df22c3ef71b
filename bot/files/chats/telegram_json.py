"""Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from moodbayes.files.chats.log import Post, chat_table
from moodbayes.files.json_document import Document, ObjectList
from moodbayes.files.parts import choose_part
from moodbayes.files.table import Table

_PATHS = (("messages",), ("chats", "list", "item", "messages"), ("left_chats", "list", "item", "messages"))


def chats_in(document: Document) -> list[ObjectList]:
    return [each for each in document.lists if each.path in _PATHS and {"type", "id"} <= each.beside.keys()]


def read_telegram_json(document: Document, wanted: str | None) -> Table:
    chats = chats_in(document)
    names = [str(chat.beside.get("name") or chat.beside["type"] or "").replace("saved_m", "Saved M") for chat in chats]
    largest_first = sorted((at for at, chat in enumerate(chats) if chat.size), key=lambda at: -chats[at].size)
    chat = chats[choose_part("conversation", wanted, names, largest_first)]
    return chat_table(_posts(document.objects(chat), str(chat.beside["id"])), "Telegram")


def _posts(messages: Iterable[Mapping[str, Any]], chat_id: str) -> Iterator[Post]:
    for message in messages:
        number = str(message.get("id", ""))
        if message.get("action") == "topic_created":
            yield Post(number, opens_topic=_joined(message.get("title")))
        elif message.get("type") == "message":
            is_local = str(message.get("reply_to_peer_id", chat_id)).lstrip("abcdefghijklmnopqrstuvwxyz") == chat_id
            yield Post(
                number,
                str(message.get("date", "")).replace("T", " "),
                _joined(message.get("from")),
                str(message.get("from_id", "")),
                _joined(message.get("text") or message.get("sticker_emoji") or message.get("rich_message")),
                str(message.get("reply_to_message_id", "")) if is_local else "",
            )


def _joined(text: object) -> str:
    """
    >>> _joined(["It is ", {"type": "bold", "text": "broken"}])
    'It is broken'
    """
    if isinstance(text, str):
        return text
    if isinstance(text, list):
        return "".join(map(_joined, text))
    if not isinstance(text, dict):
        return ""
    if "text" in text:
        return _joined(text["text"])
    blocks = (block for value in text.values() for block in (value if isinstance(value, list) else [value]))
    return "\n".join(filter(None, (_joined(block) for block in blocks if isinstance(block, dict))))
