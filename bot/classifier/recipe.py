"""What a recipe decides: words, features, weighting and selection. The engine does the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Bools, Floats, Ints
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.table import Table
from moodbayes.classifier.vocabulary import Vocabulary

Progress = Callable[[int], object]
"""Told how many more texts are done."""


def no_progress(_done: int) -> None:
    pass


class Scores(NamedTuple):
    probabilities: Floats
    """A row for each text. A class with no examples gets 0; an empty model gives all the same."""
    unsure: Bools


class Weighed(NamedTuple):
    """A block of new examples."""

    rows: Ints
    weights: Ints
    features_so_far: Table
    """The feature counts of this block and the earlier ones, under their weights."""


class Evidence(NamedTuple):
    """What the readable word or phrase `text[start:end]` adds to each class's log score."""

    start: int
    end: int
    text: str
    """As the recipe reads it."""
    base: Sequence[float]
    """From the starter and the shared model."""
    chat: Sequence[float]


class Scorer(Protocol):
    """A recipe applied to fixed counts. Shared between threads."""

    def score(self, texts: Sequence[str]) -> Scores: ...

    def explain(self, texts: Sequence[str]) -> tuple[Scores, list[list[Evidence]]]:
        """The scores, and each text's words in order, not overlapping, without bare punctuation."""


class Recipe(Protocol):
    @property
    def labels(self) -> Labels: ...

    @property
    def version(self) -> int:
        """Raised whenever words, features or weights change, so that stored examples are weighed and counted again."""

    @property
    def tokenizer(self) -> str:
        """The versions of the libraries that decide its words. When they change, stored examples are counted again."""

    @property
    def scores_with_words(self) -> bool:
        """Whether verdicts rest on the plain word counts. If so, it has no features of its own."""

    @property
    def repeats_words(self) -> bool:
        """Whether `words` can list a word twice for one text."""

    @property
    def counts_repeated_texts(self) -> bool:
        """Whether an import into the shared model counts every line, repeated, contradictory or blank."""

    @property
    def pins_imports(self) -> bool:
        """Whether texts imported into the shared model keep their label by exact match, as corrections do."""

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """The readable words and phrases of each text in a batch."""

    def weigh(self, texts: Sequence[str], classes: Ints, layers: Layers, destination: Destination) -> Iterator[Weighed]:
        """The integer weight, 0 or more, that each new example is learned with on top of `layers`."""

    def count_features(self, texts: Sequence[str], classes: Ints, weights: Ints) -> Table: ...

    def scorer(self, layers: Layers) -> Scorer:
        """Called after every correction, so it leaves any work that grows with the vocabulary until needed."""

    def rankable(self, words: Vocabulary) -> Vocabulary:
        """The words that /features ranks: all of them, unless the recipe selects candidates first."""

    def word_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        """Each word's score in the ranking, from its plain counts and the class totals."""
