"""Turns weighted examples into counts. Learning, undoing and checking all count through here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain, compress

import numpy as np

from moodbayes.classifier.features import name_ids
from moodbayes.classifier.labels import LABELS, Ints
from moodbayes.classifier.recipe import Progress, Recipe, no_progress
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Table

BATCH_TEXTS = 2048
BATCH_CHARACTERS = 200_000


def batches(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts small enough to be worked on as one array."""
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if end - start == BATCH_TEXTS or characters > BATCH_CHARACTERS or end == len(texts):
            yield slice(start, end)
            start, characters = end, 0


def short_hash(data: bytes, key: bytes = b"") -> int:
    """A hash that fits a signed 64-bit column. Databases hold these, so it must never change."""
    return int.from_bytes(blake2b(data, key=key, digest_size=8).digest(), signed=True)


def fingerprint(text: str) -> int:
    """The identity of a text, whatever its letter case and spacing. Stored, so changing it takes a migration."""
    plain = " ".join(text.casefold().split())
    return short_hash(plain.encode(errors="replace"))


def count(
    recipe: Recipe,
    texts: Sequence[str],
    classes: Ints,
    weights: Ints,
    pinned: Sequence[tuple[int, int]] = (),
    progress: Progress = no_progress,
    features: Table | None = None,
) -> Segment:
    """Count examples. `pinned` holds the fingerprint and class of those that keep their label by exact match.

    `features` are their feature counts, if those are known already.
    """
    tables = [] if features is None else [features]
    by_class: list[Counter[str]] = [Counter() for _ in LABELS]
    for part in batches(texts):
        if features is None:
            _pile_up(tables, recipe.features(texts[part]).count(classes[part], weights[part]))
        terms = recipe.terms(texts[part])
        for number, counter in enumerate(by_class):
            counter.update(chain.from_iterable(compress(terms, (classes[part] == number).tolist())))
        progress(len(terms))

    names = list(set().union(*by_class))
    term_ids = name_ids(names)
    terms_table = Table.summing(term_ids, np.array([[c.get(name, 0) for name in names] for c in by_class], np.int64).T)
    spellings = dict(zip(term_ids.tolist(), names, strict=True))
    pin_ids, pin_classes = np.array(pinned, np.int64).reshape(-1, 2).T
    return Segment(
        Table.merge(tables),
        terms_table,
        [spellings[term] for term in terms_table.ids.tolist()],
        Table.summing(pin_ids, np.eye(len(LABELS), dtype=np.int64)[pin_classes]),
        np.bincount(classes, minlength=len(LABELS)),
    )


def _pile_up(tables: list[Table], table: Table) -> None:
    """Merge now and then, so that memory follows the vocabulary and not the number of texts."""
    tables.append(table)
    if len(tables) > 16 and sum(map(len, tables)) > 3 * len(tables[0]):
        tables[:] = [Table.merge(tables)]
