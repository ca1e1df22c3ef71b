"""Cuts a list of texts into pieces that bound the memory of working on them."""

from collections.abc import Iterator, Sequence

BATCH_TEXTS = 2048
BATCH_CHARACTERS = 200_000


def batches(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts small enough to be worked on as one array."""
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if end - start == BATCH_TEXTS or characters > BATCH_CHARACTERS or end == len(texts):
            yield slice(start, end)
            start, characters = end, 0
