"""Each scope's model, kept in step with the database by reading only the segments that are new."""

import threading
from dataclasses import dataclass, replace

from cachetools import LRUCache

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Layers
from moodbayes.classifier.segment import Segment
from moodbayes.services.packing import unpack
from moodbayes.services.revision import RevisionWatch
from moodbayes.storage import segments, state
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import SHARED, STARTER
from moodbayes.storage.segments import Key

CHATS_IN_MEMORY = 256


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

    def get(self, scope: int) -> Model:
        with self._lock:
            known = self._loaded.get(scope)
        if known and known.revision == self._watch.current():
            return known.model
        with self._database.read() as connection:
            return self.load(connection, scope).model

    @property
    def starter(self) -> Model | None:
        """The starter alone, as of the last load; None if the database goes without."""
        return self._base.starter if self._base else None

    def load(self, connection: Connection, scope: int) -> Loaded:
        """The model as this transaction sees it. Not for after the transaction has changed counts."""
        current = state.read(connection)
        revision = current.revision
        with self._lock:
            known, old_base = self._loaded.get(scope), self._base
        if known and known.revision == revision:
            return known

        keys = segments.keys(connection, scope)
        base = _load_base(connection, current, keys, old_base)
        own = _read(
            [key for key in keys if key.scope == scope], connection, base.segments | (known.own if known else {})
        )
        if scope == SHARED or not own:
            loaded = Loaded(scope, revision, base.shared, own)
        elif known and base is old_base and known.own.keys() == own.keys():
            loaded = replace(known, revision=revision)
        else:
            layers = known.model.layers if known and base is old_base else base.shared.layers
            chat = layers.chat.restack(list(own.values()))
            whole = layers.whole.restack([*base.segments.values(), *own.values()])
            loaded = Loaded(scope, revision, Model(base.shared.recipe, Layers(layers.base, chat, whole)), own)

        with self._lock:
            if base is not self._base:
                self._base = base
                self._loaded.clear()  # They would keep the old base in memory.
            self._loaded[scope] = loaded
        return loaded


def _load_base(connection: Connection, current: state.State, keys: list[Key], old: _Base | None) -> _Base:
    choice = RecipeChoice(**current.recipe)
    base_keys = [key for scope in (STARTER, SHARED) for key in keys if key.scope == scope]
    if old and old.choice != choice:
        old = None
    recipe = old.shared.recipe if old else choice.build()
    if recipe.version != current.recipe_version:
        raise StorageError("Another version of moodbayes has recounted the database; restart this one.")
    if old and list(old.segments) == base_keys:
        return old
    parts = _read(base_keys, connection, old.segments if old else {})
    counts = (old.shared.layers.base if old else Counts()).restack(list(parts.values()))
    starter = counts.restack([segment for key, segment in parts.items() if key.scope == STARTER])
    starter_model = Model(recipe, Layers.of(starter)) if starter.segments else None
    return _Base(choice, parts, Model(recipe, Layers.of(counts)), starter_model)


def _read(keys: list[Key], connection: Connection, known: dict[Key, Segment]) -> dict[Key, Segment]:
    return {key: known[key] if key in known else unpack(segments.read(connection, key)) for key in keys}
