"""Hashes that databases hold, so changing one takes a migration or a recount."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from moodbayes.classifier.arrays import Ints


def short_hash(data: bytes, key: bytes = b"") -> int:
    """A hash that fits a signed 64-bit column."""
    return int.from_bytes(blake2b(data, key=key, digest_size=8).digest(), signed=True)


def fingerprint(text: str) -> int:
    """The identity of a text, whatever its letter case and spacing."""
    plain = " ".join(text.casefold().split())
    return short_hash(plain.encode(errors="replace"))


def word_ids(words: Iterable[str]) -> Ints:
    digests = b"".join([blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words])
    return np.frombuffer(digests, "<i8")
