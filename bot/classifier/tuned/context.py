"""How the words around a token change what it means: negation and contrast."""

import numpy as np

from moodbayes.classifier.arrays import Ints
from moodbayes.classifier.tuned.lexicon import CONCESSION, CONTRAST, DENIAL, NEGATOR, ROLES

NEGATED = 1
"""Shortly after a negator, with no stop between, or just before a denial, as in 问题都没有."""
CONCEDED = 2
"""Shortly before a "but" or after an "although", and so not the writer's last word."""
NEGATOR_REACH = 4
CONTRAST_REACH = 12

# A marker is a token's position and role in one number, so a running maximum finds the nearest and says what it is.
_STEP = len(ROLES)
_NO_MARKER = -(1 << 40)
_OPENERS = np.array([-role if role >= NEGATOR else _NO_MARKER for role in range(_STEP)])
_TURNS = np.array([-role if role >= DENIAL else _NO_MARKER for role in range(_STEP)])

# The flags for each distance from a marker and each role that it may have. The last row stands for any further.
_AFTER, _BEFORE = np.zeros((2, CONTRAST_REACH + 2, _STEP), np.int64)
_AFTER[1 : NEGATOR_REACH + 1, [NEGATOR, DENIAL]] = _BEFORE[len("都没有"), DENIAL] = NEGATED
_AFTER[: CONTRAST_REACH + 1, CONCESSION] = _BEFORE[: CONTRAST_REACH + 1, CONTRAST] = CONCEDED


def read_context(roles: Ints) -> Ints:
    """Each token's flags.

    >>> read_context(np.array([ROLES.index(role) for role in "edge negator plain contrast plain edge".split()]))
    array([0, 2, 3, 2, 0, 0])
    """
    positions = np.arange(0, len(roles) * _STEP, _STEP)
    behind = positions - np.maximum.accumulate(positions + _OPENERS[roles])
    ahead = positions - np.maximum.accumulate(positions + _TURNS[roles][::-1])
    flags: Ints = _AFTER.take(behind, mode="clip") | _BEFORE.take(ahead, mode="clip")[::-1]
    return flags
