"""Which words are worth showing as the reason for a verdict."""

from functools import cache, lru_cache

from moodbayes.classifier.tuned.characters import APOSTROPHE, fold, spell
from moodbayes.classifier.tuned.data_files import data_file


@lru_cache(8192)
def is_telling(word: str) -> bool:
    """
    >>> [is_telling(word) for word in ("The", "了", "isn't", "2024", "not good", "慢", "👍")]
    [False, False, False, False, True, True, True]
    """
    plain = word.casefold().replace("’", "'").replace(APOSTROPHE, "'")
    plain = plain if plain.isascii() else spell(fold([plain])[2:-2])
    return not (plain.isdigit() or _filler().issuperset(plain.split()))


@cache
def _filler() -> frozenset[str]:
    return frozenset(word for line in data_file("filler.txt") for word in line.split())
