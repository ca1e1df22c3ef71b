"""Giving texts their tags. A chat that has none of its own uses those of the shared model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from moodbayes.classifier.batches import batches
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.store.store import Store

NO_TAG = "none"
"""The first label of every model of tags: texts taught so get no tag."""


class Tagged(NamedTuple):
    tag: Label | None
    probabilities: dict[Label, float]


def sizes(store: Store, scope: int) -> dict[Label, int]:
    """Each tag's number of examples."""
    model = store.tag_model(scope)
    numbers = zip(model.labels, model.layers.examples.tolist(), strict=True) if model else ()
    return {label: number for label, number in numbers if number and label != NO_TAG}


def tag_of(verdict: Verdict) -> Label | None:
    return None if verdict.unsure or verdict.label == NO_TAG else verdict.label


def tags_of(store: Store, scope: int, texts: Sequence[str]) -> list[Label | None]:
    model = store.tag_model(scope)
    if model is None:
        return [None] * len(texts)
    return [tag_of(verdict) for part in batches(texts) for verdict in model.classify(texts[part])]


def tagger(store: Store, scope: int) -> Callable[[Sequence[str]], list[Tagged]] | None:
    """None where there are no tags."""
    model, names = store.tag_model(scope), sizes(store, scope)
    if not (model and names):
        return None

    def tagged(verdict: Verdict) -> Tagged:
        return Tagged(tag_of(verdict), {name: verdict.probabilities.get(name, 0) for name in names})

    return lambda texts: list(map(tagged, model.classify(texts)))
