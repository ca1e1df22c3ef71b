"""Rules for keeping unfinished requests across a crash. A worker holds its own by a lease that it keeps renewing."""

import time
from collections.abc import Collection, Sequence
from math import ceil
from typing import NamedTuple

from moodbayes.storage import inbox
from moodbayes.storage.inbox import StoredUpdate
from moodbayes.store.store import Store

LEASE_SECONDS = 15
MAX_ATTEMPTS = 6
# Shorter than receipts last, so that a replay can always tell what was applied already.
KEPT_SECONDS = 2 * 86400


class Claimed(NamedTuple):
    updates: list[StoredUpdate]
    given_up: list[StoredUpdate]
    """Too old, or unfinished at too many crashes. They are deleted."""


def open_inbox(store: Store) -> None:
    inbox.take_over(store.database, store.inbox)


def keep(store: Store, updates: Sequence[StoredUpdate], erasures: Collection[int], worker: str) -> set[int]:
    """Store those that carry nothing of a person who has opted out, and return their keys.

    `erasures` are the keys of requests to be forgotten. Those are always stored, and delete themselves when they run.
    """
    opted_out = store.lookups.has_opted_out
    allowed = [u for u in updates if u.key in erasures or not (opted_out(u.sender_id) or opted_out(u.author_id))]
    if allowed:
        with store.inbox.write() as connection:
            inbox.add(connection, allowed, worker, _lease_end())
    return {update.key for update in allowed}


def finish(store: Store, keys: Sequence[int]) -> None:
    with store.inbox.write() as connection:
        inbox.remove(connection, keys)


def claim(store: Store, worker: str, *, own: bool = False, everything: bool = False) -> Claimed:
    """Take over the updates whose lease has ended; also the worker's `own` from before a restart, or `everything`."""
    which = None if everything else int(time.time()), worker if own else None
    with store.inbox.read() as connection:
        if not inbox.abandoned(connection, *which):
            return Claimed([], [])
    claimed, oldest_ns = Claimed([], []), time.time_ns() - KEPT_SECONDS * 10**9
    with store.inbox.write() as connection:
        for update in inbox.abandoned(connection, *which):
            give_up = update.attempts >= MAX_ATTEMPTS or update.arrived_ns < oldest_ns
            (claimed.given_up if give_up else claimed.updates).append(update)
        inbox.remove(connection, [update.key for update in claimed.given_up])
        inbox.lease(connection, [update.key for update in claimed.updates], worker, _lease_end())
    return claimed


def count_attempt(store: Store, keys: Sequence[int]) -> None:
    with store.inbox.write() as connection:
        inbox.count_attempt(connection, keys)


def renew(store: Store, worker: str) -> None:
    with store.inbox.write() as connection:
        inbox.change_own(connection, worker, leased_until=_lease_end())


def release(store: Store, worker: str) -> None:
    """At an orderly stop. The attempts are reset, because they are meant to count crashes."""
    with store.inbox.write() as connection:
        inbox.change_own(connection, worker, leased_until=0, attempts=0)


def _lease_end() -> int:
    return ceil(time.time()) + LEASE_SECONDS
