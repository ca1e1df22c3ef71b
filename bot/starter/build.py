"""Rebuilds the starter: `python -m moodbayes.starter.build CORPORA_FOLDER`."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from pathlib import Path

import click
import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.counting import count_words, segment_of
from moodbayes.classifier.features import HASH_BITS
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Table
from moodbayes.classifier.tuned.characters import HAN_RANGES
from moodbayes.classifier.tuned.families import Group
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.classifier.words import WordCounts
from moodbayes.starter import CARD_FILE, FOLDER, Starter, save_counts
from moodbayes.starter.corpora import (
    BANKING,
    COMPLAINTS,
    CREDITS,
    REVIEWS,
    SUPPLEMENT,
    VARIATIONS,
    Example,
    measured_examples,
    read_examples,
    training_examples,
    without,
)
from moodbayes.starter.fitting import Descent, Presence, fit_weights
from moodbayes.starter.variations import variations, with_mixed_reviews

_SHARE_SMOOTHING = 0.03
_WITHOUT_OFFSET = (SUPPLEMENT, VARIATIONS, REVIEWS, BANKING)


@dataclass(frozen=True)
class Settings:
    source_balance: float = 0.7
    """0 makes every example equally important, and 1 every source."""
    source_offset: float = 0.4
    """How much of a source's mix of classes is put down to the source, and not to its words."""
    supplement_importance: float = 2.5
    """Against an example from a source of 10,000."""
    variation_importance: float = 0.5
    complaint_importance: float = 10.0
    banking_importance: float = 0.5
    fewest_texts_per_feature: int = 2
    most_features: int = 750_000
    fewest_texts_per_term: int = 5
    descent: Descent = field(default_factory=Descent)


def build_starter(examples: Sequence[Example], settings: Settings) -> Starter:
    texts = [example.text for example in examples]
    classes = class_numbers(SENTIMENTS, (example.label for example in examples))
    presence = Presence.of(texts)
    # Stray letters of other scripts would only make those languages look known.
    foreign = np.isin(presence.ids >> HASH_BITS, (Group.OTHER_WORDS, Group.OTHER_PHRASES))
    presence = presence.keeping((presence.texts_with_each() >= settings.fewest_texts_per_feature) & ~foreign)
    importance = _importance(examples, classes, settings)
    offsets = _source_offsets(examples, classes, importance) * settings.source_offset
    weights = fit_weights(presence, classes, importance, offsets, settings.descent)
    if len(presence.ids) > settings.most_features:
        influence = presence.influence(classes, weights)
        presence = presence.keeping(influence >= np.sort(influence)[-settings.most_features])
        weights = fit_weights(presence, classes, importance, offsets, settings.descent)

    features = Table.summing(presence.ids, Tuned().count_features(texts, classes, weights).lookup(presence.ids))
    words = count_words(Tuned(), texts, classes)
    common = words.occurrences.counts.sum(axis=1) >= settings.fewest_texts_per_term
    kept = common & [not re.search(r"\d{5}|\d.*[^\W\d].*\d", name) for name in words.names]
    kept_words = WordCounts(Table(words.table.ids[kept], words.table.counts[kept]), words.names[kept])
    return Starter(segment_of(features, classes), kept_words)


def _importance(examples: Sequence[Example], classes: Ints, settings: Settings) -> Floats:
    """Small sources count for more, and within each language the classes count equally."""
    names, sources, sizes = np.unique([row.source for row in examples], return_inverse=True, return_counts=True)
    by_source = (sizes / 10_000) ** -settings.source_balance
    by_source[names == SUPPLEMENT] = settings.supplement_importance
    by_source[names == VARIATIONS] = settings.variation_importance
    by_source[names == COMPLAINTS] = settings.complaint_importance
    by_source[names == BANKING] = settings.banking_importance
    importance: Floats = by_source[sources]
    chinese = np.array([re.search(f"[{HAN_RANGES}]", example.text) is not None for example in examples])
    for language in (chinese, ~chinese):
        if language.any():
            importance[language] /= np.bincount(classes[language], importance[language])[classes[language]]
            importance[language] /= importance[language].mean()
    return importance


def _source_offsets(examples: Sequence[Example], classes: Ints, importance: Floats) -> Floats:
    """For each example, the centred log shares of the classes in its source, if that is a sample of real texts."""
    names, sources = np.unique([row.source for row in examples], return_inverse=True)
    totals = np.zeros((len(names), len(SENTIMENTS)))
    np.add.at(totals, (sources, classes), importance)
    logs = np.log(totals / totals.sum(axis=1, keepdims=True) + _SHARE_SMOOTHING)
    logs[np.isin(names, _WITHOUT_OFFSET)] = 0
    offsets: Floats = (logs - logs.mean(axis=1, keepdims=True))[sources]
    return offsets


def with_variations(examples: Sequence[Example], corpora: Path) -> list[Example]:
    return with_mixed_reviews(examples) + without(variations(examples), measured_examples(corpora))


def write_starter(corpora: Path, folder: Path, settings: Settings) -> None:
    starter = build_starter(with_variations(training_examples(corpora), corpora), settings)
    model = Model(Tuned(), Layers.of_starter(starter.segment))
    figures = {}
    for path in sorted((corpora / "test").glob("*.csv")):
        rows = read_examples(path)
        report = model.evaluate([row.text for row in rows], [row.label for row in rows])
        figures[path.stem] = {"confusion": report.confusion, "unsure": report.unsure}
    tables = [array for table in (starter.segment.features, starter.words.table) for array in (table.ids, table.counts)]
    card = {
        "id": blake2b(b"".join(table.tobytes() for table in tables), digest_size=8).hexdigest(),
        "recipe_version": Tuned.version,
        "settings": asdict(settings),
        "credits": CREDITS,
        "test": figures,
    }
    save_counts(starter, folder)
    (folder / CARD_FILE).write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpora: Path) -> None:
    write_starter(corpora, FOLDER, Settings())


if __name__ == "__main__":
    main()
