"""Turns examples into counts. Learning, undoing and checking all count through here."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.counts import Segment
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.classifier.table import Count, Table
from moodbayes.classifier.words import WordCounts

SizeCheck = Callable[[int, int], object]
"""Told how many features, and how many pairs of word and class, have been counted so far. It raises to stop."""


def no_size_check(_features: int, _words: int) -> None:
    pass


class Counted(NamedTuple):
    weights: Ints
    features: Table
    words: WordCounts


class WordCounter:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._occurrences: list[Counter[str]] = [Counter() for _ in recipe.labels]
        self._texts = [Counter[str]() for _ in recipe.labels] if recipe.repeats_words else self._occurrences

    def add(self, texts: Sequence[str], classes: Ints) -> None:
        words = self._recipe.words(texts)
        for number in set(classes.tolist()):
            in_class = list(compress(words, (classes == number).tolist()))
            self._occurrences[number].update(chain.from_iterable(in_class))
            if self._recipe.repeats_words:
                self._texts[number].update(chain.from_iterable(map(set, in_class)))

    def __len__(self) -> int:
        return sum(map(len, self._occurrences))

    def counts(self) -> WordCounts:
        rows = {word: row for row, word in enumerate(dict.fromkeys(chain(*self._occurrences)))}

        def as_array(by_class: list[Counter[str]]) -> Ints:
            counts = np.zeros((len(rows), len(by_class)), np.int64)
            for number, counter in enumerate(by_class):
                counts[list(map(rows.__getitem__, counter)), number] = list(counter.values())
            return counts

        occurrences = as_array(self._occurrences)
        return WordCounts.of(
            list(rows), occurrences, as_array(self._texts) if self._recipe.repeats_words else occurrences
        )


def count_words(recipe: Recipe, texts: Sequence[str], classes: Ints, progress: Progress = no_progress) -> WordCounts:
    counter = WordCounter(recipe)
    for part in batches(texts):
        counter.add(texts[part], classes[part])
        progress(part.stop - part.start)
    return counter.counts()


def weigh_and_count(
    recipe: Recipe,
    texts: Sequence[str],
    classes: Ints,
    layers: Layers,
    destination: Destination,
    progress: Progress = no_progress,
    check_size: SizeCheck = no_size_check,
) -> Counted:
    """Count new examples, with the weights that the recipe gives them on top of `layers`."""
    weights, features, words = np.zeros(len(texts), np.int64), Table.empty(len(recipe.labels)), WordCounter(recipe)
    for block in recipe.weigh(texts, classes, layers, destination):
        weights[block.rows], features = block.weights, block.features_so_far
        block_texts, block_classes = [texts[row] for row in block.rows.tolist()], classes[block.rows]
        for part in batches(block_texts):
            words.add(block_texts[part], block_classes[part])
            check_size(len(features), len(words))
            progress(part.stop - part.start)
    return Counted(weights, features, words.counts())


def segment_of(features: Table, classes: Ints, fingerprints: Ints | None = None) -> Segment:
    """With the examples' `fingerprints`, they keep their labels by exact match."""
    width = features.width
    pins = (
        Table.empty(width) if fingerprints is None else Table.summing(fingerprints, np.eye(width, dtype=Count)[classes])
    )
    return Segment(features, pins, np.bincount(classes, minlength=width))
