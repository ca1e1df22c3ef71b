"""Each class's best word pairs, found from stored counts as nltk finds them from that class's texts."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.classic.options import ScoreName
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.table import Table
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.classifier.words import WordCounts

# Array arithmetic only draws up a shortlist, wide enough that its rounding cannot leave out a pair of nltk's.
_SHORTLIST_MARGIN = 1 - 1e-9


# A correction ranks the old counts and the new, and the next verdict needs the new again.
@lru_cache(maxsize=4)
def with_collocations(words: Vocabulary, score: ScoreName, number: int, keep_singles: bool) -> Vocabulary:
    """Of the entries in `words`, the `number` best pairs of each class, and every token if `keep_singles`."""
    if not words.parts:
        return words
    entries = _Entries(words)
    kept = ~entries.is_pair & keep_singles
    for label in range(words.width):
        kept[entries.best_pairs(label, score, number)] = True
    ids = entries.table.ids[kept]
    table = Table(ids, np.hstack((entries.table.counts[kept], words.texts.lookup(ids))))
    return Vocabulary(words.width).plus(WordCounts(table, entries.names[kept]))


class _Spelling(NamedTuple):
    """The names of one part of a vocabulary, taken apart."""

    word_ids: Ints
    """The words that occur in pairs."""
    halves: Ints
    """For each entry, its first and second word as places in `word_ids`; -1 twice for a single token."""
    space_ids: Ints

    @classmethod
    def of(cls, names: Iterable[str]) -> "_Spelling":
        words: dict[str, int] = {}
        halves: list[int] = []
        for name in names:
            first, _, second = name.partition(" ")
            halves += (
                (words.setdefault(first, len(words)), words.setdefault(second, len(words))) if second else (-1, -1)
            )
        return cls(word_ids(words), np.array(halves, np.int64).reshape(-1, 2), word_ids(filter(str.isspace, names)))


# Taking names apart is the slow step. A correction leaves the parts below it alone, so each is done once.
_top_spellings: WeakKeyDictionary[Vocabulary, _Spelling] = WeakKeyDictionary()


def _spellings(words: Vocabulary) -> list[_Spelling]:
    """One for each of `words.parts`."""
    if words.below is None:
        return []
    if words not in _top_spellings:
        _top_spellings[words] = _Spelling.of(words.top.names)
    return [*_spellings(words.below), _top_spellings[words]]


class _Entries:
    """All the tokens and pairs of a vocabulary in one table, each pair beside the counts of its two words."""

    def __init__(self, words: Vocabulary) -> None:
        self.table = words.occurrences.merged()
        spellings = _spellings(words)

        # Where each entry is spelled, with the parts laid end to end.
        every_id = np.concatenate([part.table.ids for part in words.parts])
        order = every_id.argsort(kind="stable")
        sources = order[every_id[order].searchsorted(self.table.ids)]
        self.names = np.concatenate([part.names for part in words.parts])[sources]

        offsets = np.cumsum([0, *(len(spelling.word_ids) for spelling in spellings[:-1])])
        halves = [np.where(s.halves < 0, -1, s.halves + offset) for s, offset in zip(spellings, offsets, strict=True)]
        self._halves = np.concatenate(halves).take(sources, axis=0)
        self.is_pair = self._halves[:, 0] >= 0
        self._word_counts = self.table.lookup(np.concatenate([spelling.word_ids for spelling in spellings]))
        spaces = self.table.lookup(np.unique(np.concatenate([spelling.space_ids for spelling in spellings])))
        self._words_in_class = self.table.counts[~self.is_pair].sum(axis=0) - spaces.sum(axis=0)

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
        marginals = zip(together[short].tolist(), apart.T[short].tolist(), self.names[rows[short]], strict=True)
        keys = [(-measure(both, each, total), name.split(" ")) for both, each, name in marginals]
        return rows[short[sorted(range(len(keys)), key=keys.__getitem__)[:number]]]
