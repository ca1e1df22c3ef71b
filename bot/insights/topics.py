"""The mood of each forum topic, or of each value of some other column."""

from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.insights.change import FALSE_ALARMS_IN_TOPICS, Change, change_since
from moodbayes.insights.findings import Topic
from moodbayes.insights.moods import Mood, moods_of
from moodbayes.insights.periods import Periods

_MOST_TOPICS = 12


def find_topics(
    topics: Sequence[str | None], classes: Ints, periods: Periods | None, change: Change | None
) -> list[Topic]:
    """Each is compared at the date of the overall `change`."""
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
        if periods:
            is_its, dated = of_rows[periods.rows] == number, classes[periods.rows]
            moods = moods_of(periods.numbers[is_its], dated[is_its], len(periods))
            if change:
                its_change = change_since(periods, dated, is_its, change.since, false_alarms, is_asked=change.is_asked)
        found.append(Topic(name, Mood.of(classes[of_rows == number]), moods, its_change))
    return found


def _plain(name: str) -> str:
    return normalize("NFKC", name).casefold().strip(" .。")
