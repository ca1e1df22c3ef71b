"""Whether a difference between two groups of messages is more than chance."""

import numpy as np
from numpy.typing import ArrayLike

from moodbayes.classifier.arrays import Floats


def surprise(hits: ArrayLike, drawn: ArrayLike, marked: ArrayLike, total: int) -> Floats:
    """Minus the log of the chance of so many `hits` or more among those `drawn` from a `total` with some `marked`.

    It is Fisher's exact test, with the tail bounded by a geometric series, so it errs a little towards chance.

    >>> round(float(np.exp(-surprise(5, 5, 5, 10))) * 252, 2), float(surprise(2, 5, 5, 10))
    (1.0, 0.0)
    """
    k, n, m = (np.asarray(each, np.int64) for each in (hits, drawn, marked))
    log_factorials = np.append(0, np.log(np.arange(1, total + 1)).cumsum())

    def log_choose(whole: ArrayLike, part: ArrayLike) -> Floats:
        found: Floats = (
            log_factorials[np.asarray(whole)]
            - log_factorials[np.asarray(part)]
            - log_factorials[np.subtract(whole, part)]
        )
        return found

    log_chance = log_choose(m, k) + log_choose(total - m, n - k) - log_choose(total, n)
    next_ratio = (m - k) * (n - k) / ((k + 1.0) * (total - m - n + k + 1))
    is_above = k * total > n * m
    return np.where(is_above, np.maximum(np.log1p(-next_ratio * is_above) - log_chance, 0), 0.0)
