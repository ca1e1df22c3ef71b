"""Judgements made for a host's filters, kept for a moment so that the plugin need not make them again."""

from cachetools import TTLCache
from telegram import Message

from moodbayes.services.verdicts import Judgement


class Prejudged:
    def __init__(self) -> None:
        self._judgements: TTLCache[tuple[int, int, int], Judgement] = TTLCache(4096, 600)

    def get(self, message: Message) -> Judgement | None:
        return self._judgements.get(_key(message))

    def put(self, message: Message, judged: Judgement) -> None:
        self._judgements[_key(message)] = judged

    def drop(self, message: Message) -> None:
        self._judgements.pop(_key(message), None)


def _key(message: Message) -> tuple[int, int, int]:
    """An edit keeps the message's id."""
    return message.chat.id, message.message_id, hash((message.text, message.caption, message.edit_date))
