"""The mood of each forum topic, or of each value of some other column."""

from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.insights.change import FALSE_ALARMS_IN_TOPICS, Change, change_since
from moodbayes.insights.findings import Topic
from moodbayes.insights.moods import Mood, moods_of
from moodbayes.insights.periods import Periods

_MOST_TOPICS = 12


def find_topics(
    topics: Sequence[str | None],
    classes: Ints,
    is_shown: Bools,
    shown: Periods | None,
    periods: Periods | None,
    change: Change | None,
) -> list[Topic]:
    """Each is compared at the date of the overall `change`, over all `periods`. Its moods are of those `shown`."""
    usual: dict[str, str] = {}
    spellings = {name: usual.setdefault(_plain(name), name) for name, _ in Counter(topics).most_common() if name}
    topics = [spellings.get(topic or "") for topic in topics]
    sizes = Counter(topics)
    if len(sizes) < 2:
        return []
    names: list[str | None] = [name for name, _ in sizes.most_common() if name]
    del names[_MOST_TOPICS:]
    numbers = {name: number for number, name in enumerate(names)}
    of_rows = np.array([numbers.get(topic, len(names)) for topic in topics])
    names += [None] * int(of_rows.max() == len(names))
    found, false_alarms = [], FALSE_ALARMS_IN_TOPICS / len(names)
    for number, name in enumerate(names):
        moods, its_change = [], None
        if shown:
            is_its = of_rows[shown.rows] == number
            moods = moods_of(shown.numbers[is_its], classes[shown.rows][is_its], len(shown))
        if periods and change:
            is_its, dated = of_rows[periods.rows] == number, classes[periods.rows]
            its_change = change_since(periods, dated, is_its, change.since, false_alarms, is_asked=change.is_asked)
        if (mood := Mood.of(classes[is_shown & (of_rows == number)])).total:
            found.append(Topic(name, mood, moods, its_change))
    return found


def _plain(name: str) -> str:
    return normalize("NFKC", name).casefold().strip(" .。")
