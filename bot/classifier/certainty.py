"""When the likeliest class leads by too little for a sure verdict."""

from collections.abc import Iterable
from math import inf

NEAR_TIE = 0.2
"""The classic recipes want this lead over the next class: 60% against 40%."""


def sure_from(classes: int) -> float:
    """The tuned recipe wants a quarter of the way from chance to certainty. One class alone is never sure.

    >>> sure_from(2), sure_from(3)
    (0.625, 0.5)
    """
    return 0.25 + 0.75 / classes if classes > 1 else inf


def is_close_call(probabilities: Iterable[float]) -> bool:
    """Whether the probabilities are reason enough for an unsure verdict, under either rule."""
    possible = sorted(filter(None, probabilities), reverse=True)
    return len(possible) > 1 and (possible[0] < sure_from(len(possible)) or possible[0] - possible[1] < NEAR_TIE)
