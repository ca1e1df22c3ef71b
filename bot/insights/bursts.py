"""What the latest messages of a live chat are about, for an alert."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.word_vectors import Vectors, unit
from moodbayes.insights.clauses import cut
from moodbayes.insights.messages import Message, has_enough_voices
from moodbayes.insights.naming import Namer
from moodbayes.insights.rising import LEAST_FIT, Stretches, rises_in
from moodbayes.insights.subjects import Subjects

SLOT_SECONDS, SLOTS_IN_A_BURST = 1800, 4
_FALSE_ALARMS = 0.0005  # At each look, of which a busy chat gets thousands a month.
_FEWEST_KNOWN, _FEWEST_IN_A_THEME = 3, 3
_LEAST_SHARE_NEEDING_ANSWERS = 0.25


class Burst(NamedTuple):
    name: str
    rows: list[int]
    """The most typical first."""
    usual: float | None
    """How many there would usually be; None where it is only the commonest subject."""


class Latest:
    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self._subjects = Subjects(cut([each.text for each in messages]), len(messages))
        self._namer = Namer(self._subjects)

    def burst(self, ages: Ints, unseen_seconds: int, needs_answer: Bools, known: Bools) -> Burst | None:
        """In any two hours that end within the `unseen_seconds`, and not on the subject of the `known` messages."""
        ends = np.arange(unseen_seconds // SLOT_SECONDS + 1)[:, None]
        order = np.arange(len(ends) + SLOTS_IN_A_BURST)
        slots = np.minimum(ages // SLOT_SECONDS, order[-1])
        stretches = Stretches.of(slots, (ends <= order) & (order < ends + SLOTS_IN_A_BURST))
        vectors = self._subjects.messages.vectors
        for rise in rises_in(self._subjects, self._namer.terms, stretches, slots < order[-1], _FALSE_ALARMS):
            is_new = np.count_nonzero(vectors[known] @ rise.centre >= LEAST_FIT) < _FEWEST_KNOWN
            # People also chat in bursts, and that needs nobody's attention.
            matters = needs_answer[rise.rows].mean() >= _LEAST_SHARE_NEEDING_ANSWERS
            is_news = is_new and matters and has_enough_voices(self._messages, rise.rows.tolist())
            if is_news and (found := self._named(rise.rows, rise.centre, rise.usual)):
                return found
        return None

    def commonest(self, rows: Ints) -> Burst | None:
        """The subject that most of these messages share."""
        vectors = self._subjects.messages.vectors[rows]
        is_near = vectors @ vectors.T >= LEAST_FIT
        if not len(rows) or (alike := is_near[is_near.sum(axis=1).argmax()]).sum() < _FEWEST_IN_A_THEME:
            return None
        return self._named(rows[alike], unit(vectors[alike].sum(axis=0)), None)

    def _named(self, rows: Ints, centre: Vectors, usual: float | None) -> Burst | None:
        names, fits = self._namer.name_messages(rows, centre).names, self._subjects.messages.vectors[rows] @ centre
        return Burst(names[0], rows[(-fits).argsort(kind="stable")].tolist(), usual) if names else None
