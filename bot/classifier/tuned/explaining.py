"""Shares the texts' log likelihoods out among their readable words and phrases."""

from collections.abc import Sequence

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.features import ROW_BITS, Features
from moodbayes.classifier.recipe import Evidence
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.characters import TEXT_OFFSET, spell
from moodbayes.classifier.tuned.extraction import Extraction
from moodbayes.classifier.tuned.families import FAMILIES
from moodbayes.classifier.tuned.phrases import joins_previous
from moodbayes.classifier.tuned.plain_text import plain_text
from moodbayes.classifier.tuned.words import word_spans

_CLASSES = len(SENTIMENTS)
# Takes from each class of each layer that layer's mean, which changes no verdict.
_CENTRE = np.kron(np.eye(2), np.eye(_CLASSES) - 1 / _CLASSES)
# A row for the token itself, the one before and the one before that: its share of each family's feature.
_SPANS = np.array([{"pair": 2, "triple": 3, "valence pair": 2}.get(family, 1) for family in FAMILIES])
_SHARES = (np.arange(3)[:, None] < _SPANS) / _SPANS


def explain(
    texts: Sequence[str], codes: Ints, extraction: Extraction, features: Features, base: Floats, chat: Floats
) -> list[list[Evidence]]:
    """`base` and `chat` hold what each entry of `features` adds to its text's log scores."""
    logs = np.concatenate((base, chat), axis=1).dot(_CENTRE)
    keys = features.ids[features.columns] << ROW_BITS | features.rows
    by_token = _token_shares(extraction, keys, logs)
    by_token[:-1] += _summary_shares(extraction, keys, logs)

    tokens, spans = extraction.tokens, _phrase_spans(codes, extraction)
    bounds = tokens.places.searchsorted(spans)
    rows = tokens.rows[bounds[::2]]
    places = spans.reshape(-1, 2) - (tokens.places[tokens.edges[rows]] + TEXT_OFFSET)[:, None]
    sums = np.add.reduceat(by_token, bounds)[::2]
    plain = list(map(plain_text, texts))
    evidence: list[list[Evidence]] = [[] for _ in range(features.size)]
    for row, (start, end), both in zip(rows.tolist(), places.tolist(), sums.tolist(), strict=True):
        evidence[row].append(Evidence(start, end, plain[row], both[:_CLASSES], both[_CLASSES:]))
    return evidence


def _phrase_spans(codes: Ints, extraction: Extraction) -> Ints:
    """Where each word starts and ends, in turn, but for the bounds inside a phrase."""
    spans = np.array(word_spans(spell(codes)), np.int64)
    later_starts = np.arange(2, len(spans), 2)
    inside = later_starts[joins_previous(extraction)[extraction.tokens.places.searchsorted(spans[later_starts])]]
    return np.delete(spans, np.append(inside - 1, inside))


def _token_shares(extraction: Extraction, keys: Ints, logs: Floats) -> Floats:
    """A feature counts once in a text however often it occurs, so its occurrences share it, and so do their tokens."""
    present = extraction.token_ids >= 0
    entries = keys.searchsorted(extraction.token_ids << ROW_BITS | extraction.tokens.rows)
    repeats = np.maximum(np.bincount(entries[present], minlength=len(keys)), 1)
    occurrences = logs.take(entries, axis=0) * (present / repeats.take(entries))[:, :, None]
    shares = np.einsum("sf,ftc->stc", _SHARES, occurrences)
    by_token: Floats = shares[0]
    by_token[:-1] += shares[1, 1:]
    by_token[:-2] += shares[2, 2:]
    return by_token


def _summary_shares(extraction: Extraction, keys: Ints, logs: Floats) -> Floats:
    """The summaries rest on the lexicon, so they go to the words with the strongest valences."""
    rows, size = extraction.tokens.rows[:-1], extraction.summary_ids.shape[1]
    summaries = np.add.reduce(
        logs.take(keys.searchsorted(extraction.summary_ids << ROW_BITS | np.arange(size)), axis=0)
    )
    strengths = np.square(extraction.valences)
    shares: Floats = (strengths / (np.bincount(rows, strengths, size) + 1)[rows])[:, None] * summaries[rows]
    return shares
