"""Opting out, erasure on request, and the sweep that ends every retention."""

import time
from contextlib import suppress
from typing import NamedTuple

from moodbayes.services import history
from moodbayes.services.core import Core
from moodbayes.storage import chats, lessons, privacy, state, tallies
from moodbayes.storage.errors import StorageError

_DAY = 86400
TALLY_DAYS = 90
DAYS_AFTER_REMOVAL = 30
# Telegram stops redelivering after a day.
_RECEIPT_DAYS = 3


class Erased(NamedTuple):
    examples: int
    pending: int


def has_opted_out(core: Core, person_id: int | None) -> bool:
    return core.lookups.has_opted_out(person_id)


def set_opt_out(core: Core, person_id: int, opted_out: bool, receipt: int | None = None) -> None:
    core.journal.flush()
    with core.database.write(receipt) as connection:
        privacy.set_opt_out(connection, core.lookups.opt_out_key(person_id), opted_out)
        if opted_out:
            privacy.erase_pending(connection, person_id)
        state.raise_revision(connection)


def forget(core: Core, person_id: int, receipt: int | None = None) -> Erased:
    """Unlearn and erase a person's texts, imports and private chat. Their other lessons lose their name."""
    core.journal.flush()
    with core.database.write(receipt) as connection:
        theirs = {*lessons.newest(connection, None, author_id=person_id), *lessons.newest(connection, [person_id])}
        unlearned = history.unlearn(core, connection, list(theirs))
        lessons.anonymise(connection, person_id)
        erased = Erased(unlearned, privacy.erase_pending(connection, person_id))
        privacy.erase_requests(connection, person_id)
        chats.erase(connection, person_id)
        state.change(connection, needs_scrub=True)
        state.raise_revision(connection)
    with suppress(StorageError):  # The erasure itself is saved.
        scrub_if_due(core)
    return erased


def sweep(core: Core, now: float | None = None) -> None:
    moment = int(time.time() if now is None else now)
    with core.database.write() as connection:
        texts_before = moment - core.settings.privacy.retention_hours * 3600
        privacy.expire(connection, texts_before, moment - _RECEIPT_DAYS * _DAY)
        tallies.delete_before(connection, moment - TALLY_DAYS * _DAY)
        if gone := chats.removed_before(connection, moment - DAYS_AFTER_REMOVAL * _DAY):
            history.unlearn(core, connection, lessons.newest(connection, gone))
            for chat_id in gone:
                chats.erase(connection, chat_id)
            state.raise_revision(connection)
    scrub_if_due(core)
    with core.database.read() as connection:
        privacy.empty_log(connection)


def scrub_if_due(core: Core) -> None:
    """The flag outlives a crash or a reader in the way, and the next sweep tries again."""
    with core.database.read() as connection:
        before = state.read(connection)
    if before.needs_scrub and core.database.scrub():
        with core.database.write() as connection:
            # Any change meanwhile may have been another erasure.
            state.change(connection, needs_scrub=state.revision(connection) != before.revision)
