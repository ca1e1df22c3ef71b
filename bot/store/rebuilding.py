"""Builds counts afresh from the examples: on first start, on an upgrade, for another recipe, or to check them."""

import secrets
from dataclasses import asdict
from typing import NamedTuple

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.layers import Change, Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.starter import load_starter, starter_card
from moodbayes.storage import definitions, examples, segments, state, word_counts
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.definitions import Definition
from moodbayes.storage.schema import SENTIMENT, SHARED, STARTER, ModelKey
from moodbayes.store.codec import unpack
from moodbayes.store.count_updates import replace_counts
from moodbayes.store.examples import by_kind, counts_of, standing, weighed
from moodbayes.store.model_cache import recipe_of
from moodbayes.store.word_cache import word_rows

_SENTIMENT_MODEL = ModelKey(SHARED)


class Build(NamedTuple):
    recipe: RecipeChoice
    wants_starter: bool
    examples: int

    @property
    def has_starter(self) -> bool:
        return _uses_starter(self.recipe, self.wants_starter)


def definition_for(key: ModelKey, labels: Labels, choice: RecipeChoice) -> Definition:
    recipe = choice.build(labels)
    return Definition(*key, list(labels), asdict(choice), recipe.version, recipe.tokenizer)


def describe(database: Database) -> Build:
    with database.read() as connection:
        choice = RecipeChoice(**_definition(connection, _SENTIMENT_MODEL).recipe)
        return Build(choice, state.read(connection).wants_starter, examples.active_total(connection))


def prepare(database: Database, choice: RecipeChoice, wants_starter: bool) -> None:
    """Set up a new database, or bring an existing one to this installation's starter, recipes and tokenizers."""
    with database.read() as connection:
        if state.find(connection) and not _outdated(connection):
            return
    with database.write() as connection:  # Another process may have been here meanwhile.
        if state.find(connection) is None:
            state.create(connection, state.State(0, wants_starter, None, secrets.token_bytes(16)))
            definitions.save(connection, definition_for(_SENTIMENT_MODEL, SENTIMENTS, choice))
        for old in _outdated(connection):
            _rebuild(connection, old, RecipeChoice(**old.recipe), no_progress)


def rebuild(database: Database, choice: RecipeChoice, wants_starter: bool, progress: Progress = no_progress) -> None:
    """Recount every model, the sentiment model under this recipe."""
    with database.write() as connection:
        state.change(connection, wants_starter=wants_starter)
        for old in definitions.every(connection):
            _rebuild(connection, old, choice if old.name == SENTIMENT else RecipeChoice(**old.recipe), progress)


def check(database: Database, progress: Progress = no_progress) -> list[ModelKey]:
    """The models whose counts differ from a recount of their examples, or from the starter as shipped."""
    with database.read() as connection:
        keys = sorted(_stored_keys(connection) | {ModelKey(STARTER)})
        return [key for key in keys if not _equals_recount(connection, key, progress)]


def recount(connection: Connection, key: ModelKey) -> None:
    _recount(connection, recipe_of(_definition(connection, key)), key, no_progress, None)


def _equals_recount(connection: Connection, key: ModelKey, progress: Progress) -> bool:
    recipe, history = (
        recipe_of(_definition(connection, key)),
        list(examples.of_scope(connection, key, active_only=False)),
    )
    counted, width = standing(recipe, key.scope, history), len(recipe.labels)
    if key.scope == STARTER:
        expected = _starter_counts(state.read(connection).starter_id is not None)
    else:
        expected = counts_of(recipe, key.scope, counted, progress)
    own = [each for each in segments.visible_to(connection, key) if each.scope == key.scope]
    stored = [
        Counts(width, [unpack(segments.read(connection, each), width) for each in own if each.imported == imported])
        for imported in (True, False)
    ]
    words = sorted(tuple(row) for rows in word_counts.read(connection, key) for row in rows)
    return (
        [counts.merged() for counts in stored] == [expected.imported, expected.corrected]
        and words == word_rows(expected.words, recipe.labels)
        and {example.id for example in counted} == {example.id for example in history if example.active}
    )


def _recount(
    connection: Connection, recipe: Recipe, key: ModelKey, progress: Progress, weigh_on: Model | None
) -> Change:
    """Replace a scope's counts with its examples', first weighing them anew if given a model to weigh on."""
    history = list(examples.of_scope(connection, key, active_only=False))
    counted = {example.id for example in standing(recipe, key.scope, history)}
    active = [example._replace(active=True) for example in history if example.id in counted]
    inactive = [example._replace(active=False) for example in history if example.id not in counted]
    if weigh_on:
        inactive = [example for kind in by_kind(inactive) for example in weighed(weigh_on, key.scope, kind)[0]]
        kinds, active, counts = by_kind(active), [], Change.empty(len(recipe.labels))
        for kind in kinds:
            reweighed, added = weighed(weigh_on.plus(counts, into_chat=key.scope != SHARED), key.scope, kind, progress)
            active, counts = active + reweighed, Change.merge([counts, added])
    else:
        counts = counts_of(recipe, key.scope, active, progress)
    examples.revise(connection, list({*active, *inactive}.difference(history)))
    replace_counts(connection, key, counts, recipe.labels)
    return counts


def _rebuild(connection: Connection, old: Definition, choice: RecipeChoice, progress: Progress) -> None:
    key, labels = ModelKey(old.scope, old.name), tuple(old.labels)
    new, model = definition_for(key, labels, choice), Model(choice.build(labels))
    # A weight says how much a model had left to learn, which holds only for that recipe and starting point.
    weights_hold = (old.recipe, old.recipe_version) == (new.recipe, new.recipe_version)
    if key == _SENTIMENT_MODEL:
        current = state.read(connection)
        card = starter_card() if _uses_starter(choice, current.wants_starter) else None
        starter = _starter_counts(card is not None)
        replace_counts(connection, ModelKey(STARTER), starter, labels)
        state.change(connection, starter_id=card["id"] if card else None, starter_card=card)
        model = Model(model.recipe, Layers.of_starter(starter.imported))
        weights_hold &= bool(current.starter_id) == bool(card)
    counts = _recount(connection, model.recipe, key, progress, None if weights_hold else model)
    if key.scope == SHARED:
        model = model.plus(counts, into_chat=False)
        for chat in sorted(_stored_keys(connection)):
            if chat.model == key.model and chat.scope not in (STARTER, SHARED) and _definition(connection, chat) == old:
                _recount(connection, model.recipe, chat, progress, None if weights_hold else model)
    definitions.save(connection, new)


def _outdated(connection: Connection) -> list[Definition]:
    current = state.read(connection)

    def is_current(stored: Definition) -> bool:
        key, choice = ModelKey(stored.scope, stored.name), RecipeChoice(**stored.recipe)
        starter_id = starter_card()["id"] if _uses_starter(choice, current.wants_starter) else None
        has_right_starter = key != _SENTIMENT_MODEL or current.starter_id == starter_id
        return has_right_starter and stored == definition_for(key, tuple(stored.labels), choice)

    return [stored for stored in definitions.every(connection) if not is_current(stored)]


def _definition(connection: Connection, key: ModelKey) -> Definition:
    definition = definitions.find(connection, key)
    assert definition, "a model's counts are deleted before its definition"
    return definition


def _stored_keys(connection: Connection) -> set[ModelKey]:
    return examples.keys(connection) | segments.keys(connection) | word_counts.keys(connection)


def _starter_counts(is_in_use: bool) -> Change:
    return Change.of(*load_starter(), imported=True) if is_in_use else Change.empty(len(SENTIMENTS))


def _uses_starter(choice: RecipeChoice, wants_starter: bool) -> bool:
    """The starter is counts without texts, so it cannot be recounted under another recipe."""
    return wants_starter and choice.name == "tuned"
