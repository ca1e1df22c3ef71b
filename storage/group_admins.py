"""Which groups to offer someone in private, since Telegram has no such list. It grants no rights."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from moodbayes.storage.schema import group_admins
from moodbayes.storage.statements import insert_all_new


class AdminList(NamedTuple):
    chat_id: int
    person_keys: frozenset[int]


def replace(connection: Connection, lists: Sequence[AdminList]) -> None:
    for chat_id, keys in lists:
        connection.execute(delete(group_admins).filter_by(chat_id=chat_id))
        insert_all_new(connection, group_admins, [{"chat_id": chat_id, "person_key": key} for key in keys])


def groups_of(connection: Connection, person_key: int) -> Sequence[int]:
    return connection.scalars(select(group_admins.c.chat_id).filter_by(person_key=person_key).order_by("chat_id")).all()


def of_chat(connection: Connection, chat_id: int) -> frozenset[int]:
    return frozenset(connection.scalars(select(group_admins.c.person_key).filter_by(chat_id=chat_id)))


def erase_person(connection: Connection, person_key: int) -> None:
    connection.execute(delete(group_admins).filter_by(person_key=person_key))
