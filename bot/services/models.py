"""Models beside the sentiment model, each with labels of its own."""

from collections.abc import Iterable

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.labels import Label, Labels, is_unused, label_set
from moodbayes.errors import MoodbayesError
from moodbayes.services.people import Actor
from moodbayes.storage import definitions, state
from moodbayes.storage.schema import SENTIMENT, ModelKey
from moodbayes.storage.tallies import UNSURE
from moodbayes.store.rebuilding import definition_for
from moodbayes.store.store import Store


def define(store: Store, key: ModelKey, actor: Actor, labels: Iterable[Label], recipe: RecipeChoice) -> Labels:
    """Create the model, or add labels to it; return all that it has. One in the shared scope serves every chat."""
    actor.must_teach(key.scope)
    with store.write() as connection:
        old = definitions.find(connection, key)
        old = None if old and old.scope != key.scope and recipe.name == "tags" else old  # Its own replace the shared.
        if old and (old.scope != key.scope or old.name == SENTIMENT or RecipeChoice(**old.recipe) != recipe):
            raise MoodbayesError(f"There is a model named {key.model!r} already.")
        all_labels = label_set(_with(old.labels if old else [], labels))
        if UNSURE in all_labels:
            raise MoodbayesError(f"A label cannot be named {UNSURE!r}.")
        definitions.save(connection, definition_for(key, all_labels, recipe))
        state.raise_revision(connection)
    return all_labels


def _with(known: list[Label], more: Iterable[Label]) -> list[Label]:
    new = iter([label for label in dict.fromkeys(more) if label not in known])
    return [*(next(new, label) if is_unused(label) else label for label in known), *new]
