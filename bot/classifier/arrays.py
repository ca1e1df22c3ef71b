"""The array types that the classifier passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool]


def is_first(values: Ints) -> Bools:
    """Which of the sorted values differ from the one before."""
    first = np.empty(len(values), np.bool)
    first[:1] = True
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first
