"""A chat's posts as a table, with the topic of each and whether anyone replied to it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from moodbayes.errors import Phrase
from moodbayes.files.table import Table, numbered

HEADER = ("date", "topic", "sender", "text")
_GENERAL = "General"  # Telegram's name for the topic of messages outside any other.


class Post(NamedTuple):
    id: str = ""
    date: str = ""
    sender: str = ""
    sender_id: str = ""
    text: str = ""
    """Empty for a notice or a bare photo, which makes no row but can still be a reply."""
    reply_to: str = ""
    opens_topic: str = ""


class Turn:
    """One person's posts in a row. A reply to any of them answers them all."""

    __slots__ = ("has_reply", "sender_id", "topic")

    def __init__(self, sender_id: str, topic: str) -> None:
        self.sender_id = sender_id
        self.topic = topic
        self.has_reply = False


class ChatLog:
    """Complete once the table's rows have all been read."""

    def __init__(self, *, records_replies: bool) -> None:
        self.records_replies = records_replies
        self.turns: list[Turn] = []
        """Of each row."""

    def rows(self, posts: Iterable[Post]) -> Iterator[list[str]]:
        by_id: dict[str, Turn] = {}
        turn, default_topic = Turn("", ""), ""
        for post in posts:
            if post.opens_topic:
                by_id[post.id], default_topic = Turn("", post.opens_topic), _GENERAL
                continue
            # An export has no topic field. A post in a topic replies to its opening, or to another post in it.
            parent = by_id.get(post.reply_to)
            topic = parent.topic if parent else "" if post.reply_to else default_topic
            if parent and post.sender_id and post.sender_id != parent.sender_id:
                parent.has_reply = True
            if (post.sender_id, topic) != (turn.sender_id, turn.topic):
                turn = Turn(post.sender_id, topic)
            if post.id:
                by_id[post.id] = turn
            if post.text.strip():
                self.turns.append(turn)
                yield [post.date, topic, post.sender, post.text]


def chat_table(posts: Iterable[Post], service: str, *, records_replies: bool = True) -> Table:
    log = ChatLog(records_replies=records_replies)
    note = Phrase("Read as a {service} chat, without notices and media.", service=service)
    return Table(numbered(log.rows(posts)), header=list(HEADER), notes=[note], chat=log)


def telegram_user_id(sender_id: str) -> int | None:
    """
    >>> telegram_user_id("user42"), telegram_user_id("channel42")
    (42, None)
    """
    return int(found[1]) if (found := re.fullmatch("user([0-9]{1,16})", sender_id)) else None
