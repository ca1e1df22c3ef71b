"""When a chat's digest is due. It is claimed in the database before it is sent, so several workers send it once."""

from moodbayes.services import chats as chat_rules
from moodbayes.storage import chats
from moodbayes.storage.chats import Chat
from moodbayes.store.store import Store


def claim_digest(store: Store, now: float) -> Chat | None:
    """One chat whose digest is due, so that a crash loses at most that one."""
    with store.read() as connection:
        if not chats.with_digest_due(connection, int(now)):
            return None
    with store.write() as connection:
        if chat := chats.with_digest_due(connection, int(now)):
            chat_rules.save(connection, chat._replace(digest_at=chat_rules.next_digest(chat, now)))
        return chat
