"""The tags recipe as the engine sees it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.association import chi_square
from moodbayes.classifier.batches import batches
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Scorer, Weighed
from moodbayes.classifier.table import Count, Table
from moodbayes.classifier.tags.reading import read, split, word
from moodbayes.classifier.tags.scoring import DIMENSION_IDS, TagScorer
from moodbayes.classifier.versions import tokenizer_version
from moodbayes.classifier.vocabulary import Vocabulary
from moodbayes.classifier.words import MAX_WORD_LENGTH


class Tags:
    """
    >>> from moodbayes.classifier.model import Model
    >>> model = Model(Tags(("bug", "billing"))).learned(["the app crashes", "I was charged twice"], ["bug", "billing"])
    >>> [(verdict.label, verdict.unsure) for verdict in model.classify(["an extra fee", "it keeps crashing"])]
    [('billing', False), ('bug', False)]
    """

    version = 1  # Raise it with the word vectors, and with how the tuned recipe folds and cuts a text.
    scores_with_words = False
    repeats_words = False
    counts_repeated_texts = False
    pins_imports = True

    def __init__(self, labels: Labels) -> None:
        self.labels = labels

    @property
    def tokenizer(self) -> str:
        return tokenizer_version("rjieba")

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        distinct = (dict.fromkeys(each[:MAX_WORD_LENGTH] for each in text) for text in split(texts))
        return [[each for each in text if word(each).is_telling] for text in distinct]

    def weigh(self, texts: Sequence[str], classes: Ints, layers: Layers, destination: Destination) -> Iterator[Weighed]:
        counted = Table.empty(len(self.labels))
        for part in batches(texts):
            weights = np.ones(part.stop - part.start, np.int64)
            counted += self._counted(texts[part], classes[part], weights)
            yield Weighed(np.arange(part.start, part.stop), weights, counted)

    def count_features(self, texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
        parts = (self._counted(texts[part], classes[part], weights[part]) for part in batches(texts))
        return sum(parts, Table.empty(len(self.labels)))

    def scorer(self, layers: Layers) -> Scorer:
        return TagScorer(layers)

    def rankable(self, words: Vocabulary) -> Vocabulary:
        return words

    def word_scores(self, counts: NDArray[np.integer], totals: Ints) -> Floats:
        return chi_square(counts, totals)

    def _counted(self, texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
        (features, vectors), width = read(texts), len(self.labels)
        vector_sums = vectors.T @ (np.eye(width, dtype=np.int64)[classes] * weights[:, None])
        return features.count(classes, weights, width) + Table.of_sorted(DIMENSION_IDS, vector_sums.astype(Count))
