"""The parts of a message that each speak of one thing: a clause with a subject, and the clauses that go on about it."""

from collections.abc import Sequence

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints, is_first
from moodbayes.classifier.word_vectors import DIMENSIONS, Kind, Vectors, unit
from moodbayes.insights.clustering import Passages
from moodbayes.insights.subjects import Subjects

CONTEXT_WEIGHT = 0.75
"""Of the whole message, in a part's vector."""


class Parts:
    """Of the messages that have a subject."""

    def __init__(self, subjects: Subjects) -> None:
        self._subjects, clauses = subjects, subjects.clauses
        opens = np.zeros(len(clauses.rows), np.bool)
        opens[clauses.word_clauses[(subjects.kinds >= Kind.QUALITY)[clauses.words]]] = True
        self.rows: Ints = clauses.rows[opens]
        self.starts: Ints = clauses.starts[opens] * ~is_first(self.rows)
        # Clauses before a message's first subject belong to that.
        of_clauses = np.maximum(opens.cumsum() - 1, self.rows.searchsorted(clauses.rows))
        self.of_words: Ints = np.where(subjects.has_subject[clauses.rows], of_clauses, -1).astype(np.int32)[
            clauses.word_clauses
        ]
        is_in = self.of_words >= 0
        self._owners, self._words = subjects.distinct(self.of_words[is_in], clauses.words[is_in])
        self._mean: Vectors = np.zeros(DIMENSIONS, np.float32)

    def __len__(self) -> int:
        return len(self.rows)

    def sample(self, most: int) -> tuple[Passages, Ints]:
        """And each part's place in it, or -1. Call it first: it sets the mean that vectors are measured from."""
        chosen = np.zeros(len(self), np.bool)
        chosen[np.random.default_rng(0).permutation(len(self))[:most]] = True
        is_in = chosen[self._owners]
        found = self._subjects.passages(
            (chosen.cumsum() - 1)[self._owners[is_in]], self._words[is_in], int(chosen.sum())
        )
        self._mean = found.vectors.sum(axis=0) / np.float32(len(found.vectors) + 5)
        return self._in_context(found, chosen)[0], np.where(chosen, chosen.cumsum() - 1, -1)

    def block(self, start: int, end: int) -> tuple[Passages, Vectors]:
        """And their vectors without context."""
        end = min(end, len(self))
        first, last = self._owners.searchsorted([start, end])
        found = self._subjects.passages(self._owners[first:last] - start, self._words[first:last], end - start)
        return self._in_context(found, slice(start, end))

    def texts(self, messages: Sequence[str], firsts: Ints, lasts: Ints) -> list[str]:
        """Of runs of parts within a message."""
        ends = np.where(np.append(is_first(self.rows)[1:], True), 1 << 30, np.roll(self.starts, -1))
        spans = zip(self.rows[firsts].tolist(), self.starts[firsts].tolist(), ends[lasts].tolist(), strict=True)
        return [messages[row][start:end] for row, start, end in spans]

    def _in_context(self, found: Passages, chosen: Bools | slice) -> tuple[Passages, Vectors]:
        own, rows = unit(found.vectors - self._mean), self.rows[chosen]
        context = self._subjects.messages.vectors[rows] * (CONTEXT_WEIGHT * self._subjects.distances[rows, None])
        return found._replace(vectors=unit(own + context)), own
