"""Shares a text's log likelihoods out among its readable words."""

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.recipe import Evidence
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.characters import TEXT_OFFSET, spell
from moodbayes.classifier.tuned.extraction import Extraction
from moodbayes.classifier.tuned.families import FAMILIES
from moodbayes.classifier.tuned.likelihood import text_scales
from moodbayes.classifier.tuned.words import word_spans

_CLASSES = len(SENTIMENTS)
# Takes from each class of each layer that layer's mean, which changes no verdict.
_CENTRE = np.kron(np.eye(2), np.eye(_CLASSES) - 1 / _CLASSES)
# A row for the token itself, the one before and the one before that: its share of each family's feature.
_SPANS = np.array([{"pair": 2, "triple": 3}.get(family, 1) for family in FAMILIES])
_SHARES = (np.arange(3)[:, None] < _SPANS) / _SPANS


def explain(codes: Ints, extraction: Extraction, ids: Ints, base: Floats, chat: Floats) -> list[Evidence]:
    """`base` and `chat` hold the log likelihoods of the text's distinct `ids`."""
    logs = np.concatenate((base, chat), axis=1).dot(_CENTRE * text_scales(np.array(len(ids))))

    # A feature counts once however often it occurs, so its occurrences share it.
    present = extraction.token_ids >= 0
    columns = ids.searchsorted(extraction.token_ids)
    repeats = np.maximum(np.bincount(columns[present], minlength=len(ids)), 1)
    occurrences = logs.take(columns, axis=0) * (present / repeats.take(columns))[:, :, None]
    by_token, to_previous, to_earlier = _SHARES.dot(occurrences.reshape(len(FAMILIES), -1)).reshape(3, -1, 2 * _CLASSES)
    by_token[:-1] += to_previous[1:]
    by_token[:-2] += to_earlier[2:]

    # The summaries rest on the lexicon, so they go to the words with the strongest valences.
    strengths = np.square(extraction.valences)
    summaries = np.add.reduce(logs.take(ids.searchsorted(extraction.summary_ids[:, 0]), axis=0))
    by_token[:-1] += (strengths / (np.add.reduce(strengths) + 1))[:, None] * summaries

    spans = word_spans(spell(codes))
    bounds = extraction.tokens.places.searchsorted(spans)
    sums = np.add.reduceat(by_token, bounds)[::2].tolist()
    return [
        Evidence(start - TEXT_OFFSET, end - TEXT_OFFSET, row[:_CLASSES], row[_CLASSES:])
        for start, end, row in zip(spans[::2], spans[1::2], sums, strict=True)
    ]
