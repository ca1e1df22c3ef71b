"""An open installation: what every service needs."""

import time
from typing import Self

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.services.journal import Journal
from moodbayes.services.lookups import Lookups
from moodbayes.services.models import Models
from moodbayes.services.rebuilding import prepare
from moodbayes.services.revision import RevisionWatch
from moodbayes.settings import Settings
from moodbayes.storage.database import Database
from moodbayes.storage.migrate import migrate


class Core:
    """Safe to share between threads. Several processes may open one database."""

    def __init__(self, settings: Settings, recipe: RecipeChoice | None = None, *, starter: bool = True) -> None:
        """`recipe` and `starter` apply only if the database is new."""
        self.settings = settings
        self.database = Database(settings.database.url)
        try:
            migrate(self.database)
            prepare(self.database, recipe or RecipeChoice(), starter)
        except BaseException:
            self.database.close()
            raise
        watch = RevisionWatch(self.database)
        self.models = Models(self.database, watch)
        self.lookups = Lookups(self.database, watch)
        self.journal = Journal(self.database)

    def kept_since(self) -> int:
        """Submitted texts older than this are past their retention, swept up yet or not."""
        return int(time.time()) - self.settings.privacy.retention_hours * 3600

    def close(self) -> None:
        try:
            self.journal.flush()
        finally:
            self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
