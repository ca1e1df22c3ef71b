"""What a report holds."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from moodbayes.classifier.labels import Label
from moodbayes.insights.change import Change
from moodbayes.insights.moods import Mood
from moodbayes.insights.periods import Unit

_HEADLINES = 3
# A theme is not called praised for its size alone: its share must come near that of all messages.
_NEAR_THE_OVERALL_SHARE = 0.75


class Quote(NamedTuple):
    row: int
    text: str
    label: Label
    date: datetime | None
    topic: str | None
    link: str | None


@dataclass(frozen=True)
class Theme:
    name: str
    words: list[str]
    mood: Mood
    """Of all messages that speak of it, each by its part on this theme."""
    rows: list[int]
    """The messages whose main theme it is."""
    examples: list[Quote]

    @property
    def shares(self) -> dict[Label, float]:
        return self.mood.shares


@dataclass(frozen=True)
class RisingTheme(Theme):
    first: datetime
    last: datetime
    usual: float
    """How many messages its rate at other times would have given."""
    is_ongoing: bool


class Timeline(NamedTuple):
    unit: Unit
    starts: list[datetime]
    moods: list[Mood]


class Topic(NamedTuple):
    name: str | None
    """None for all others together."""
    mood: Mood
    moods: list[Mood]
    """In the timeline's periods."""
    change: Change | None


@dataclass(frozen=True)
class Findings:
    mood: Mood
    unsure: int
    themes: list[Theme]
    """The largest first."""
    rising: list[RisingTheme]
    span: tuple[datetime, datetime] | None
    timeline: Timeline | None
    change: Change | None
    topics: list[Topic]
    complaints: list[Quote]
    unanswered: list[Quote]
    """The strongest of `unanswered_rows`."""
    unanswered_rows: list[int] | None
    """None outside a conversation."""
    median_wait: float | None
    """Seconds to the first reply, where that is known."""
    tags: dict[str, Mood]
    """The largest first."""

    def most(self, label: Label) -> list[Theme]:
        """The themes most complained about, or most praised."""
        least_share = min(_NEAR_THE_OVERALL_SHARE * self.mood.shares[label], 0.3)
        fitting = [
            each for each in self.themes if getattr(each.mood, label) > 1 and each.mood.shares[label] >= least_share
        ]
        # By share as well as by number, or the broadest theme would always come first.
        fitting.sort(key=lambda each: -getattr(each.mood, label) * (each.mood.shares[label] - least_share))
        return sorted(fitting[:_HEADLINES], key=lambda each: -getattr(each.mood, label))
