"""From messages to findings."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.errors import RefusalError
from moodbayes.insights.change import (
    FALSE_ALARMS_OVERALL,
    Change,
    change_since,
    clearest_change,
)
from moodbayes.insights.clauses import cut
from moodbayes.insights.findings import Findings, RisingTheme, Theme, Timeline
from moodbayes.insights.mentions import find_mentions
from moodbayes.insights.messages import Message
from moodbayes.insights.moods import Mood, moods_of
from moodbayes.insights.naming import Namer
from moodbayes.insights.parts import Parts
from moodbayes.insights.periods import Periods, periods_of
from moodbayes.insights.quotes import Quoter
from moodbayes.insights.rising import MAX_RISING, find_rising
from moodbayes.insights.subjects import Subjects
from moodbayes.insights.themes import MAX_THEMES, find_themes
from moodbayes.insights.topics import find_topics
from moodbayes.insights.verdicts import Classify, Verdicts

_UNANSWERED_SHOWN = 20
_FEWEST_VOICES = 3
_MOST_WORDS = 30_000


def analyse(
    messages: Sequence[Message], classify: Classify, *, themes: int | None = None, since: datetime | None = None
) -> Findings:
    """A message without text keeps its place and counts for nothing."""
    if themes is not None and not 1 <= themes <= MAX_THEMES:
        raise RefusalError("The number of themes must be from 1 to {most}.", most=MAX_THEMES)
    places = [row for row, message in enumerate(messages) if message.text.strip()]
    if not places:
        raise RefusalError("There is no text to report on.")
    return _Analysis([messages[row] for row in places], np.array(places), classify, themes).findings(since)


class _Analysis:
    def __init__(self, messages: Sequence[Message], places: Ints, classify: Classify, themes: int | None) -> None:
        self._messages, self._places = messages, places
        texts = [message.text for message in messages]
        self._verdicts = Verdicts.on(texts, classify)
        self._subjects = Subjects(cut(texts).with_commonest(_MOST_WORDS), len(texts))
        self._namer, parts = Namer(self._subjects), Parts(self._subjects)
        self._assigned = find_themes(self._subjects, parts, self._namer, themes)
        self._mentions = find_mentions(texts, self._verdicts, parts, self._assigned, classify)
        self._quoter = Quoter(messages, places, self._verdicts)

    def findings(self, since: datetime | None) -> Findings:
        messages, classes, quoter = self._messages, self._verdicts.classes, self._quoter
        periods, timeline = periods_of([message.date for message in messages]), None
        change = self._change(periods, since)
        if periods:
            moods = moods_of(periods.numbers, classes[periods.rows], len(periods))
            timeline = Timeline(periods.unit, periods.starts[:-1], moods)
        complaints = quoter.complaint_rows(self._subjects.has_subject)
        is_conversation = any(message.answered is not None for message in messages)
        unanswered = [row for row in complaints if messages[row].answered is False] if is_conversation else []
        return Findings(
            Mood.of(classes),
            int(self._verdicts.unsure.sum()),
            self._themes(),
            self._rising(periods, since) if periods else [],
            periods.span() if periods else next(((each.date, each.date) for each in messages if each.date), None),
            timeline,
            change,
            find_topics([message.topic for message in messages], classes, periods, change),
            quoter.varied(complaints, self._assigned.of_rows),
            quoter.quotes(unanswered, _UNANSWERED_SHOWN),
            self._places[unanswered].tolist() if is_conversation else None,
        )

    def _change(self, periods: Periods | None, since: datetime | None) -> Change | None:
        if since is None:
            return clearest_change(periods, self._verdicts.classes[periods.rows]) if periods else None
        if periods is None:
            raise RefusalError("These messages have no dates to compare.")
        first, last = periods.span()
        if not first < since <= last:
            raise RefusalError(
                "To compare before and after, choose a date between {first} and {last}.",
                first=f"{first:%Y-%m-%d}",
                last=f"{last:%Y-%m-%d}",
            )
        classes, every = self._verdicts.classes[periods.rows], np.ones(len(periods.rows), np.bool)
        return change_since(periods, classes, every, since, FALSE_ALARMS_OVERALL, is_asked=True)

    def _themes(self) -> list[Theme]:
        mentions, assigned, found = self._mentions, self._assigned, dict[str, Theme]()
        sizes = np.bincount(mentions.themes, minlength=len(assigned.namings))
        for number in (-sizes).argsort(kind="stable")[: np.count_nonzero(sizes > 1)].tolist():
            naming, is_its = assigned.namings[number], mentions.themes == number
            name = next((name for name in naming.names if name not in found), "/".join(naming.words[:3]))
            rows, classes = mentions.rows[is_its], mentions.classes[is_its]
            is_main = assigned.of_rows[rows] == number
            typicality = mentions.typicality[is_its] * (1 + assigned.row_fits[rows] * is_main)
            main_rows, examples = self._places[rows[is_main]].tolist(), self._quoter.typical(rows, classes, typicality)
            found.setdefault(name, Theme(name, naming.words, Mood.of(classes), main_rows, examples))
        return list(found.values())

    def _rising(self, periods: Periods, since: datetime | None) -> list[RisingTheme]:
        subjects, found = self._subjects, dict[str, RisingTheme]()
        for rise in find_rising(subjects, self._namer.terms, self._assigned.of_rows, periods, since):
            voices = {self._messages[row].author or row for row in rise.rows.tolist()}
            # One person's flood, or a talk between two, is no trend.
            if len(found) == MAX_RISING or len(voices) < _FEWEST_VOICES:
                continue
            groups = np.full(subjects.size, -1)
            groups[rise.rows] = 0
            [naming] = self._namer.name(subjects.word_rows, groups, rise.centre[None])
            if naming.names and (name := naming.names[0]) not in found:
                classes, rows = self._verdicts.classes[rise.rows], self._places[rise.rows].tolist()
                examples = self._quoter.typical(rise.rows, classes, subjects.messages.vectors[rise.rows] @ rise.centre)
                when = *periods.span(groups[periods.rows] == 0), rise.usual, rise.is_ongoing
                found[name] = RisingTheme(name, naming.words, Mood.of(classes), rows, examples, *when)
        return list(found.values())
