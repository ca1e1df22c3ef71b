"""Opting out, erasure on request, and the sweep that ends every retention."""

import time
from collections.abc import Callable
from typing import NamedTuple

from moodbayes.services.people import ANONYMOUS_ACCOUNT
from moodbayes.storage import chats, group_admins, inbox, kept_messages, lessons, privacy, state, submissions, tallies
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.scrub import empty_log, scrub
from moodbayes.storage.statements import chunks
from moodbayes.store.store import Store
from moodbayes.store.unlearning import UndoPlan

_DAY = 86400
TALLY_DAYS = 90
DAYS_AFTER_REMOVAL = 30
KEPT_CHARACTERS = 1_000_000
"""Of one person's texts sent for a verdict. Older ones go before their time."""
_SENDERS_SHARE = 10
# Telegram stops redelivering after a day.
_RECEIPT_DAYS = 3


class Erased(NamedTuple):
    examples: int
    pending: int


def has_opted_out(store: Store, person_id: int | None) -> bool:
    return store.lookups.has_opted_out(person_id)


def set_opt_out(store: Store, person_id: int, opted_out: bool, receipt: int | None = None) -> None:
    with store.write(receipt) as connection:
        privacy.set_opt_out(connection, store.lookups.person_key(person_id), opted_out)
        if opted_out:
            privacy.erase_pending(connection, person_id)
        state.raise_revision(connection)


def forget(store: Store, person_id: int, receipt: int | None = None) -> Erased:
    """Unlearn and erase a person's texts, imports and private chat. Their other lessons lose their name.

    The last stray bytes go with the next `scrub_if_due`.
    """

    def make_plans(connection: Connection) -> list[UndoPlan]:
        written, in_private = (
            lessons.newest(connection, None, author_id=person_id),
            lessons.newest(connection, [person_id]),
        )
        return [
            UndoPlan(store, connection, [*written, *in_private, *lessons.imports_on_account(connection, person_id)])
        ]

    with store.write_planned(make_plans, receipt) as (connection, [undo]):
        undo.save(connection)
        lessons.anonymise(connection, person_id, ANONYMOUS_ACCOUNT)
        erased = Erased(undo.usage.examples, privacy.erase_pending(connection, person_id))
        chats.erase(connection, person_id)
        chats.change_account(connection, person_id, ANONYMOUS_ACCOUNT)
        group_admins.erase_person(connection, store.lookups.person_key(person_id))
        state.change(connection, unscrubbed_erasure=state.raise_revision(connection))
    if inbox.exists(store.database):
        with store.inbox.write() as connection:
            inbox.erase_person(connection, person_id)
    return erased


def scrub_if_due(store: Store, must_stop: Callable[[], bool] = lambda: False) -> bool:
    """Whether no erasure is left to scrub. The mark outlives a crash or a stop, for a later call to find."""
    with store.read() as connection:
        erasure = state.read(connection).unscrubbed_erasure
    if erasure is None:
        return True
    if not all(scrub(database, must_stop) for database in _files(store)):
        return False
    with store.write() as connection:
        return state.mark_scrubbed(connection, erasure)


def sweep(store: Store, now: float | None = None) -> None:
    moment = int(time.time() if now is None else now)
    with store.write() as connection:
        texts_before = moment - store.settings.privacy.retention_hours * 3600
        privacy.expire(connection, texts_before, moment - _RECEIPT_DAYS * _DAY)
        kept_messages.expire(connection, moment, store.settings.privacy.max_insight_days)
        tallies.delete_before(connection, moment - TALLY_DAYS * _DAY)
    while _erase_a_removed_chat(store, moment - DAYS_AFTER_REMOVAL * _DAY):
        pass
    for database in _files(store):
        empty_log(database)
    store.database.scratch.sweep()


def trim_recent_texts(store: Store, active_since: float) -> None:
    """Hold whoever has asked for a verdict since then to `KEPT_CHARACTERS`, and kept messages to their quotas."""
    with store.read() as connection:
        excess = submissions.past_allowance(connection, int(active_since), KEPT_CHARACTERS)
    if excess:
        with store.write() as connection:
            submissions.remove(connection, excess)
    for _ in range(2):  # Senders first, and then accounts.
        with store.read() as connection:
            most = store.settings.limits.kept_megabytes * 10**6
            excess = kept_messages.past_quotas(connection, int(active_since), most // _SENDERS_SHARE, most)
        if not excess:
            return
        for part in chunks(excess):
            with store.write() as connection:
                kept_messages.remove(connection, part)


def _erase_a_removed_chat(store: Store, removed_before: int) -> bool:
    """One in each transaction, so that other writers get their turn."""
    with store.write() as connection:
        for chat_id in chats.removed_before(connection, removed_before)[:1]:
            UndoPlan(store, connection, lessons.newest(connection, [chat_id])).save(connection)
            chats.erase(connection, chat_id)
            state.raise_revision(connection)
            return True
    return False


def _files(store: Store) -> list[Database]:
    has_inbox_file = store.database.path and inbox.exists(store.database)
    return [store.inbox, store.database] if has_inbox_file else [store.database]
