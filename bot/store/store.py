"""An open installation: what every service needs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import Protocol, Self, TypeVar

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.model import Model
from moodbayes.errors import RefusalError
from moodbayes.settings import Settings
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.inbox import open_inbox
from moodbayes.storage.migrate import migrate
from moodbayes.storage.schema import TAGS, ModelKey
from moodbayes.store.count_updates import SMALL_JOB_BYTES
from moodbayes.store.lookups import Lookups
from moodbayes.store.model_cache import ModelCache, NoModelError
from moodbayes.store.rebuilding import prepare
from moodbayes.store.revision import RevisionWatch
from moodbayes.store.word_cache import WordCache
from moodbayes.store.write_buffer import WriteBuffer

_PLANNING_TRIES = 6


class Plan(Protocol):
    """A change of counts that has been worked out but not saved."""

    @property
    def is_large(self) -> bool: ...

    def still_holds(self, connection: Connection) -> bool: ...

    def after_commit(self, cache: WordCache) -> None: ...


P = TypeVar("P", bound=Plan)


class LargeJobError(Exception):
    """The work is too long for a process that answers people. Nothing was changed; do it in another process."""


class _OutdatedPlanError(Exception):
    pass


class Store:
    """Safe to share between threads. Several processes may open one database."""

    def __init__(
        self,
        settings: Settings,
        recipe: RecipeChoice | None = None,
        *,
        starter: bool = True,
        small_jobs_only: bool = False,
        database: Database | None = None,
    ) -> None:
        """`recipe` and `starter` apply only if the database is new. `database` stands in for that of the settings."""
        self.settings = settings
        self.database = database or open_database(settings)
        self._small_jobs_only = small_jobs_only
        try:
            self.database.scratch.sweep()
            migrate(self.database)
            prepare(self.database, recipe or RecipeChoice(), starter)
        except BaseException:
            self.database.close()
            raise
        watch = RevisionWatch(self.database)
        self.models = ModelCache(self.database, watch)
        self.lookups = Lookups(self.database, watch)
        self.buffer = WriteBuffer(self.database)

    @cached_property
    def inbox(self) -> Database:
        return open_inbox(self.database)

    def read(self) -> AbstractContextManager[Connection]:
        return self.database.read()

    def write(self, receipt: int | None = None) -> AbstractContextManager[Connection]:
        """One transaction, which saves the write buffer first. With a `receipt`, it happens at most once."""
        return self.buffer.write(receipt)

    @contextmanager
    def write_planned(
        self, make_plans: Callable[[Connection], list[P]], receipt: int | None = None
    ) -> Iterator[tuple[Connection, list[P]]]:
        """Plan outside the write lock, then begin a transaction in which the plans hold, for the caller to save them.

        If another writer has outdated them, small plans are made again under the lock and large ones outside it.
        """
        for _ in range(_PLANNING_TRIES):
            with self.read() as connection:
                plans = make_plans(connection)
            with suppress(_OutdatedPlanError):
                with self.write(receipt) as connection:
                    if not all(plan.still_holds(connection) for plan in plans):
                        if any(plan.is_large for plan in plans):
                            raise _OutdatedPlanError
                        plans = make_plans(connection)
                    yield connection, plans
                for plan in plans:
                    plan.after_commit(self.models.words)
                return
        raise RefusalError("The same texts kept being taught meanwhile, so nothing changed. Please try again.")

    def tag_model(self, scope: int) -> Model | None:
        with suppress(NoModelError):  # The last tag may have gone a moment ago.
            return self.models.get(ModelKey(scope, TAGS)) if self.lookups.has_tags(scope) else None
        return None

    def kept_days(self, chat_id: int) -> int:
        """How long the chat's messages are kept; 0 if they are not."""
        return min(self.lookups.chat(chat_id).insight_days, self.settings.privacy.max_insight_days)

    def check_work(self, byte_count: int) -> None:
        if self._small_jobs_only and byte_count > SMALL_JOB_BYTES:
            raise LargeJobError

    def kept_since(self) -> int:
        """Submitted texts older than this are past their retention, deleted yet or not."""
        return int(time.time()) - self.settings.privacy.retention_hours * 3600

    def close(self) -> None:
        try:
            self.buffer.flush()
        finally:
            self.database.close()
            if "inbox" in vars(self):
                self.inbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def open_database(settings: Settings, *, create: bool = True) -> Database:
    return Database(settings.database.url, create=create, scratch=settings.database.scratch)
