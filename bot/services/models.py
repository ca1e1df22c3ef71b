"""Each scope's model, kept in step with the database by reading only the segments that are new."""

import threading
from dataclasses import dataclass, replace
from time import monotonic
from typing import cast

from cachetools import LRUCache

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Layers, Recipe
from moodbayes.classifier.segment import Segment
from moodbayes.services.packing import unpack
from moodbayes.services.revision import RevisionWatch
from moodbayes.storage import segments, state
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import SHARED, STARTER
from moodbayes.storage.segments import Key

CHATS_IN_MEMORY = 256
_LAG_AFTER_SECONDS = 0.005
_BEHIND = -1


@dataclass(frozen=True)
class Loaded:
    """A scope's model at one revision of the database."""

    scope: int
    revision: int
    model: Model
    own: dict[Key, Segment]
    """The scope's own segments, oldest first."""


@dataclass(frozen=True)
class _Base:
    choice: RecipeChoice
    segments: dict[Key, Segment]
    shared: Model
    starter: Model | None


class Models:
    def __init__(self, database: Database, watch: RevisionWatch) -> None:
        self._database = database
        self._watch = watch
        self._base: _Base | None = None
        self._loaded: LRUCache[int, Loaded] = LRUCache(CHATS_IN_MEMORY)
        self._lock = threading.Lock()
        self._replacing = threading.Lock()
        self._replacing_since = 0.0

    def get(self, scope: int) -> Model:
        with self._lock:
            known = self._loaded.get(scope)
        if known and known.revision == self._watch.current():
            return known.model
        with self._database.read() as connection:
            return self.load(connection, scope, may_lag=True).model

    @property
    def starter(self) -> Model | None:
        """The starter alone, as of the last load; None if the database goes without."""
        return self._base.starter if self._base else None

    def load(self, connection: Connection, scope: int, *, may_lag: bool = False) -> Loaded:
        """The model as this transaction sees it. Not for after the transaction has changed counts.

        With `may_lag`, it may rest on the old shared model while another thread reads in a large new one.
        """
        current = state.read(connection)
        with self._lock:
            known, known_base = self._loaded.get(scope), self._base
        if known and known.revision == current.revision:
            return known

        keys = segments.keys(connection, scope)
        base_keys = [key for layer in (STARTER, SHARED) for key in keys if key.scope == layer]
        base = self._base_for(connection, current, base_keys, may_lag)
        revision = current.revision if list(base.segments) == base_keys else _BEHIND
        if scope == SHARED:
            own = {key: segment for key, segment in base.segments.items() if key.scope == SHARED}
        else:
            own = _read([key for key in keys if key.scope == scope], connection, known.own if known else {})
        known = known if base is known_base else None
        if scope == SHARED or not own:
            loaded = Loaded(scope, revision, base.shared, own)
        elif known and known.own.keys() == own.keys():
            loaded = replace(known, revision=revision)
        else:
            layers = (known.model if known else base.shared).layers
            chat = layers.chat.restack(list(own.values()))
            whole = layers.whole.restack([*base.segments.values(), *own.values()])
            loaded = Loaded(scope, revision, Model(base.shared.recipe, Layers(layers.base, chat, whole)), own)

        with self._lock:
            if base is self._base:
                self._loaded[scope] = loaded
        return loaded

    def _base_for(self, connection: Connection, current: state.State, keys: list[Key], may_lag: bool) -> _Base:
        choice, old = RecipeChoice(**current.recipe), self._base
        old = old if old and old.choice == choice else None
        recipe = old.shared.recipe if old else choice.build()
        if recipe.version != current.recipe_version:
            raise StorageError("Another version of moodbayes has recounted the database; restart this one.")
        if old and list(old.segments) == keys:
            return old
        patience = max(self._replacing_since + _LAG_AFTER_SECONDS - monotonic(), 0) if may_lag and old else -1
        if not self._replacing.acquire(timeout=patience):
            return cast(_Base, old)
        try:
            self._replacing_since = monotonic()
            if self._base and (self._base.choice, list(self._base.segments)) == (choice, keys):
                return self._base
            base = _stacked(choice, recipe, _read(keys, connection, old.segments if old else {}), old)
            if may_lag and old:
                base.shared.classify([""])  # The first verdict builds an index, which the others should not wait for.
            with self._lock:
                self._base = base
                self._loaded.clear()  # They would keep the old base in memory.
            return base
        finally:
            self._replacing.release()


def _stacked(choice: RecipeChoice, recipe: Recipe, parts: dict[Key, Segment], old: _Base | None) -> _Base:
    counts = (old.shared.layers.base if old else Counts()).restack(list(parts.values()))
    starter = counts.restack([segment for key, segment in parts.items() if key.scope == STARTER])
    starter_model = Model(recipe, Layers.of(starter)) if starter.segments else None
    return _Base(choice, parts, Model(recipe, Layers.of(counts)), starter_model)


def _read(keys: list[Key], connection: Connection, known: dict[Key, Segment]) -> dict[Key, Segment]:
    return {key: known[key] if key in known else unpack(segments.read(connection, key)) for key in keys}
