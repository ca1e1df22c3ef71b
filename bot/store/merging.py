"""When new counts are merged with older ones: often enough that a scope has only a few parts, yet never for long."""

from collections.abc import Sequence

_RATIO = 8
# Ids in a merge. The first keeps a correction quick, and the second bounds an import's memory and its time under lock.
_SMALL_MERGE, _LARGE_MERGE = 80_000, 4_000_000


def first_to_merge(sizes: Sequence[int], new_size: int) -> int:
    """Of parts with these sizes, oldest first, the one from which on a new part absorbs them.

    >>> first_to_merge([50_000, 900, 100], 20), first_to_merge([50_000, 900, 100], 2)
    (1, 3)
    """
    first, merged = len(sizes), new_size
    limit = _SMALL_MERGE if new_size <= _SMALL_MERGE else _LARGE_MERGE
    while first and sizes[first - 1] <= min(_RATIO * merged, limit - merged):
        first -= 1
        merged += sizes[first]
    return first
