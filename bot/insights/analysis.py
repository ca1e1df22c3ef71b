"""From messages to findings."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import compress
from statistics import median

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.tuned.plain_text import plain_text
from moodbayes.errors import RefusalError
from moodbayes.insights.change import (
    FALSE_ALARMS_OVERALL,
    Change,
    change_since,
    clearest_change,
)
from moodbayes.insights.clauses import cut
from moodbayes.insights.findings import Findings, RisingTheme, Theme, Timeline
from moodbayes.insights.mentions import Mentions, find_mentions
from moodbayes.insights.messages import Message, has_enough_voices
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
_MOST_WORDS = 30_000


def analyse(
    messages: Sequence[Message],
    classify: Classify,
    *,
    themes: int | None = None,
    since: datetime | None = None,
    only_since: bool = False,
) -> Findings:
    """A message without text keeps its place and counts for nothing.

    With `only_since`, the earlier messages only tell what has changed.
    """
    if themes is not None and not 1 <= themes <= MAX_THEMES:
        raise RefusalError("The number of themes must be from 1 to {most}.", most=MAX_THEMES)
    places = [row for row, message in enumerate(messages) if message.text.strip()]
    if not places:
        raise RefusalError("There is no text to report on.")
    return _Analysis([messages[row] for row in places], np.array(places), classify, themes).findings(since, only_since)


class _Analysis:
    def __init__(self, messages: Sequence[Message], places: Ints, classify: Classify, themes: int | None) -> None:
        self._messages, self._places = messages, places
        self._verdicts = Verdicts.on([message.text for message in messages], classify)
        texts = [plain_text(message.text) for message in messages]
        self._subjects = Subjects(cut(texts).with_commonest(_MOST_WORDS), len(texts))
        self._namer, parts = Namer(self._subjects), Parts(self._subjects)
        self._assigned = find_themes(self._subjects, parts, self._namer, themes)
        self._mentions = find_mentions(texts, self._verdicts, parts, self._assigned, classify)
        self._quoter = Quoter(messages, places, self._verdicts)

    def findings(self, since: datetime | None, only_since: bool) -> Findings:
        messages, classes, quoter = self._messages, self._verdicts.classes, self._quoter
        dates, timeline = [message.date for message in messages], None
        is_shown = np.array([not (only_since and since and date and date < since) for date in dates])
        periods = shown_periods = periods_of(dates)
        if not is_shown.all():
            shown_periods = periods_of([date if shown else None for date, shown in zip(dates, is_shown, strict=True)])
        if shown_periods:
            moods = moods_of(shown_periods.numbers, classes[shown_periods.rows], len(shown_periods))
            timeline = Timeline(shown_periods.unit, shown_periods.starts[:-1], moods)
        change, shown = self._change(periods, since), list(compress(messages, is_shown))
        complaints = [row for row in quoter.complaint_rows(self._subjects.has_subject) if is_shown[row]]
        is_conversation = any(message.answered is not None for message in messages)
        unanswered = [row for row in complaints if messages[row].answered is False]
        waits = [message.wait for message in shown if message.wait is not None]
        return Findings(
            Mood.of(classes[is_shown]),
            int(self._verdicts.unsure[is_shown].sum()),
            self._themes(is_shown),
            self._rising(periods, since) if periods else [],
            shown_periods.span()
            if shown_periods
            else next(((each.date, each.date) for each in shown if each.date), None),
            timeline,
            change,
            find_topics([message.topic for message in messages], classes, is_shown, shown_periods, periods, change),
            quoter.varied(complaints, self._assigned.of_rows),
            quoter.quotes(unanswered, _UNANSWERED_SHOWN),
            self._places[unanswered].tolist() if is_conversation else None,
            median(waits) if waits else None,
            _tags(shown, classes[is_shown]),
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

    def _themes(self, is_shown: Bools) -> list[Theme]:
        mentions = Mentions._make(column[is_shown[self._mentions.rows]] for column in self._mentions)
        assigned, found = self._assigned, dict[str, Theme]()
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
            if len(found) == MAX_RISING or not has_enough_voices(self._messages, rise.rows.tolist()):
                continue
            naming = self._namer.name_messages(rise.rows, rise.centre)
            if naming.names and (name := naming.names[0]) not in found:
                classes, rows = self._verdicts.classes[rise.rows], self._places[rise.rows].tolist()
                examples = self._quoter.typical(rise.rows, classes, subjects.messages.vectors[rise.rows] @ rise.centre)
                when = *periods.span(np.isin(periods.rows, rise.rows)), rise.usual, rise.is_ongoing
                found[name] = RisingTheme(name, naming.words, Mood.of(classes), rows, examples, *when)
        return list(found.values())


def _tags(messages: Sequence[Message], classes: Ints) -> dict[str, Mood]:
    numbers = {tag: number for number, (tag, _) in enumerate(Counter(each.tag for each in messages).most_common())}
    moods = moods_of(np.array([numbers[each.tag] for each in messages]), classes, len(numbers))
    return {tag: mood for tag, mood in zip(numbers, moods, strict=True) if tag}
