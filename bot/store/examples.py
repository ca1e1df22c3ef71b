"""Which of a scope's examples count, and what they add up to."""

from collections.abc import Iterable, Sequence

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.counting import SizeCheck, count_words, no_size_check, segment_of, weigh_and_count
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Change, Destination
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.classifier.table import Table
from moodbayes.classifier.words import WordCounts
from moodbayes.storage.examples import Example
from moodbayes.storage.schema import SHARED


def standing(recipe: Recipe, scope: int, history: Iterable[Example]) -> list[Example]:
    """Of examples in the order taught, those that count: each text's latest, and any that add up after it."""
    by_text: dict[int, list[Example]] = {}
    for example in history:
        earlier = by_text.get(example.fingerprint, []) if adds_up(recipe, scope, example) else []
        earlier.append(example)
        by_text[example.fingerprint] = earlier
    return [example for group in by_text.values() for example in group]


def adds_up(recipe: Recipe, scope: int, example: Example) -> bool:
    """Whether it counts beside earlier examples of the same text, and not in their place."""
    return example.imported and scope == SHARED and recipe.counts_repeated_texts


def is_pinned(recipe: Recipe, scope: int, example: Example) -> bool:
    return not example.imported or scope != SHARED or recipe.pins_imports


def by_kind(some: Sequence[Example]) -> list[list[Example]]:
    """The imported examples, then the corrections, leaving out a kind of which there is none."""
    return [kind for imported in (True, False) if (kind := [e for e in some if e.imported == imported])]


def weighed(
    model: Model,
    scope: int,
    new: Sequence[Example],
    progress: Progress = no_progress,
    check_size: SizeCheck = no_size_check,
) -> tuple[list[Example], Change]:
    """Examples of one kind with the weights that they get on top of `model`, and their counts."""
    texts, classes = _columns(model.recipe, new)
    destination = Destination(into_chat=scope != SHARED, imported=new[0].imported)
    counted = weigh_and_count(model.recipe, texts, classes, model.layers, destination, progress, check_size)
    examples = [example._replace(weight=weight) for example, weight in zip(new, counted.weights.tolist(), strict=True)]
    return examples, _change(model.recipe, scope, new, classes, counted.features, counted.words)


def counts_of(recipe: Recipe, scope: int, some: Sequence[Example], progress: Progress = no_progress) -> Change:
    """Under the weights that the examples have."""
    changes = []
    for kind in by_kind(some):
        texts, classes = _columns(recipe, kind)
        features = recipe.count_features(texts, classes, np.array([example.weight for example in kind], np.int64))
        changes.append(_change(recipe, scope, kind, classes, features, count_words(recipe, texts, classes, progress)))
    return Change.merge(changes or [Change.empty(len(recipe.labels))])


def _columns(recipe: Recipe, some: Sequence[Example]) -> tuple[list[str], Ints]:
    return [example.text for example in some], class_numbers(recipe.labels, (example.label for example in some))


def _change(
    recipe: Recipe, scope: int, kind: Sequence[Example], classes: Ints, features: Table, words: WordCounts
) -> Change:
    pinned = np.array([example.fingerprint for example in kind]) if is_pinned(recipe, scope, kind[0]) else None
    return Change.of(segment_of(features, classes, pinned), words, imported=kind[0].imported)
