"""What the classic recipes share: jieba's tokens, a weight of 1 and plain multinomial scoring."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from moodbayes.classifier.classic.multinomial import Multinomial
from moodbayes.classifier.classic.tokens import Cutter, Tokens, cut, feature_ids, has_word, named_features, pair_names
from moodbayes.classifier.counts import Counts, Stack
from moodbayes.classifier.features import Features
from moodbayes.classifier.labels import LABELS, Ints
from moodbayes.classifier.recipe import Evidence, Layers, Progress, Scores, Weighed


class Classic(ABC):
    version = 1
    pins_imports = False

    def __init__(self, *, words: bool, pairs: bool, repeats: bool, cutter: Cutter = cut) -> None:
        """`words` and `pairs` say which features it scores with, and `repeats` whether one counts twice in a text."""
        self.words = words
        self.pairs = pairs
        self.repeats = repeats
        self.cut = cutter

    @abstractmethod
    def vocabulary(self, counts: Counts) -> Stack:
        """The counts of the features that classify."""

    def feature_names(self, tokens: Tokens) -> list[str]:
        return [*(tokens if self.words else ()), *(pair_names(tokens) if self.pairs else ())]

    def features(self, texts: Sequence[str]) -> Features:
        return named_features([self.feature_names(tokens) for tokens in self.cut(texts)], repeats=self.repeats)

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        # Words are counted even where only pairs classify, because a pair is judged against its words' counts.
        return [[*tokens, *(pair_names(tokens) if self.pairs else ())] for tokens in self.cut(texts)]

    def weigh(
        self, texts: Sequence[str], classes: Ints, layers: Layers, *, into_chat: bool, progress: Progress
    ) -> Weighed:
        progress(len(texts))
        return Weighed(np.ones(len(texts), np.int64))

    def scorer(self, layers: Layers) -> "ClassicScorer":
        return ClassicScorer(self, layers)


class ClassicScorer:
    def __init__(self, recipe: Classic, layers: Layers) -> None:
        self._recipe = recipe
        self._layers = layers

    def score(self, texts: Sequence[str]) -> Scores:
        return self._bayes.score(self._recipe.features(texts))

    def explain(self, text: str) -> tuple[Scores, list[Evidence]]:
        return self.score([text]), self._evidence(text)

    def _evidence(self, text: str) -> list[Evidence]:
        """A pair's contribution is shared between its words. A feature that counts once does so where it first is."""
        [tokens] = self._recipe.cut([text])
        names = self._recipe.feature_names(tokens)
        parts = np.stack(self._bayes.contributions(feature_ids(names), self._layers.base.features), axis=1)
        by_word = {place: np.zeros((2, len(LABELS))) for place, token in enumerate(tokens) if has_word(token)}
        counted: set[str] = set()
        for name, places, part in zip(names, self._token_places(tokens), parts, strict=True):
            if self._recipe.repeats or name not in counted:
                counted.add(name)
                words = [place for place in places if place in by_word]
                for place in words:
                    by_word[place] += part / len(words)
        starts = list(accumulate(map(len, tokens), initial=len(text) - len(text.lstrip())))
        return [Evidence(starts[place], starts[place + 1], *sums.tolist()) for place, sums in by_word.items()]

    def _token_places(self, tokens: Tokens) -> list[tuple[int, ...]]:
        """Which tokens each of `feature_names` is made of."""
        singles = [(place,) for place in range(len(tokens))]
        pairs = pairwise(place for place, token in enumerate(tokens) if not token.isspace())
        return [*(singles if self._recipe.words else ()), *(pairs if self._recipe.pairs else ())]

    @cached_property
    def _bayes(self) -> Multinomial:
        return Multinomial(self._recipe.vocabulary(self._layers.whole), self._layers.whole.examples)
