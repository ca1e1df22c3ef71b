"""How strongly a word goes with the classes."""

import numpy as np
from numpy.typing import NDArray

from moodbayes.classifier.arrays import Floats, Ints


def chi_square(counts: NDArray[np.integer], totals: Ints) -> Floats:
    """For each row of `counts`, nltk's `BigramAssocMeasures.chi_sq` summed over the classes.

    Where nltk would divide by zero, as when only one class has been taught, the score is 0.

    >>> chi_square(np.array([[8, 0, 2], [5, 0, 5]]), np.array([50, 0, 50])).tolist()
    [8.0, 0.0]
    """
    everything = float(totals.sum())
    by_class = counts.T.astype(np.float64)
    overall = by_class.sum(axis=0)
    spread = totals * (everything - totals)
    class_weights = np.divide(everything, spread, out=np.zeros(len(totals)), where=spread > 0)
    by_class -= (totals / max(everything, 1))[:, None] * overall
    # einsum, since a matrix product would wake a pool of BLAS threads for a few microseconds of work.
    surprise = np.einsum("c,ct,ct->t", class_weights * everything**2, by_class, by_class)
    word_spread = overall * (everything - overall)
    scores: Floats = np.divide(surprise, word_spread, out=np.zeros(len(counts)), where=word_spread > 0)
    return scores
