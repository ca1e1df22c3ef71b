"""Gives each new example a weight in proportion to how wrong the model is about it.

This is discriminative frequency estimation (Su et al., 2008), in small batches. The counts are kept up to date in a
working copy, which ends equal to what counting the examples with their final weights adds.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.batches import batches
from moodbayes.classifier.counts import Counts, Segment
from moodbayes.classifier.features import GROUPS, HASH_BITS
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.recipe import Weighed
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Count, Table
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.likelihood import UNIT, chat_likelihoods, count_scales
from moodbayes.classifier.tuned.scoring import Judge, base_and_chat

SHARED_STEP, CHAT_STEP = 5 * UNIT, 9 * UNIT
"""The weight of an example that the model gets wholly wrong."""
CHAT_STEP_SHARES = np.array([0.6 if label == "neutral" else 1.0 for label in SENTIMENTS])
"""A text is seldom neutral because of its words, so a correction of a well-read base teaches them less."""
USUAL_FEATURES = 80
"""A chat's correction with fewer features than this says more about each, and weighs more."""
FEW_EXAMPLES, FEW_EXAMPLES_BOOST = 50, 3.0
"""Beside a well-read base, a handful of shared examples take longer steps, or a new word would decide nothing."""
MOST_PASSES = 4
FEWEST_IN_AN_IMPORT = 16
TEXTS_IN_ALL_PASSES = 80_000
BLOCK_CHARACTERS = 8_000_000
"""So much text is weighed at a time, which bounds the memory."""


def weigh(texts: Sequence[str], classes: Ints, layers: Layers, *, into_chat: bool) -> Iterator[Weighed]:
    base, chat = base_and_chat(layers)
    examples = layers.examples + np.bincount(classes, minlength=len(SENTIMENTS))
    step: float = CHAT_STEP if into_chat else SHARED_STEP
    if np.count_nonzero(examples) == 1:
        # With one class nothing can be wrong yet; another may follow in the next file.
        weights = np.full(len(texts), step // 4)
        yield Weighed(np.arange(len(texts)), weights, count_features(texts, classes, weights))
        return

    # A chat's few corrections learn best in one pass; the shared counts are harder to move.
    passes = MOST_PASSES if not into_chat or len(texts) >= FEWEST_IN_AN_IMPORT else 1
    passes = max(1, min(passes, TEXTS_IN_ALL_PASSES // max(len(texts), 1)))
    judge = Judge(base.examples, examples)
    if judge.has_large_base and not into_chat:
        step *= 1 + FEW_EXAMPLES_BOOST / (1 + (len(texts) / FEW_EXAMPLES) ** 2)
    weights = np.zeros(len(texts), np.int64)
    added = Table.empty(len(SENTIMENTS))
    for block in _blocks(texts):
        so_far = Segment.of_features(added)
        counts = (base, chat.plus(so_far)) if into_chat else (base.plus(so_far), None)
        lesson = _Lesson(([texts[row] for row in rows] for rows in block), *counts)
        for done in range(passes):
            for number, rows in enumerate(block):
                weights[rows] += lesson.study(number, classes[rows], judge, step * (1 - done / passes))
        added += lesson.added()
        yield Weighed(np.concatenate(block), weights[np.concatenate(block)], added)


def count_features(texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
    tables = [Table.empty(len(SENTIMENTS))]
    for part in batches(texts):
        tables.append(extract(fold(texts[part])).features().count(classes[part], weights[part], len(SENTIMENTS)))
        # Tables of like size are merged as they come, so that memory follows the number of distinct features.
        while len(tables) > 1 and len(tables[-2]) <= 2 * len(tables[-1]):
            tables[-2:] = [Table.merge(tables[-2:])]
    return Table.merge(tables)


def _blocks(texts: Sequence[str]) -> Iterator[list[list[int]]]:
    """Blocks of small batches of row numbers, shuffled because files often come sorted by label."""
    order: list[int] = np.random.RandomState(0).permutation(len(texts)).tolist() if len(texts) > 1 else [0] * len(texts)
    size = min(max(len(texts) // 64, 1), 1024)
    block: list[list[int]] = []
    characters = 0
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        chosen = [texts[row] for row in rows]
        block += [rows[part] for part in batches(chosen)]
        characters += sum(map(len, chosen)) + len(chosen)
        if characters > BLOCK_CHARACTERS or start + size >= len(order):
            yield block
            block, characters = [], 0


class _Lesson:
    """A working copy of the counts of the features that some batches have."""

    def __init__(self, parts: Iterable[Sequence[str]], base: Counts, chat: Counts | None) -> None:
        extractions = (extract(fold(texts)) for texts in parts)
        self._parts = [(extraction.features(), extraction.summary_ids) for extraction in extractions]
        self._changed = chat or base
        ids = np.concatenate([features.ids for features, _ in self._parts])
        ids.sort()
        self._ids = ids[np.append(True, ids[1:] != ids[:-1])]
        self._places = [self._ids.searchsorted(features.ids) for features, _ in self._parts]
        self._base = base.features.lookup(self._ids)
        self._scales = count_scales(base.totals)
        self._totals = self._changed.totals.astype(np.float64)
        self._chat = chat.features.lookup(self._ids) if chat else None

    def study(self, number: int, classes: Ints, judge: Judge, step: float) -> Ints:
        """Weigh a batch by the counts so far, and add it to them."""
        (features, summary_ids), places = self._parts[number], self._places[number]
        groups = features.ids >> HASH_BITS
        base = self._base.take(places, axis=0)
        logs = np.log1p(base * self._scales.take(groups, axis=0))
        chat, steps = None, np.full(len(classes), step)
        if self._chat is not None:
            chat_logs = chat_likelihoods(self._chat.take(places, axis=0), base, logs)
            chat = judge.taught(chat_logs, self._totals, features.ids, summary_ids)
            steps *= np.sqrt(USUAL_FEATURES / features.lengths())
            if judge.has_large_base:
                steps *= CHAT_STEP_SHARES[classes]
        probabilities = judge(features, groups, logs, chat).probabilities
        weights: Ints = np.rint(steps * (1 - probabilities[np.arange(len(classes)), classes])).astype(np.int64)

        taught_classes, added = classes.take(features.rows), weights.take(features.rows)
        cells = places.take(features.columns) * len(SENTIMENTS) + taught_classes
        np.add.at((self._base if self._chat is None else self._chat).reshape(-1), cells, added.astype(Count))
        cells = groups.take(features.columns) * len(SENTIMENTS) + taught_classes
        self._totals += np.bincount(cells, added, GROUPS * len(SENTIMENTS)).reshape(GROUPS, -1)
        if self._chat is None:
            self._scales = count_scales(self._totals)
        return weights

    def added(self) -> Table:
        counts = self._base if self._chat is None else self._chat
        return Table.of_sorted(self._ids, counts - self._changed.features.lookup(self._ids))
