"""The tuned recipe as the engine sees it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.association import chi_square
from moodbayes.classifier.counting import batches
from moodbayes.classifier.counts import Counts
from moodbayes.classifier.features import Features
from moodbayes.classifier.labels import Floats, Ints
from moodbayes.classifier.recipe import Evidence, Layers, Progress, Scores
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.tuned.characters import APOSTROPHE, EDGE_CHARACTER, MODIFIER, fold, spell
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.words import words


class TunedScorer:
    def __init__(self, layers):
        self.layers = layers

    def _logs(self, counts, ids):
        logs = np.log1p(counts.features.lookup(ids) / 100)
        return logs - logs.mean(axis=1, keepdims=True)

    def score(self, texts):
        features = Tuned().features(texts)
        logs = self._logs(self.layers.base, features.ids) + self._logs(self.layers.chat, features.ids)
        sizes = np.bincount(features.rows, minlength=len(texts))
        odds = np.exp((1.5 * features.sum_by_text(logs) / np.sqrt(sizes)[:, None]).clip(-50, 50))
        if self.layers.whole.examples.any():
            odds *= self.layers.whole.examples > 0
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        known = features.sum_by_text(logs.any(axis=1, keepdims=True) * 1.0)[:, 0] / sizes
        return Scores(probabilities, (probabilities.max(axis=1) < 0.45) | (known < 0.4) | (sizes < 4))

    def explain(self, text):
        codes = fold([text])
        _, ids, places = extract(codes, 1)
        base, chat = (self._logs(c, ids[: len(places)]) / len(ids) ** 0.5 for c in (self.layers.base, self.layers.chat))
        folded, end, found = spell(codes), 0, []
        for word in words(folded):
            start = folded.index(word, end)
            end = start + len(word)
            inside = (places >= start) & (places < end)
            found.append(Evidence(start - 2, end - 2, base[inside].sum(0).tolist(), chat[inside].sum(0).tolist()))
        return found


class Tuned:
    version = 1
    counts_repeats = False
    pins_imports = False

    def features(self, texts: Sequence[str]) -> Features:
        rows, ids, _ = extract(fold(texts), len(texts))
        return Features.collect(rows, ids, len(texts))

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        folded = spell(fold(texts)).replace(MODIFIER, "").split(EDGE_CHARACTER)[1:-1]
        return [[w.replace(APOSTROPHE, "'") for w in dict.fromkeys(words(text))] for text in folded]

    def weigh(
        self, texts: Sequence[str], classes: Ints, layers: Layers, *, into_chat: bool, progress: Progress
    ) -> Ints:
        weights = np.zeros(len(texts), np.int64)
        order = np.random.default_rng(0).permutation(len(texts))
        shuffled = [texts[i] for i in order]
        base = layers.base
        added = Segment()
        for part in batches(shuffled):
            rows = order[part]
            odds = TunedScorer(Layers.of(base.plus(added), layers.chat)).score(shuffled[part]).probabilities
            weights[rows] = np.ceil((300 if into_chat else 100) * (1 - odds[np.arange(len(rows)), classes[rows]]))
            table = self.features(shuffled[part]).count(classes[rows], weights[rows])
            added = Segment.merge([added, Segment(table, examples=np.bincount(classes[rows], minlength=3))])
            progress(len(rows))
        return np.maximum(weights, 1)

    def scorer(self, layers: Layers) -> TunedScorer:
        return TunedScorer(layers)

    def rankable(self, counts: Counts) -> Counts:
        return counts

    def term_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)
