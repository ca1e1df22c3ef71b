"""Each scope's model, kept in step with the database by reading only the segments that are new."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from time import monotonic

from cachetools import LRUCache

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counts import Counts, Segment
from moodbayes.classifier.layers import Layer, Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Recipe
from moodbayes.errors import RefusalError
from moodbayes.storage import definitions, segments, state
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.definitions import Definition
from moodbayes.storage.errors import StorageError
from moodbayes.storage.schema import SHARED, STARTER, ModelKey
from moodbayes.storage.segments import SegmentKey
from moodbayes.store.codec import unpack
from moodbayes.store.revision import RevisionWatch
from moodbayes.store.word_cache import Vocabularies, WordCache

# Some 150 MB with their indexes. Each chat is charged a little, so that untaught ones are bounded too.
_CHAT_FEATURES_IN_MEMORY = 5_000_000
_FEATURES_CHARGED_FOR_A_CHAT = 10_000
_WAIT_FOR_NEW_BASE_SECONDS = 0.005
_OUTDATED = -1

Segments = dict[SegmentKey, Segment]


class NoModelError(RefusalError):
    pass


@dataclass(frozen=True)
class Loaded:
    """A scope's model at one revision of the database."""

    key: ModelKey
    revision: int
    definition: Definition
    model: Model
    starter: Model | None
    own: Segments
    """The scope's own segments, oldest first."""
    versions: dict[int, int]
    """For each scope that the model rests on, the revision at which its counts last changed."""


@dataclass(frozen=True)
class _Base:
    """The starter and the shared scope, which every chat builds on."""

    definition: Definition
    segments: Segments
    model: Model
    starter: Model | None


class ModelCache:
    def __init__(self, database: Database, watch: RevisionWatch) -> None:
        self.words = WordCache()
        self._database = database
        self._watch = watch
        self._bases: dict[str, _Base] = {}
        self._loaded: LRUCache[ModelKey, Loaded] = LRUCache(_CHAT_FEATURES_IN_MEMORY, _size)
        self._lock = threading.Lock()
        self._replacing_base = threading.Lock()
        self._replacing_since = 0.0

    def get(self, key: ModelKey) -> Model:
        with self._lock:
            known = self._loaded.get(key)
        if known and known.revision == self._watch.current():
            return known.model
        with self._database.read() as connection:
            return self.load(connection, key, may_lag=True).model

    def load(self, connection: Connection, key: ModelKey, *, may_lag: bool = False) -> Loaded:
        """The model as this transaction sees it. Not for after the transaction has changed counts.

        With `may_lag`, it may rest on the old shared model while another thread reads in a large new one.
        """
        revision = state.revision(connection)
        with self._lock:
            known, known_base = self._loaded.get(key), self._bases.get(key.model)
        if known and known.revision == revision:
            return known
        definition = definitions.find(connection, key)
        if definition is None:
            raise NoModelError("There is no model named {name!r} here.", name=key.model)
        is_shared, known = definition.scope == SHARED, known if known and known.definition == definition else None
        keys = [each for each in segments.visible_to(connection, key) if is_shared or each.scope == key.scope]
        base_keys = [each for each in keys if each.scope in (STARTER, SHARED)]
        if is_shared:
            base = self._shared_base(connection, definition, base_keys, may_lag)
        else:
            base = _Base(definition, {}, Model(recipe_of(definition)), None)
        own_keys, versions = [each for each in keys if each.scope == key.scope], _versions(keys)
        own = _read(connection, own_keys, base.model, base.segments | (known.own if known else {}))
        if key.scope == SHARED or not own:
            model = base.model
        elif known and known.own.keys() == own.keys() and (base is known_base or not is_shared):
            model = known.model
        else:
            layers = replace(base.model.layers, chat=_layer(own, key.scope, base.model))
            model = self._model(connection, base.model.recipe, layers, key, versions)
        revision = revision if list(base.segments) == base_keys else _OUTDATED
        loaded = Loaded(key, revision, definition, model, base.starter, own, versions)
        with self._lock:
            if base is self._bases.get(key.model) or not is_shared:
                self._loaded[key] = loaded
        return loaded

    def vocabularies(self, connection: Connection, loaded: Loaded) -> Vocabularies:
        """The words of a model that was loaded in this transaction."""
        return self.words.load(connection, loaded.key, loaded.versions, loaded.model.labels)

    def _shared_base(
        self, connection: Connection, definition: Definition, keys: list[SegmentKey], may_lag: bool
    ) -> _Base:
        old = self._bases.get(definition.name)
        old = old if old and old.definition == definition else None
        if old and list(old.segments) == keys:
            return old
        patience = max(self._replacing_since + _WAIT_FOR_NEW_BASE_SECONDS - monotonic(), 0) if may_lag and old else -1
        if not self._replacing_base.acquire(timeout=patience) and old:
            return old
        try:
            self._replacing_since = monotonic()
            base = self._bases.get(definition.name)
            if not base or (base.definition, list(base.segments)) != (definition, keys):
                base = self._read_base(connection, definition, keys, old)
                if may_lag and old:
                    base.model.classify([""])  # The first verdict builds an index, which others should not wait for.
                with self._lock:
                    self._bases[definition.name] = base
                    self._loaded.clear()  # They would keep the old base in memory.
            return base
        finally:
            self._replacing_base.release()

    def _read_base(
        self, connection: Connection, definition: Definition, keys: list[SegmentKey], old: _Base | None
    ) -> _Base:
        empty = Model(old.model.recipe if old else recipe_of(definition))
        parts = _read(connection, keys, empty, old.segments if old else {})
        starter = replace(empty.layers, starter=_layer(parts, STARTER, empty).imported)
        layers = replace(starter, shared=_layer(parts, SHARED, empty))
        model = self._model(connection, empty.recipe, layers, ModelKey(SHARED, definition.name), _versions(keys))
        return _Base(definition, parts, model, Model(empty.recipe, starter) if starter.starter.segments else None)

    def _model(
        self, connection: Connection, recipe: Recipe, layers: Layers, key: ModelKey, versions: dict[int, int]
    ) -> Model:
        if recipe.scores_with_words:
            words = self.words.load(connection, key, versions, recipe.labels).whole
            layers = replace(layers, words=words, shared_words=words if key.scope == SHARED else layers.shared_words)
        return Model(recipe, layers)


def recipe_of(definition: Definition) -> Recipe:
    recipe = RecipeChoice(**definition.recipe).build(tuple(definition.labels))
    if (recipe.version, recipe.tokenizer) != (definition.recipe_version, definition.tokenizer):
        raise StorageError("Another installation of moodbayes has recounted the database; restart this one.")
    return recipe


def _versions(oldest_first: Iterable[SegmentKey]) -> dict[int, int]:
    return {key.scope: key.revision for key in oldest_first}


def _read(connection: Connection, keys: list[SegmentKey], model: Model, known: Segments) -> Segments:
    return {
        key: known[key] if key in known else unpack(segments.read(connection, key), len(model.labels)) for key in keys
    }


def _layer(parts: Segments, scope: int, model: Model) -> Layer:
    def of_kind(imported: bool) -> Counts:
        return Counts(
            len(model.labels), [s for key, s in parts.items() if (key.scope, key.imported) == (scope, imported)]
        )

    return Layer(imported=of_kind(True), corrected=of_kind(False))


def _size(loaded: Loaded) -> int:
    layers = loaded.model.layers
    own_words = layers.words.parts[len(layers.shared_words.parts) :]
    size = sum(map(len, layers.chat.segments)) + 5 * sum(map(len, own_words)) + _FEATURES_CHARGED_FOR_A_CHAT
    return min(size, _CHAT_FEATURES_IN_MEMORY * 9 // 10)
