"""How much one person, and one chat, may have the bot store. Operators are exempt."""

from moodbayes.errors import RefusalError
from moodbayes.services.people import ANONYMOUS_ACCOUNT, Actor
from moodbayes.settings import LimitSettings
from moodbayes.storage import lessons
from moodbayes.storage.database import Connection
from moodbayes.storage.lessons import Usage

MEGABYTE = 1_000_000
# Corrections may go past the quota, so that a chat which a file has filled can still be corrected.
_CORRECTIONS_SHARE = 1.1
# Anonymous admins cannot be told apart across groups, so together they get a part of one person's quota.
_ANONYMOUS_SHARE = 0.25


class Quota:
    """What was left when it was made."""

    def __init__(
        self, limits: LimitSettings, connection: Connection, scope: int, actor: Actor, *, for_file: bool
    ) -> None:
        self._limits, self._account_id = limits, actor.account_id
        self._share = 1 if for_file else _CORRECTIONS_SHARE
        if self._account_id is not None:
            self._by_person = lessons.usage(connection, "account_id", self._account_id)
            self._by_chat = lessons.usage(connection, "scope", scope)

    def require(self, needed: Usage) -> None:
        if self._account_id is None:
            return
        figures = {"examples": self._limits.stored_examples, "megabytes": self._limits.stored_megabytes}
        if not self._fits(needed, Usage(0, 0)):
            raise RefusalError(
                "That is more than I can store for one person or chat: {examples:,} examples, or {megabytes:,} MB with "
                "what I learn from them. Nothing was learned. Send a part of it, or ask whoever runs me for more room.",
                **figures,
            )
        if self._account_id == ANONYMOUS_ACCOUNT and not self._fits(needed, self._by_person, _ANONYMOUS_SHARE):
            raise RefusalError("I have no room left for anonymous corrections. Tap a label under my verdict instead.")
        if not self._fits(needed, self._by_chat):
            raise RefusalError(
                "This chat has no room for that: it may store {examples:,} examples, or {megabytes:,} MB with what I "
                "learn from them. Nothing was learned. Undo something in /history to make room.",
                **figures,
            )
        if not self._fits(needed, self._by_person):
            raise RefusalError(
                "You have no room for that: in all chats together you may store {examples:,} examples, or "
                "{megabytes:,} MB with what I learn from them. Nothing was learned. Undo something in /history to make "
                "room.",
                **figures,
            )

    def _fits(self, needed: Usage, used: Usage, part: float = 1) -> bool:
        share = self._share * part
        return (
            used.examples + needed.examples <= share * self._limits.stored_examples
            and used.bytes + needed.bytes <= share * self._limits.stored_megabytes * MEGABYTE
        )
