"""Which messages speak of each theme, and in what mood: in a mixed message, that of the part about it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints, is_first
from moodbayes.insights.moods import NEUTRAL
from moodbayes.insights.parts import Parts
from moodbayes.insights.themes import Assignment
from moodbayes.insights.verdicts import Classify, Verdicts

SURE_AGAINST_THE_WHOLE = 0.6


class Mentions(NamedTuple):
    """One for each message and each theme that it speaks of."""

    rows: Ints
    themes: Ints
    classes: Ints
    typicality: Floats


def find_mentions(
    texts: Sequence[str], whole: Verdicts, parts: Parts, assigned: Assignment, classify: Classify
) -> Mentions:
    # Parts that follow each other on one theme are judged together.
    firsts = np.flatnonzero(is_first(parts.rows) | is_first(assigned.of_parts))
    lasts = np.append(firsts[1:], len(parts))[: len(firsts)] - 1
    is_divided = np.bincount(parts.rows[firsts], minlength=len(texts)) > 1
    has_theme = assigned.of_parts[firsts] >= 0
    firsts, lasts = firsts[has_theme], lasts[has_theme]
    rows = parts.rows[firsts]
    classes, confidences, apart = whole.classes[rows], whole.confidences[rows], is_divided[rows]
    own = Verdicts.on(parts.texts(texts, firsts[apart], lasts[apart]), classify)
    classes[apart], confidences[apart] = _classes(own, rows[apart], whole), own.confidences
    main = np.flatnonzero(assigned.of_rows >= 0)
    every = Mentions(
        np.append(rows, main),
        np.append(assigned.of_parts[firsts], assigned.of_rows[main]),
        np.append(classes, whole.classes[main]),
        np.append(assigned.part_fits[firsts] * confidences, np.zeros(len(main))),
    )
    keys = every.rows * len(assigned.namings) + every.themes
    order = np.lexsort((-every.typicality, keys))
    kept = order[is_first(keys[order])]
    return Mentions._make(column[kept] for column in every)


def _classes(own: Verdicts, rows: Ints, whole: Verdicts) -> Ints:
    """A part that shows no clear feeling has the message's, unless a part on another theme accounts for that."""
    agrees = own.classes == whole.classes[rows]
    is_clear = (own.classes != NEUTRAL) & ~own.unsure & (agrees | (own.confidences >= SURE_AGAINST_THE_WHOLE))
    is_accounted_for = np.bincount(rows[is_clear & agrees], minlength=len(whole.classes))[rows] > 0
    return np.where(is_clear | is_accounted_for, own.classes, whole.classes[rows])
