"""Rules for keeping unfinished requests across a crash. A worker holds its own by a lease that it keeps renewing."""

import time
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from moodbayes.services.core import Core
from moodbayes.storage import inbox
from moodbayes.storage.inbox import Letter

LEASE_SECONDS = 15
MOST_ATTEMPTS = 6
# Shorter than receipts last, so that a replay can always tell what was applied already.
KEPT_SECONDS = 2 * 86400


class Claimed(NamedTuple):
    letters: list[Letter]
    given_up: list[Letter]
    """Too old, or in hand during too many crashes. They are deleted."""


def keep(core: Core, letters: Sequence[Letter], worker: str) -> set[int]:
    """Store those that carry nothing of a person who has opted out, and return their keys."""
    opted_out = core.lookups.has_opted_out
    allowed = [letter for letter in letters if not (opted_out(letter.sender_id) or opted_out(letter.author_id))]
    if allowed:
        with core.database.write() as connection:
            inbox.add(connection, allowed, worker, _lease_end())
    return {letter.key for letter in allowed}


def finish(core: Core, keys: Sequence[int]) -> None:
    """A request is done only when the journal has saved its verdict."""
    core.journal.flush()
    with core.database.write() as connection:
        inbox.remove(connection, keys)


def claim(core: Core, worker: str, *, own: bool = False, everything: bool = False) -> Claimed:
    """Take over the letters whose lease has ended; also the worker's `own` from before a restart, or `everything`."""
    which = None if everything else int(time.time()), worker if own else None
    with core.database.read() as connection:
        if not inbox.abandoned(connection, *which):
            return Claimed([], [])
    claimed, oldest_ns = Claimed([], []), time.time_ns() - KEPT_SECONDS * 10**9
    with core.database.write() as connection:
        for letter in inbox.abandoned(connection, *which):
            is_hopeless = letter.attempts >= MOST_ATTEMPTS or letter.arrived_ns < oldest_ns
            (claimed.given_up if is_hopeless else claimed.letters).append(letter)
        inbox.remove(connection, [letter.key for letter in claimed.given_up])
        inbox.lease(connection, [letter.key for letter in claimed.letters], worker, _lease_end())
    return claimed


def count_attempt(core: Core, keys: Sequence[int]) -> None:
    with core.database.write() as connection:
        inbox.count_attempt(connection, keys)


def renew(core: Core, worker: str) -> None:
    with core.database.write() as connection:
        inbox.change_own(connection, worker, leased_until=_lease_end())


def release(core: Core, worker: str) -> None:
    """At an orderly stop, which no letter is to blame for."""
    with core.database.write() as connection:
        inbox.change_own(connection, worker, leased_until=0, attempts=0)


def _lease_end() -> int:
    return ceil(time.time()) + LEASE_SECONDS
