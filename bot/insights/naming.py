"""Names groups of passages by the words that chi-square finds most particular to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints, is_first
from moodbayes.classifier.association import chi_square
from moodbayes.classifier.word_vectors import Kind, Vectors, unit
from moodbayes.insights.aspects import ASPECTS
from moodbayes.insights.clauses import HAN
from moodbayes.insights.subjects import Subjects

_WORDS_SHOWN, _CANDIDATES, _NAMEABLE = 8, 30, 3000
# How well a word of each kind does as a name.
_FITNESS = np.array([0, 0, 0, 0.03, 0.35, 1])
_SINGLE_CHARACTER_FITNESS, _ASPECT_FITNESS = 0.3, 0.8
# A noun does as a name by itself, and a word beside it may narrow it wrongly.
_COLLOCATION_SHARE, _COLLOCATION_SHARE_OF_NOUNS = 0.22, 0.35
_COLLOCATION_RATIO = 10.83  # That of a chance of 1 in 1,000.
_NOUN_FORM_SHARE, _RAREST_SHARE = 0.15, 0.012
_SHARE_FOR_ONE_NAME = 0.15
_PARTICLES = ("up", "in", "out", "off")  # As in "top up" and "log in".


class Naming(NamedTuple):
    names: list[str]
    """The best first. Empty if no word would do."""
    words: list[str]
    head: str
    """The word that the best name is built on."""
    commonest: frozenset[str]
    """The words, or their aspects, that most of the passages hold."""
    coverage: float
    """The share of the passages that hold one of `words`."""


class Namer:
    """A term is the variants of a word, which nltk's stemmer brings together. It goes by its commonest word."""

    def __init__(self, subjects: Subjects) -> None:
        from nltk.stem.snowball import EnglishStemmer  # Slow to import.

        self._subjects, self._vocabulary = subjects, subjects.clauses.vocabulary
        stem, commonest = cache(EnglishStemmer().stem), dict[tuple[str, bool], int]()
        self.terms: Ints = np.arange(subjects.vocabulary_size)
        """Of each word."""
        by_use = (-subjects.uses * (subjects.kinds >= Kind.GENERIC)).argsort(kind="stable")[:_NAMEABLE]
        for word in by_use[subjects.kinds[by_use] >= Kind.GENERIC].tolist():
            spelling = self._vocabulary[word]
            key = stem(spelling) if spelling.isascii() else spelling, bool(subjects.kinds[word] == Kind.GENERIC)
            self.terms[word] = commonest.setdefault(key, word)
        self._can_pair = (subjects.kinds >= Kind.OTHER) & np.array(
            [len(word) > 1 for word in self._vocabulary], np.bool
        )
        self._is_particle = np.array([word in _PARTICLES for word in self._vocabulary], np.bool)
        self._word_counts = np.bincount(self.terms[subjects.clauses.words], minlength=len(self.terms))

    def name(self, word_passages: Ints, groups: Ints, centres: Vectors) -> list[Naming]:
        """`word_passages` has the passage of each word of the texts, and `groups` the group of each passage; or -1."""
        subjects = self._subjects
        places = np.flatnonzero((word_passages >= 0) & (subjects.kinds >= Kind.QUALITY)[subjects.clauses.words])
        passages, terms = subjects.distinct(word_passages[places], self.terms[subjects.clauses.words[places]])
        overall, found = np.bincount(terms, minlength=len(self.terms)), []
        pair_groups, place_groups = groups[passages], groups[word_passages[places]]
        for group, centre in enumerate(centres):
            size, is_in = int((groups == group).sum()), pair_groups == group
            counts = np.bincount(terms[is_in], minlength=len(self.terms))
            best, scores = self._best_terms(counts, overall, size, len(groups), centre)
            spellings, names = self._spell(best, scores, places[place_groups == group])
            covered = is_first(passages[is_in][np.isin(terms[is_in], best[:_WORDS_SHOWN])]).sum()
            shares = dict(zip(spellings, (counts[best] / max(size, 1)).tolist(), strict=True))
            in_most = (self._vocabulary[term] for term in best[counts[best] > size / 2])
            commonest = frozenset(ASPECTS.get(word, word) for word in in_most)
            head, *others = list(dict(names)) or [""]
            other = next((each for each in others if len(each) > 1 and each not in head and head not in each), None)
            # One dish is no name for a theme of many dishes.
            is_broad = other and head not in ASPECTS and shares.get(head, 1) < _SHARE_FOR_ONE_NAME
            titles = [f"{head}/{other}"] * bool(is_broad) + [name for _, name in names]
            found.append(Naming(titles, spellings[:_WORDS_SHOWN], head, commonest, covered / max(size, 1)))
        return found

    def name_messages(self, rows: Ints, centre: Vectors) -> Naming:
        groups = np.full(self._subjects.size, -1)
        groups[rows] = 0
        return self.name(self._subjects.word_rows, groups, centre[None])[0]

    def _best_terms(self, counts: Ints, overall: Ints, size: int, total: int, centre: Vectors) -> tuple[Ints, Floats]:
        terms = np.flatnonzero(
            (counts >= max(min(2, size), _RAREST_SHARE * size)) & (counts > 0) & (counts * total >= overall * size)
        )
        table = np.stack((counts[terms], overall[terms] - counts[terms]), axis=1)
        # With nothing outside the group, chi-square is 0 and the counts decide.
        scores = chi_square(table, np.array([size, total - size])) + 0.01 * counts[terms]
        scores *= np.maximum(unit(self._subjects.vectors[terms]) @ centre, 0.05)
        best = (-scores).argsort(kind="stable")[:_CANDIDATES]
        return terms[best], scores[best]

    def _spell(self, best: Ints, scores: Floats, places: Ints) -> tuple[list[str], list[tuple[str, str]]]:
        """Each term's usual form in these places, and the best names, each after the word it is built on."""
        kinds, words = self._subjects.kinds, self._subjects.clauses.words[places]
        counts, terms, forms = np.bincount(words, minlength=len(self.terms)), self.terms[words], []
        for term in best.tolist():
            variants = np.flatnonzero(self.terms == term)
            nouns = variants[kinds[variants] == Kind.NOUN]
            variants = nouns if counts[nouns].sum() >= _NOUN_FORM_SHARE * counts[variants].sum() else variants
            forms.append(int(variants[counts[variants].argmax()]))
        spellings = [self._vocabulary[form] for form in forms]
        fitness = (
            scores * _FITNESS[kinds[forms]] * [_SINGLE_CHARACTER_FITNESS if len(each) == 1 else 1 for each in spellings]
        )
        by_name: dict[str, float] = defaultdict(float)
        terms_of: dict[str, int] = {}
        for term, spelling, score, own in zip(best.tolist(), spellings, scores, fitness, strict=True):
            name = ASPECTS.get(spelling, spelling)
            by_name[name] += own if name == spelling else _ASPECT_FITNESS * score
            if name == spelling or name not in terms_of:
                terms_of[name] = term if name == spelling else -1
        for name in list(filter(HAN.search, by_name)):  # 外包装 and 包装盒 speak for 包装.
            if len(name) > 1:
                by_name[name] += sum(score for other, score in by_name.items() if name in other and other != name)
        names = []
        for head in sorted(by_name, key=lambda name: -by_name[name])[:3]:
            pairs = self._collocation(terms_of[head], places[terms == terms_of[head]])
            names += [(head, name) for name in (*pairs, head)]
        return spellings, names

    def _collocation(self, term: int, places: Ints) -> Iterator[str]:
        """The pair that the term often stands in, if there is one."""
        from nltk.metrics import BigramAssocMeasures

        clauses, kinds = self._subjects.clauses, self._subjects.kinds
        seconds = np.append(places, places[places + 1 < len(clauses.words)] + 1)
        seconds = seconds[clauses.follows[seconds]]
        pairs = np.stack((clauses.words[seconds - 1], clauses.words[seconds]), axis=1)
        is_phrasal = self._is_particle[pairs[:, 1]] & (kinds[pairs[:, 0]] == Kind.OTHER)
        is_fit = self._can_pair[pairs].all(axis=1) | is_phrasal
        pairs = pairs[is_fit & (self.terms[pairs[:, 0]] != self.terms[pairs[:, 1]])]
        for pair_terms, number in Counter(map(tuple, self.terms[pairs].tolist())).most_common(1):
            marginals = tuple(self._word_counts[list(pair_terms)].tolist())
            share = _COLLOCATION_SHARE_OF_NOUNS if kinds[term] == Kind.NOUN else _COLLOCATION_SHARE
            is_common = number >= max(share * len(places), 3)
            if (
                is_common
                and BigramAssocMeasures.likelihood_ratio(number, marginals, len(clauses.words)) > _COLLOCATION_RATIO
            ):
                forms = Counter(map(tuple, pairs[(self.terms[pairs] == pair_terms).all(axis=1)].tolist()))
                yield _joined([self._vocabulary[word] for word in forms.most_common(1)[0][0]])


def _joined(words: Sequence[str]) -> str:
    return ("" if any(map(HAN.search, words)) else " ").join(words)
