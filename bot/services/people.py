"""Who is asking, and whose text it is about."""

from dataclasses import dataclass

from moodbayes.errors import RefusalError
from moodbayes.storage.schema import SHARED

UNKNOWN_AUTHOR = 0
"""Someone other than the sender, such as the hidden writer of a forwarded message."""
ANONYMOUS_ACCOUNT = 0
"""The quota of everyone who writes as a group or a channel."""


@dataclass(frozen=True, slots=True)
class Actor:
    id: int | None
    """A user's id, or a chat's for a channel or an anonymous admin; None at the command line."""
    name: str
    is_admin: bool
    """Of the chat at hand. Everyone is the admin of their private chat."""
    is_operator: bool
    person_id: int | None = None
    """Who it is, where `id` is a chat's: a button's press reveals even an anonymous admin."""

    @property
    def account_id(self) -> int | None:
        """Whose quota their lessons count against; None for an operator, who has none."""
        return None if self.is_operator else self.person_id or max(self.id or 0, ANONYMOUS_ACCOUNT)

    def may_teach(self, scope: int) -> bool:
        return self.is_operator if scope == SHARED else self.is_admin

    def must_teach(self, scope: int) -> None:
        if self.may_teach(scope):
            return
        if scope == SHARED:
            raise RefusalError("Only the bot's operators can do that.")
        raise RefusalError("Only this chat's admins can do that.")


LOCAL_OPERATOR = Actor(None, "", is_admin=True, is_operator=True)
"""Whoever can open the database."""


@dataclass(frozen=True, slots=True)
class Subject:
    """A text to judge or learn."""

    text: str
    author_id: int | None
    offered_by_author: bool = False
    """The author suggested it for learning, so someone else may teach it even where only own messages count."""
