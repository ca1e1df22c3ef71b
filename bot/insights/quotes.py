"""Which messages a report shows."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.insights.findings import Quote
from moodbayes.insights.messages import Message
from moodbayes.insights.moods import NEGATIVE, NEUTRAL, POSITIVE
from moodbayes.insights.verdicts import Verdicts

_EXAMPLES, _COMPLAINTS, _COMPLAINTS_ON_A_THEME = 4, 10, 2
_SURE_OF_COMPLAINT = 0.6
_READABLE_LENGTHS = range(8, 200)


class Quoter:
    def __init__(self, messages: Sequence[Message], places: Ints, verdicts: Verdicts) -> None:
        self._messages, self._places, self._verdicts = messages, places, verdicts
        self._is_readable = np.array([len(message.text) in _READABLE_LENGTHS for message in messages])

    def complaint_rows(self, has_subject: Bools) -> list[int]:
        """The strongest first, and those that name a subject before bare outbursts."""
        classes, confidences, unsure = self._verdicts
        rows = np.flatnonzero((classes == NEGATIVE) & ~unsure & (confidences >= _SURE_OF_COMPLAINT))
        found: list[int] = rows[np.lexsort((-confidences[rows], ~has_subject[rows]))].tolist()
        return found

    def varied(self, rows: list[int], themes: Ints) -> list[Quote]:
        """The first of `rows`, but few of any one theme."""
        seen, first, later = Counter[int](), list[int](), list[int]()
        for row in rows[: 50 * _COMPLAINTS]:
            seen[theme := int(themes[row])] += 1
            (first if seen[theme] <= _COMPLAINTS_ON_A_THEME else later).append(row)
        return self.quotes(first + later, _COMPLAINTS)

    def typical(self, rows: Ints, classes: Ints, typicality: NDArray[np.floating]) -> list[Quote]:
        """Of each mood, in proportion."""
        order = (-typicality * np.where(self._is_readable[rows], 1, 0.5)).argsort(kind="stable")
        found = []
        for number in (NEGATIVE, POSITIVE, NEUTRAL):
            wanted = round(_EXAMPLES * np.count_nonzero(classes == number) / len(rows))
            quotes = self.quotes(rows[order[classes[order] == number]], wanted)
            found += [quote._replace(label=SENTIMENTS[number]) for quote in quotes]
        return found

    def quotes(self, rows: Iterable[int], most: int) -> list[Quote]:
        """Without repeats."""
        found: dict[str, Quote] = {}
        for row in rows:
            if len(found) == most:
                break
            message = self._messages[row]
            text, label = message.text, SENTIMENTS[self._verdicts.classes[row]]
            quote = Quote(int(self._places[row]), text, label, message.date, message.topic, message.link)
            found.setdefault("".join(filter(str.isalnum, text.casefold())) or text, quote)
        return list(found.values())
