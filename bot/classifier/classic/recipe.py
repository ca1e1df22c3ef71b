"""What the classic recipes share: jieba's tokens, a weight of 1 and plain multinomial scoring."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.classic.multinomial import Likelihoods, Multinomial
from moodbayes.classifier.classic.tokens import Cutter, Tokens, WordFeatures, cut, has_word, pair_names, word_features
from moodbayes.classifier.hashing import word_ids
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Evidence, Scores, Weighed
from moodbayes.classifier.table import Table, TableSum
from moodbayes.classifier.versions import tokenizer_version
from moodbayes.classifier.vocabulary import Vocabulary


class Classic(ABC):
    version = 1
    scores_with_words = True
    repeats_words = True
    pins_imports = False

    def __init__(self, labels: Labels, *, singles: bool, pairs: bool, repeats: bool, cutter: Cutter = cut) -> None:
        """It scores with `singles` (tokens), `pairs` or both. With `repeats`, one can count twice in a text."""
        self.labels = labels
        self.singles = singles
        self.pairs = pairs
        self.repeats = repeats
        self.cut = cutter

    @property
    def tokenizer(self) -> str:
        return tokenizer_version("jieba")

    @abstractmethod
    def likelihoods(self, words: Vocabulary) -> Likelihoods:
        """The counts of the words that classify."""

    def scored_counts(self, words: Vocabulary) -> TableSum:
        return words.occurrences if self.repeats else words.texts

    def feature_names(self, tokens: Tokens) -> list[str]:
        return [*(tokens if self.singles else ()), *(pair_names(tokens) if self.pairs else ())]

    def features(self, texts: Sequence[str]) -> WordFeatures:
        return word_features([self.feature_names(tokens) for tokens in self.cut(texts)], repeats=self.repeats)

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        # Tokens are counted even where only pairs classify, because a pair is judged against its tokens' counts.
        return [[*tokens, *(pair_names(tokens) if self.pairs else ())] for tokens in self.cut(texts)]

    def weigh(self, texts: Sequence[str], classes: Ints, layers: Layers, destination: Destination) -> Iterator[Weighed]:
        yield Weighed(np.arange(len(texts)), np.ones(len(texts), np.int64), Table.empty(len(self.labels)))

    def count_features(self, texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
        return Table.empty(len(self.labels))

    def scorer(self, layers: Layers) -> "ClassicScorer":
        return ClassicScorer(self, layers)


class ClassicScorer:
    def __init__(self, recipe: Classic, layers: Layers) -> None:
        self._recipe = recipe
        self._layers = layers

    def score(self, texts: Sequence[str]) -> Scores:
        return self._bayes.score(self._recipe.features(texts))

    def explain(self, texts: Sequence[str]) -> tuple[Scores, list[list[Evidence]]]:
        return self.score(texts), list(map(self._evidence, texts))

    def _evidence(self, text: str) -> list[Evidence]:
        """A pair's contribution is shared between its words. A feature that counts once does so where it first is."""
        [tokens] = self._recipe.cut([text])
        names, shared = self._recipe.feature_names(tokens), self._recipe.scored_counts(self._layers.shared_words)
        parts = np.stack(self._bayes.contributions(word_ids(names), shared), axis=1)
        shape = 2, len(self._recipe.labels)
        by_word = {place: np.zeros(shape) for place, token in enumerate(tokens) if has_word(token)}
        counted: set[str] = set()
        for name, places, part in zip(names, self._token_places(tokens), parts, strict=True):
            if self._recipe.repeats or name not in counted:
                counted.add(name)
                words = [place for place in places if place in by_word]
                for place in words:
                    by_word[place] += part / len(words)
        starts = list(accumulate(map(len, tokens), initial=len(text) - len(text.lstrip())))
        return [Evidence(starts[place], starts[place + 1], text, *sums.tolist()) for place, sums in by_word.items()]

    def _token_places(self, tokens: Tokens) -> list[tuple[int, ...]]:
        """Which tokens each of `feature_names` is made of."""
        singles = [(place,) for place in range(len(tokens))]
        pairs = pairwise(place for place, token in enumerate(tokens) if not token.isspace())
        return [*(singles if self._recipe.singles else ()), *(pairs if self._recipe.pairs else ())]

    @cached_property
    def _bayes(self) -> Multinomial:
        return Multinomial(self._recipe.likelihoods(self._layers.words), self._layers.examples)
