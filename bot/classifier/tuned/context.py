"""How the words around a token change what it means: negation and contrast."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.labels import Ints
from moodbayes.classifier.tuned.lexicon import CONCESSION, CONTRAST, NEGATOR, ROLES

NEGATOR_REACH = 4
CONTRAST_REACH = 12

_NUMBERS = np.arange(len(ROLES))
_OPENS_CLAUSE = (_NUMBERS >= NEGATOR).astype(np.int64)
_NEGATOR_REACH = np.where(_NUMBERS == NEGATOR, NEGATOR_REACH, -1)
_TURNS = (_NUMBERS >= CONTRAST).astype(np.int64)
_CONCEDES = _NUMBERS == CONCESSION
_CONTRAST_REACH = np.where(_NUMBERS == CONTRAST, CONTRAST_REACH, -1)


class Context(NamedTuple):
    negated: NDArray[np.bool]
    """Shortly after a negator, with no stop between."""
    conceded: NDArray[np.bool]
    """Before a "but" or after an "although", and so not the writer's last word."""


def read_context(roles: Ints) -> Context:
    """
    >>> roles = [ROLES.index(role) for role in "edge negator plain contrast plain edge".split()]
    >>> [flags.astype(int).tolist() for flags in read_context(np.array(roles))]
    [[0, 0, 1, 0, 0, 0], [0, 1, 1, 1, 0, 0]]
    """
    index = np.arange(len(roles))
    opener = np.maximum.accumulate(index * _OPENS_CLAUSE.take(roles))
    opener_roles = roles.take(opener)
    distance = index - opener
    negated = np.logical_and(distance <= _NEGATOR_REACH.take(opener_roles), distance)

    backwards = roles[::-1]
    turn = np.maximum.accumulate(index * _TURNS.take(backwards))
    before_contrast = (index - turn <= _CONTRAST_REACH.take(backwards.take(turn)))[::-1]
    return Context(negated, before_contrast | _CONCEDES.take(opener_roles))
