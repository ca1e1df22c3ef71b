"""The counts that one chat's verdicts rest on: the starter's, the shared model's and the chat's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.counts import Counts, Segment
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.classifier.words import WordCounts


class Destination(NamedTuple):
    """Where new examples go."""

    into_chat: bool
    imported: bool


@dataclass(frozen=True)
class Change:
    """What some examples add to a scope, or take from it."""

    imported: Segment
    corrected: Segment
    words: WordCounts

    @classmethod
    def of(cls, segment: Segment, words: WordCounts, *, imported: bool) -> Self:
        nothing = Segment.empty(len(segment.examples))
        return cls(segment, nothing, words) if imported else cls(nothing, segment, words)

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls(Segment.empty(width), Segment.empty(width), WordCounts.empty(width))

    @staticmethod
    def merge(changes: Sequence["Change"]) -> "Change":
        """The sum of one change or more."""
        if len(changes) == 1:
            return changes[0]
        return Change(
            Segment.merge([change.imported for change in changes]),
            Segment.merge([change.corrected for change in changes]),
            WordCounts.merge([change.words for change in changes]),
        )

    def __neg__(self) -> "Change":
        return Change(-self.imported, -self.corrected, -self.words)


class Layer(NamedTuple):
    """What one scope was taught. A file is a sample of texts and corrections are mistakes, so they are kept apart."""

    imported: Counts
    corrected: Counts

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls(Counts(width), Counts(width))

    @property
    def examples(self) -> Ints:
        return self.imported.examples + self.corrected.examples

    @property
    def segments(self) -> tuple[Segment, ...]:
        return (*self.imported.segments, *self.corrected.segments)

    def plus(self, change: Change) -> "Layer":
        return Layer(self.imported.plus(change.imported), self.corrected.plus(change.corrected))


@dataclass(frozen=True)
class Layers:
    starter: Counts
    shared: Layer
    chat: Layer
    """Empty for the shared model."""
    shared_words: Vocabulary
    words: Vocabulary
    """The shared model's and the chat's. Both vocabularies are filled only for a recipe that scores with words."""

    @classmethod
    def empty(cls, width: int) -> Self:
        no_words = Vocabulary(width)
        return cls(Counts(width), Layer.empty(width), Layer.empty(width), no_words, no_words)

    @classmethod
    def of_starter(cls, starter: Segment) -> "Layers":
        empty = cls.empty(len(starter.examples))
        return replace(empty, starter=empty.starter.plus(starter))

    @cached_property
    def examples(self) -> Ints:
        return self.starter.examples + self.shared.examples + self.chat.examples

    def plus(self, change: Change, *, into_chat: bool) -> "Layers":
        if into_chat:
            return replace(self, chat=self.chat.plus(change), words=self.words.plus(change.words))
        shared_words = self.shared_words.plus(change.words)
        words = shared_words.plus(*self.words.parts[len(self.shared_words.parts) :])
        return replace(self, shared=self.shared.plus(change), shared_words=shared_words, words=words)
