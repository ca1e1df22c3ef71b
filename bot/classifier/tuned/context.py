"""How the words around a token change what it means: negation, wishes and contrast."""

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.tuned.lexicon import (
    CANNOT,
    COMPARATIVE,
    CONCESSION,
    CONTRAST,
    DENIAL,
    NEGATOR,
    NOBODY,
    OVER,
    RHETORICAL,
    ROLES,
    STOP,
    TEXT_EDGE,
    WISH,
)

NEGATED = 1
"""Shortly after a negator or a wish ("could have been"), with no stop between, or just before a denial: 问题都没有."""
CONCEDED = 2
"""Shortly before a "but" or after an "although", and so not the writer's last word."""
NEGATOR_REACH, WISH_REACH = 4, 9
CONTRAST_REACH = 12
REACH_BACK = len("都没有")
"""A marker stands at the last token of its phrase, so this reaches the word just before one."""

# A marker is a token's position and role in one number, so a running maximum finds the nearest and says what it is.
_STEP = len(ROLES)
_NO_MARKER = -(1 << 40)
_OPENERS = np.array([-role if role >= NEGATOR else _NO_MARKER for role in range(_STEP)])
_TURNS = np.array([-role if role >= DENIAL else _NO_MARKER for role in range(_STEP)])

# The flags for each distance from a marker and each role that it may have. The last row stands for any further.
_AFTER, _BEFORE = np.zeros((2, CONTRAST_REACH + 2, _STEP), np.int64)
_NEGATORS = [NEGATOR, CANNOT, NOBODY, OVER, RHETORICAL]
_AFTER[1 : WISH_REACH + 1, WISH] = NEGATED
_AFTER[1 : NEGATOR_REACH + 1, [*_NEGATORS, DENIAL]] = _BEFORE[REACH_BACK, DENIAL] = NEGATED
_BEFORE[2 : REACH_BACK + 1, OVER] = NEGATED  # the bug is gone
_AFTER[: CONTRAST_REACH + 1, CONCESSION] = _BEFORE[: CONTRAST_REACH + 1, CONTRAST] = CONCEDED

# Within so many tokens after a marker of the row's role, one of the column's role ends the negation and starts none.
_CANCELS_WITHIN = np.zeros((_STEP, _STEP), np.int64)
_CANCELS_WITHIN[CANNOT, COMPARATIVE] = 5  # couldn't be happier
_CANCELS_WITHIN[NOBODY, [*_NEGATORS, COMPARATIVE]] = 3  # 没有人不喜欢, nothing better
_CANCELS_WITHIN[WISH, _NEGATORS] = 6  # I wish it weren't slow
_CANCELS_WITHIN[[TEXT_EDGE, STOP], RHETORICAL] = 2  # Isn't this lovely
_COMPARATIVE = np.array(COMPARATIVE)


def read_context(roles: Ints) -> Ints:
    """Each token's flags.

    >>> read_context(np.array([ROLES.index(role) for role in "edge negator plain contrast plain edge".split()]))
    array([0, 2, 3, 2, 0, 0])
    >>> read_context(np.array([ROLES.index(role) for role in "edge cannot plain comparative plain edge".split()]))
    array([0, 0, 1, 0, 0, 0])
    """
    markers, roles = (roles >= _COMPARATIVE).nonzero()[0], roles.copy()
    earlier, later = markers[:-1], markers[1:]
    roles[later[_CANCELS_WITHIN[roles[earlier], roles[later]] >= later - earlier]] = STOP
    positions = np.arange(0, len(roles) * _STEP, _STEP)
    behind = positions - np.maximum.accumulate(positions + _OPENERS[roles])
    ahead = positions - np.maximum.accumulate(positions + _TURNS[roles][::-1])
    flags: Ints = _AFTER.take(behind, mode="clip") | _BEFORE.take(ahead, mode="clip")[::-1]
    return flags
