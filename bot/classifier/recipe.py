"""What a recipe decides: tokens, features, weighting and selection. The engine does the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Table

Progress = Callable[[int], object]
"""Told how many more texts are done."""


def no_progress(_done: int) -> None:
    pass


@dataclass(frozen=True)
class Layers:
    """The counts that one chat's verdicts rest on."""

    base: Counts
    """The starter plus what operators taught."""
    chat: Counts
    """What this chat taught; empty for the shared model."""
    whole: Counts
    """Both together."""

    @classmethod
    def of(cls, base: Counts, chat: Counts | None = None) -> "Layers":
        chat = chat or Counts()
        return cls(base, chat, base.plus(*chat.segments))

    def plus(self, segment: Segment, *, into_chat: bool) -> "Layers":
        if into_chat:
            return Layers(self.base, self.chat.plus(segment), self.whole.plus(segment))
        return Layers.of(self.base.plus(segment), self.chat)


class Scores(NamedTuple):
    probabilities: Floats
    """A row for each text. A class with no examples gets 0; an empty model gives a third to each."""
    unsure: NDArray[np.bool]


class Weighed(NamedTuple):
    weights: Ints
    features: Table | None = None
    """The examples' feature counts under those weights, if weighing has worked them out anyway."""


class Evidence(NamedTuple):
    """What the readable word or phrase `text[start:end]` adds to each class's log score."""

    start: int
    end: int
    base: Sequence[float]
    chat: Sequence[float]


class Scorer(Protocol):
    """A recipe applied to fixed counts. Shared between threads."""

    def score(self, texts: Sequence[str]) -> Scores: ...

    def explain(self, text: str) -> tuple[Scores, list[Evidence]]:
        """The text's scores, and its words in order, not overlapping, without bare punctuation."""


class Recipe(Protocol):
    """Methods that take `texts` get at most a few thousand at a time, except `weigh`."""

    @property
    def version(self) -> int:
        """Raised whenever `features` or `terms` change, so that stored examples are counted again."""

    @property
    def counts_repeats(self) -> bool:
        """Whether an import into the shared model counts every line, repeated, contradictory or blank."""

    @property
    def pins_imports(self) -> bool:
        """Whether texts imported into the shared model keep their label by exact match, as corrections do."""

    def features(self, texts: Sequence[str]) -> Features: ...

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's readable features, each listed as often as it counts. None holds a NUL."""

    def weigh(
        self, texts: Sequence[str], classes: Ints, layers: Layers, *, into_chat: bool, progress: Progress
    ) -> Weighed:
        """The integer weight, 0 or more, that each new example is learned with on top of `layers`."""

    def scorer(self, layers: Layers) -> Scorer:
        """Called after every correction, so it leaves any work that grows with the vocabulary until needed."""

    def rankable(self, counts: Counts) -> Counts:
        """The counts whose terms /features ranks: all of them, unless the recipe selects candidates first."""

    def term_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        """Each term's score in the ranking, from its plain counts and the class totals."""
