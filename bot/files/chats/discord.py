"""The JSON that DiscordChatExporter writes for a channel."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from moodbayes.files.chats.log import Post, chat_table
from moodbayes.files.json_document import Document
from moodbayes.files.table import Table


def is_discord(document: Document) -> bool:
    return {"guild", "channel"} <= document.keys and any(each.path == ("messages",) for each in document.lists)


def read_discord(document: Document) -> Table:
    messages = next(each for each in document.lists if each.path == ("messages",))
    return chat_table(_posts(document.objects(messages)), "Discord")


def _posts(messages: Iterable[Mapping[str, Any]]) -> Iterator[Post]:
    for message in messages:
        author, reference = (
            part if isinstance(part := message.get(key), dict) else {} for key in ("author", "reference")
        )
        if message.get("type") in ("Default", "Reply") and not author.get("isBot"):
            yield Post(
                str(message.get("id", "")),
                str(message.get("timestamp", "")),
                str(author.get("nickname") or author.get("name", "")),
                str(author.get("id", "")),
                str(message.get("content") or ""),
                str(reference.get("messageId") or ""),
            )
