"""Each class's best word pairs, found from stored counts as nltk finds them from that class's texts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moodbayes.classifier.choice import ScoreName
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import name_ids
from moodbayes.classifier.labels import LABELS, Ints
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Table

# Array arithmetic only draws up a shortlist, wide enough that its rounding cannot leave out a pair of nltk's.
_SHORTLIST_MARGIN = 1 - 1e-9


# A correction ranks the old counts and the new, and the next verdict needs the new again.
@lru_cache(maxsize=4)
def with_collocations(counts: Counts, score: ScoreName, number: int, keep_words: bool) -> Counts:
    """Of the terms in `counts`, the `number` best pairs of each class, and every token if `keep_words`."""
    if not counts.segments:
        return counts
    terms = _Terms(counts)
    kept = ~terms.is_pair & keep_words
    for label in range(len(LABELS)):
        kept[terms.best_pairs(label, score, number)] = True
    rows = np.flatnonzero(kept)
    return Counts(Segment(terms=Table(terms.table.ids[rows], terms.table.counts[rows]), names=terms.names(rows)))


class _Spelling(NamedTuple):
    """The names of a segment's terms, taken apart."""

    word_ids: Ints
    """The words that occur in pairs."""
    halves: Ints
    """For each term, its first and second word as places in `word_ids`; -1 twice for a single token."""
    space_ids: Ints

    @classmethod
    def of(cls, names: Sequence[str]) -> "_Spelling":
        words: dict[str, int] = {}
        halves: list[int] = []
        for name in names:
            first, _, second = name.partition(" ")
            halves += (
                (words.setdefault(first, len(words)), words.setdefault(second, len(words))) if second else (-1, -1)
            )
        return cls(name_ids(words), np.array(halves, np.int64).reshape(-1, 2), name_ids(filter(str.isspace, names)))


# Taking names apart is the slow step. A correction leaves the segments below it alone, so each is done once.
_top_spellings: WeakKeyDictionary[Counts, _Spelling] = WeakKeyDictionary()


def _spellings(counts: Counts) -> list[_Spelling]:
    """One for each of `counts.segments`."""
    spellings = []
    layer: Counts | None = counts
    while layer and layer.segments:
        if layer not in _top_spellings:
            _top_spellings[layer] = _Spelling.of(layer.segments[-1].names)
        spellings.append(_top_spellings[layer])
        layer = layer.below
    return spellings[::-1]


class _Terms:
    """All the terms of some counts in one table, each pair beside the counts of its two words."""

    def __init__(self, counts: Counts) -> None:
        self._segments = counts.segments
        self.table = Table.merge(counts.terms.tables)
        spellings = _spellings(counts)

        # Where each term is spelled, with the segments laid end to end.
        every_id = np.concatenate([segment.terms.ids for segment in self._segments])
        order = every_id.argsort(kind="stable")
        self._sources = order[every_id[order].searchsorted(self.table.ids)]
        self._starts = np.cumsum([0, *(len(segment.terms) for segment in self._segments)])

        offsets = np.cumsum([0, *(len(spelling.word_ids) for spelling in spellings[:-1])])
        halves = [np.where(s.halves < 0, -1, s.halves + offset) for s, offset in zip(spellings, offsets, strict=True)]
        self._halves = np.concatenate(halves).take(self._sources, axis=0)
        self.is_pair = self._halves[:, 0] >= 0
        self._word_counts = self.table.lookup(np.concatenate([spelling.word_ids for spelling in spellings]))
        spaces = self.table.lookup(np.unique(np.concatenate([spelling.space_ids for spelling in spellings])))
        self._words_in_class = self.table.counts[~self.is_pair].sum(axis=0) - spaces.sum(axis=0)

    def names(self, rows: Ints) -> list[str]:
        sources = self._sources[rows]
        parts = self._starts.searchsorted(sources, side="right") - 1
        places = sources - self._starts[parts]
        return [self._segments[part].names[place] for part, place in zip(parts.tolist(), places.tolist(), strict=True)]

    def best_pairs(self, label: int, score: ScoreName, number: int) -> Ints:
        """The rows of what `BigramCollocationFinder.from_documents(texts of the class).nbest` returns."""
        rows = np.flatnonzero(self.is_pair & (self.table.counts[:, label] > 0))
        if len(rows) <= number:
            return rows
        from nltk.collocations import BigramAssocMeasures

        together = self.table.counts[rows, label].astype(np.float64)
        apart = self._word_counts[:, label].astype(np.float64)[self._halves.take(rows, axis=0)].T
        total = int(self._words_in_class[label])
        if score == "chi2":
            measure, rough = BigramAssocMeasures.chi_sq, BigramAssocMeasures.chi_sq(together, apart, total)
        else:
            # nltk's PMI takes no arrays. This ratio rises and falls with it.
            measure, rough = BigramAssocMeasures.pmi, together / (apart[0] * apart[1])
        short = np.flatnonzero(rough >= np.partition(rough, -number)[-number] * _SHORTLIST_MARGIN)

        # The finder's order: by score, then by the two words.
        marginals = zip(together[short].tolist(), apart.T[short].tolist(), self.names(rows[short]), strict=True)
        keys = [(-measure(both, each, total), name.split(" ")) for both, each, name in marginals]
        return rows[short[sorted(range(len(keys)), key=keys.__getitem__)[:number]]]
