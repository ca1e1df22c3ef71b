"""Gives each new example a weight in proportion to how wrong the model is about it.

This is discriminative frequency estimation (Su et al., 2008), in small batches. The counts are kept up to date in a
working copy, which ends equal to what counting the examples with their final weights adds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints, is_first
from moodbayes.classifier.batches import batches
from moodbayes.classifier.counts import Counts, Segment
from moodbayes.classifier.features import GROUPS, Features
from moodbayes.classifier.layers import Destination, Layers
from moodbayes.classifier.recipe import Weighed
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Count, Table
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.extraction import extract
from moodbayes.classifier.tuned.lessons import Summary
from moodbayes.classifier.tuned.likelihood import UNIT, class_floors, count_scales, softmax
from moodbayes.classifier.tuned.scoring import Batch, TunedScorer, log_scores

BASE_STEP, CORRECTION_STEP, IMPORT_STEP = 5 * UNIT, 9 * UNIT, 3.5 * UNIT
"""The weight, in one pass, of an example that the model gets wholly wrong. The last two are on top of a large base."""
FEW_SHARED, FEW_SHARED_BOOST = 50, 3.0
"""An operator's first examples take longer steps, so that about five settle a new word in every chat."""
LESSON_STEP_SHARES = np.array([0.6 if label == "neutral" else 1.0 for label in SENTIMENTS])
"""A text is seldom neutral because of its words, so a lesson on a large base teaches them less."""
MOST_FOR_A_RARE_CLASS = 3
"""Imports step further for their rarer classes, or they would mostly teach which class is commonest."""
USUAL_FEATURES = 80
"""A lesson with fewer features than this says more about each, and weighs more."""
MAX_PASSES = 6
FEWEST_IN_A_FILE = 16
"""An import of fewer examples is weighed as corrections are."""
TEXTS_IN_ALL_PASSES = 80_000
ONE_CLASS_STEP, ONE_CLASS_MAX_FACTOR = 3.75 * UNIT, 20
BLOCK_CHARACTERS = 500_000
"""So much text is weighed at a time, which bounds the memory."""

_CLASSES = len(SENTIMENTS)


def weigh(texts: Sequence[str], classes: Ints, layers: Layers, destination: Destination) -> Iterator[Weighed]:
    scorer, new = TunedScorer(layers), np.bincount(classes, minlength=_CLASSES)
    is_base = not (scorer.has_starter or destination.into_chat)
    is_file = destination.imported and len(texts) >= FEWEST_IN_A_FILE
    is_file_on_large_base = is_file and scorer.has_large_base and not is_base
    step = BASE_STEP if is_base else IMPORT_STEP if is_file_on_large_base else CORRECTION_STEP
    if np.count_nonzero(layers.examples + new) == 1:
        # With one class nothing can be wrong yet; another may follow in the next file.
        return _counted(texts, classes, np.full(len(texts), int(step) // 4))
    layer = layers.chat if destination.into_chat else layers.shared
    counts = scorer.base if is_base else layer.imported if destination.imported else layer.corrected
    target = _Target(scorer, None if is_base else destination, counts, counts.examples + new, layers.examples + new)
    if not (is_base or is_file or destination.into_chat):
        step *= 1 + FEW_SHARED_BOOST / (1 + (target.examples.sum() / FEW_SHARED) ** 2)
    if is_file_on_large_base and np.count_nonzero(new) == 1:
        return _counted(texts, classes, _one_class_weights(texts, classes, target))
    if is_file_on_large_base:
        usual = target.examples[target.examples > 0].mean()
        target = target._replace(class_shares=np.minimum(usual / np.maximum(target.examples, 1), MOST_FOR_A_RARE_CLASS))
    # Corrections learn best in one pass; the base is harder to move.
    passes = max(1, min(MAX_PASSES if is_base or is_file else 1, TEXTS_IN_ALL_PASSES // max(len(texts), 1)))
    return _weighed_in_passes(texts, classes, target, [step * (1 - done / passes) for done in range(passes)])


def count_features(texts: Sequence[str], classes: Ints, weights: Ints) -> Table:
    tables = [Table.empty(_CLASSES)]
    for part in batches(texts):
        tables.append(extract(fold(texts[part])).features().count(classes[part], weights[part], _CLASSES))
        # Tables of like size are merged as they come, so that memory follows the number of distinct features.
        while len(tables) > 1 and len(tables[-2]) <= 2 * len(tables[-1]):
            tables[-2:] = [Table.merge(tables[-2:])]
    return Table.merge(tables)


class _Target(NamedTuple):
    """The counts that the new examples join."""

    scorer: TunedScorer
    place: Destination | None
    """None for the base."""
    counts: Counts
    examples: Ints
    all_examples: Ints
    """Both with the new ones."""
    class_shares: Floats = np.ones(_CLASSES)

    def other_scores(self, batch: Batch) -> Floats:
        """The log scores without these counts, if they are not the base."""
        others = [source for source in self.scorer.lessons if source.place != self.place]
        return log_scores(batch, self.scorer.effects(batch, others)) + class_floors(self.all_examples)

    def steps(self, batch: Batch, classes: Ints) -> Floats | float:
        """Each text's step, as a share of the usual one."""
        if self.place is None:
            return 1.0
        shares: Floats = np.sqrt(USUAL_FEATURES / batch.lengths) * self.class_shares[classes]
        return shares * LESSON_STEP_SHARES[classes] if self.scorer.has_large_base else shares


def _one_class_weights(texts: Sequence[str], classes: Ints, target: _Target) -> Ints:
    """A file of one class has nothing to push back against it, so it is weighed by the other layers' errors alone.

    It is then scaled to weigh as much as the class that weighs most so far, as classes do when they come in one file.
    """
    weights, total = np.zeros(len(texts)), 0.0
    for part in batches(texts):
        extraction = extract(fold(texts[part]))
        batch = target.scorer.batch(extraction.features(), extraction.summary_ids)
        errors = _errors(target.other_scores(batch), classes[part])
        weights[part] = ONE_CLASS_STEP * target.steps(batch, classes[part]) * errors
        total += weights[part].dot(batch.lengths)
    so_far = target.counts.totals.sum(axis=0)
    if total and (heaviest := np.delete(so_far, classes[0]).max()):
        weights *= np.clip((heaviest - so_far[classes[0]]) / total, 1 / ONE_CLASS_MAX_FACTOR, ONE_CLASS_MAX_FACTOR)
    return np.rint(weights).astype(np.int64)


def _counted(texts: Sequence[str], classes: Ints, weights: Ints) -> Iterator[Weighed]:
    added = Table.empty(_CLASSES)
    for rows in map(np.concatenate, _blocks(texts)):
        added += count_features([texts[row] for row in rows], classes[rows], weights[rows])
        yield Weighed(rows, weights[rows], added)


def _weighed_in_passes(texts: Sequence[str], classes: Ints, target: _Target, steps: list[float]) -> Iterator[Weighed]:
    added = Table.empty(_CLASSES)
    for block in _blocks(texts):
        so_far = target._replace(counts=target.counts.plus(Segment.of_features(added)))
        weights, block_counts = _WorkingCopy(so_far, texts, classes, block).study(steps)
        added += block_counts
        yield Weighed(np.concatenate(block), weights, added)


def _blocks(texts: Sequence[str]) -> Iterator[list[list[int]]]:
    """Blocks of small batches of row numbers, shuffled because files often come sorted by label."""
    order: list[int] = np.random.RandomState(0).permutation(len(texts)).tolist() if len(texts) > 1 else [0] * len(texts)
    size = min(max(len(texts) // 64, 1), 1024)
    block: list[list[int]] = []
    characters = 0
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        chosen = [texts[row] for row in rows]
        for part in batches(chosen):
            block.append(rows[part])
            characters += sum(map(len, chosen[part])) + len(block[-1])
            if characters > BLOCK_CHARACTERS:
                yield block
                block, characters = [], 0
    if block:
        yield block


def _errors(scores: Floats, classes: Ints) -> Floats:
    errors: Floats = 1 - softmax(scores)[classes, np.arange(len(classes))]
    return errors


class _Part(NamedTuple):
    """A batch's features, in narrow integers because a whole block of them is kept."""

    places: NDArray[np.int32]
    """Of its ids, among the block's."""
    columns: NDArray[np.int32]
    rows: NDArray[np.int16]
    summary_ids: Ints
    classes: Ints


class _WorkingCopy:
    """The target's counts of the features that a block has."""

    def __init__(self, target: _Target, texts: Sequence[str], classes: Ints, block: list[list[int]]) -> None:
        self._target, ids, rest = target, [], []
        for rows in block:
            extraction = extract(fold([texts[row] for row in rows]))
            features = extraction.features()
            ids.append(features.ids)
            rest.append(
                (
                    features.columns.astype(np.int32),
                    features.rows.astype(np.int16),
                    extraction.summary_ids,
                    classes[rows],
                )
            )
        every_id = np.concatenate(ids)
        every_id.sort()
        self._ids = every_id[is_first(every_id)]
        del every_id
        self._parts = [
            _Part(self._ids.searchsorted(own).astype(np.int32), *more) for own, more in zip(ids, rest, strict=True)
        ]
        del ids
        self._counts = target.counts.features.lookup(self._ids)
        self._totals = target.counts.totals.astype(np.float64)

    def study(self, steps: Sequence[float]) -> tuple[Ints, Table]:
        """Take a pass with each step. Return the examples' weights, and the counts that they add."""
        weights = [np.zeros(len(part.classes), np.int64) for part in self._parts]
        for step in steps:
            for so_far, part in zip(weights, self._parts, strict=True):
                so_far += self._study(part, step)
        added = self._counts - self._target.counts.features.lookup(self._ids)
        return np.concatenate(weights), Table.of_sorted(self._ids, added)

    def _study(self, part: _Part, step: float) -> Ints:
        """Weigh a batch by the counts so far, and add it to them."""
        target, places, summary_ids, classes = (
            self._target,
            part.places.astype(np.int64),
            part.summary_ids,
            part.classes,
        )
        features = Features(self._ids[places], part.columns.astype(np.int64), part.rows.astype(np.int64), len(classes))
        counts = self._counts.take(places, axis=0).astype(np.float64)
        if target.place is None:
            batch = Batch(features, summary_ids, counts, count_scales(self._totals), target.scorer.has_large_base)
            scores = target.other_scores(batch)
        else:
            batch = target.scorer.batch(features, summary_ids)
            summary = Summary.of(self._totals, target.examples, imported=target.place.imported)
            scores = target.other_scores(batch) + batch.shift(batch.lesson_logs(counts, summary), summary)
            if target.place.imported and batch.has_large_base:
                # Losing to a class that the files lack is no mistake, or their every word would be taught against it.
                scores += np.log(summary.coverage)[:, None]
        weights: Ints = np.rint(step * target.steps(batch, classes) * _errors(scores, classes)).astype(np.int64)

        taught_classes, added = classes.take(features.rows), weights.take(features.rows)
        cells = places.take(features.columns) * _CLASSES + taught_classes
        np.add.at(self._counts.reshape(-1), cells, added.astype(Count))
        cells = batch.groups.take(features.columns) * _CLASSES + taught_classes
        self._totals += np.bincount(cells, added, GROUPS * _CLASSES).reshape(GROUPS, -1)
        return weights
