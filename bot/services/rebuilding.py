"""Builds counts afresh from the examples: on first start, on an upgrade, for another recipe, or to check them."""

import secrets
from dataclasses import asdict
from typing import NamedTuple

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Layers, Progress, Recipe, no_progress
from moodbayes.classifier.segment import Segment
from moodbayes.services import ledger
from moodbayes.services.packing import unpack
from moodbayes.starter import load_starter, starter_card
from moodbayes.storage import examples, segments, state
from moodbayes.storage.database import Connection, Database
from moodbayes.storage.schema import SHARED, STARTER


class Build(NamedTuple):
    recipe: RecipeChoice
    wants_starter: bool
    examples: int

    @property
    def has_starter(self) -> bool:
        return _uses_starter(self.recipe, self.wants_starter)


def describe(database: Database) -> Build:
    with database.read() as connection:
        current = state.read(connection)
        return Build(RecipeChoice(**current.recipe), current.wants_starter, examples.active_total(connection))


def prepare(database: Database, choice: RecipeChoice, wants_starter: bool) -> None:
    """Set up a new database, or bring an existing one to this release's starter and features."""
    with database.read() as connection:
        if _is_current(state.find(connection)):
            return
    with database.write() as connection:
        current = state.find(connection)
        if current is None:
            version = choice.build().version
            current = state.State(0, asdict(choice), version, wants_starter, None, secrets.token_bytes(16), False)
            state.create(connection, current)
        if not _is_current(current):  # Another process may have been here meanwhile.
            _rebuild(connection, RecipeChoice(**current.recipe), current.wants_starter, no_progress)


def rebuild(database: Database, choice: RecipeChoice, wants_starter: bool, progress: Progress = no_progress) -> None:
    with database.write() as connection:
        _rebuild(connection, choice, wants_starter, progress)


def check(database: Database, progress: Progress = no_progress) -> list[int]:
    """The scopes whose counts differ from a recount of their examples, or from the starter as shipped."""
    with database.read() as connection:
        current = state.read(connection)
        recipe = RecipeChoice(**current.recipe).build()
        faulty = []
        for scope in sorted({*examples.scopes(connection), *segments.scopes(connection), STARTER}):
            history = list(examples.of_scope(connection, scope, active_only=False))
            counted = ledger.standing(recipe, scope, history)
            if scope == STARTER:
                expected = load_starter() if current.starter_id else Segment()
            else:
                expected = ledger.counts_of(recipe, scope, counted, progress)
            keys = [key for key in segments.keys(connection, scope) if key.scope == scope]
            stored = Segment.merge([unpack(segments.read(connection, key)) for key in keys])
            if stored != expected or {e.id for e in counted} != {e.id for e in history if e.active}:
                faulty.append(scope)
        return faulty


def recount(
    connection: Connection, recipe: Recipe, scope: int, progress: Progress = no_progress, weigh_on: Model | None = None
) -> Segment:
    """Replace a scope's counts with its examples', first weighing them anew if given a model to weigh on."""
    history = list(examples.of_scope(connection, scope, active_only=False))
    counted = {example.id for example in ledger.standing(recipe, scope, history)}
    active = [example._replace(active=True) for example in history if example.id in counted]
    inactive = [example._replace(active=False) for example in history if example.id not in counted]
    if weigh_on:
        active, inactive = ledger.weighed(weigh_on, scope, active)[0], ledger.weighed(weigh_on, scope, inactive)[0]
    examples.revise(connection, list({*active, *inactive}.difference(history)))
    segment = ledger.counts_of(recipe, scope, active, progress)
    ledger.replace_counts(connection, scope, segment)
    return segment


def _rebuild(connection: Connection, choice: RecipeChoice, wants_starter: bool, progress: Progress) -> None:
    old, recipe = state.read(connection), choice.build()
    card = starter_card() if _uses_starter(choice, wants_starter) else None
    starter = load_starter() if card else Segment()
    ledger.replace_counts(connection, STARTER, starter)
    # A weight says how much a model had left to learn, which holds only for that recipe and starting point.
    weights_hold = (old.recipe, old.recipe_version, bool(old.starter_id)) == (
        asdict(choice),
        recipe.version,
        bool(card),
    )

    def weigh_on(base: Counts) -> Model | None:
        return None if weights_hold else Model(recipe, Layers.of(base))

    base = Counts().plus(starter)
    base = base.plus(recount(connection, recipe, SHARED, progress, weigh_on(base)))
    for scope in {*examples.scopes(connection), *segments.scopes(connection)} - {STARTER, SHARED}:
        recount(connection, recipe, scope, progress, weigh_on(base))
    state.change(
        connection,
        recipe=asdict(choice),
        recipe_version=recipe.version,
        wants_starter=wants_starter,
        starter_id=card["id"] if card else None,
        starter_card=card,
    )


def _is_current(current: state.State | None) -> bool:
    if current is None:
        return False
    choice = RecipeChoice(**current.recipe)
    starter_id = starter_card()["id"] if _uses_starter(choice, current.wants_starter) else None
    return (current.recipe_version, current.starter_id) == (choice.build().version, starter_id)


def _uses_starter(choice: RecipeChoice, wants_starter: bool) -> bool:
    """The starter is counts without texts, so it cannot be recounted under another recipe."""
    return wants_starter and choice.name == "tuned"
