"""Managing a group from elsewhere: an admin's private chat, or a staff chat."""

from collections.abc import Collection, Sequence

from moodbayes.services import chats as chat_rules
from moodbayes.storage import chats, group_admins
from moodbayes.storage.group_admins import AdminList
from moodbayes.store.store import Store


def note_admins(store: Store, chat_id: int, admin_ids: Collection[int]) -> None:
    keys = frozenset(map(store.lookups.person_key, admin_ids))
    with store.read() as connection:
        if group_admins.of_chat(connection, chat_id) != keys:
            store.buffer.add(AdminList(chat_id, keys))


def groups_of(store: Store, person_id: int) -> Sequence[int]:
    """Those that they were last seen to be an admin of. Telegram has the last word."""
    with store.read() as connection:
        return group_admins.groups_of(connection, store.lookups.person_key(person_id))


def choose(store: Store, person_id: int, chat_id: int | None) -> None:
    with store.write() as connection:
        old = chats.read(connection, person_id)
        if old.console_chat_id != chat_id:
            chat_rules.save(connection, old._replace(console_chat_id=chat_id))


def unlink_staff_chat(store: Store, chat_id: int, staff_chat_id: int) -> None:
    with store.write() as connection:
        chat = chats.read(connection, chat_id)
        if chat.staff_chat_id == staff_chat_id:
            chat_rules.save(connection, chat._replace(staff_chat_id=None))
