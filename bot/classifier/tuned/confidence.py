"""How much of a text is understood. With no points of understanding, its verdict is unsure."""

import numpy as np

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.features import GROUPS, Features
from moodbayes.classifier.tuned.families import Group
from moodbayes.classifier.tuned.likelihood import overall

# Points for a feature that is unknown, known to the base, or taught by the chat.
# Phrases tell English from a language that merely shares some words with it, and kana tell Japanese from Chinese.
_POINTS = {
    Group.LATIN_WORDS: (-1, 2, 2),
    Group.LATIN_PHRASES: (-0.75, 1, 2),
    Group.HAN_WORDS: (-1, 1, 2),
    Group.HAN_PHRASES: (-0.125, 0.125, 0.125),
    Group.OTHER_WORDS: (-2, 1, 2),
    Group.OTHER_PHRASES: (-0.25, 1, 1),
    Group.GENERAL: (0, 0, 0),
    Group.CHINESE_GENERAL: (0, 0, 0),
}
_FLAT_POINTS = np.array([_POINTS[group] for group in Group]).T.ravel()
_KNOWN, _TAUGHT = np.array(GROUPS), np.array(2 * GROUPS)

LARGE_BASE_EXAMPLES = 20_000
"""A base of fewer examples does not know most of its own language either, so it discounts nothing."""
_LEAST_TRUST = 0.3
_TRUST_LOST_PER_POINT = 4.0
NEUTRAL_LEAN = np.array([[0.0], [1.0], [0.0]])
"""The log scores that take the place of evidence that is not trusted."""


def understanding(features: Features, groups: Ints, base: Floats, chat: Floats | None = None) -> Floats:
    """Each text's points, given the group and log likelihoods of each feature."""
    cells = overall(base).astype(np.bool) * _KNOWN + groups
    if chat is not None:
        np.putmask(cells, overall(chat) > 0, groups + _TAUGHT)
    return np.bincount(features.rows, _FLAT_POINTS[cells][features.columns], features.size).astype(float, copy=False)


def trust(points: Floats, lengths: Ints) -> Floats:
    """How far the base's evidence counts. In a foreign text it rests on false friends, like German "die" and "war"."""
    share: Floats = np.minimum(np.maximum(1 + _TRUST_LOST_PER_POINT * points / lengths, _LEAST_TRUST), 1)
    return share
