"""Which features a token gives in each situation, worked out once into a table.

A token offers one hash for each family. XOR with the table's tag turns that hash into a feature id: the tag salts it,
names its group, or makes it negative where the token gives no such feature.
"""

from enum import IntEnum
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from moodbayes.classifier.arrays import Bools, Ints
from moodbayes.classifier.features import name_ids
from moodbayes.classifier.tuned.characters import EDGE, EMOJI, HAN, KINDS, LATIN, LETTER, MARK, SYLLABLE

FAMILIES = ("token", "pair", "triple", "stem", "valence", "valence pair")
UNLISTED, NO_VALENCE, WEAK, STRONG = range(4)
NO_FEATURE = -1


class Situation(NamedTuple):
    """For each token, the arguments of `_tags`."""

    kind_before: Ints
    kind: Ints
    strength: Ints
    in_chinese_text: Bools
    is_early: Bools
    context: Ints


_VALUES_OF_EACH = (KINDS, KINDS, 4, 2, 2, 4)


class Group(IntEnum):
    """Each has class totals of its own, so that one script's counts cannot swamp another's."""

    LATIN_WORDS = 0
    LATIN_PHRASES = 1
    HAN_WORDS = 2
    HAN_PHRASES = 3
    OTHER_WORDS = 4
    OTHER_PHRASES = 5
    GENERAL = 6
    """Punctuation, phrases with emoji, and summaries, which say nothing of whether a text is understood."""
    CHINESE_GENERAL = 7


def tags_for(situation: Situation) -> Ints:
    """A row for each family and a column for each token."""
    return _tag_table().take(np.ravel_multi_index(situation, _VALUES_OF_EACH), axis=1)


@cache
def _tag_table() -> Ints:
    return np.array([_tags(*situation) for situation in product(*map(range, _VALUES_OF_EACH))], np.int64).T.copy()


@cache
def tag(group: int, *salt: object) -> int:
    return int(name_ids([repr(salt)], group)[0])


def _tags(before: int, kind: int, strength: int, chinese: int, early: int, context: int) -> list[int]:
    general = Group.GENERAL + chinese
    # A lone emoji or number means the same in every language.
    words, phrases = _groups(False, kind)
    spanning = general if max(before, kind) <= MARK or EMOJI in (before, kind) else _groups(chinese, before, kind)[1]
    token = pair = triple = stem = valence = valence_pair = NO_FEATURE
    negated, conceded = context % 2, context // 2
    if kind != EDGE:
        group = general if kind == MARK else phrases if strength == STRONG else words
        token = tag(group, "token", negated, conceded)
    if before != EDGE or kind != EDGE:
        pair = tag(spanning, "pair")
    if before > MARK:
        triple = tag(spanning, "triple")
    if kind in (LATIN, LETTER) and strength == UNLISTED:
        # For a word in the lexicon, the stem would only repeat the word's own evidence.
        stem = tag(phrases, "stem", negated, conceded)
    if kind == HAN and not early:
        # The last few characters of a Chinese text count a second time, in the place of a stem.
        stem = tag(phrases, "ending", negated, conceded)
    if strength == WEAK:
        valence = tag(general, "valence", negated, conceded)
    if strength == STRONG:
        # The valence stands in as the word, so that a plainly loaded word is understood even if it was never counted.
        valence = tag(words, "valence", negated, conceded)
    if pair != NO_FEATURE and HAN not in (before, kind):
        valence_pair = tag(spanning, "valence pair")
    return [token, pair, triple, stem, valence, valence_pair]


@cache
def _groups(chinese: int, *kinds: int) -> tuple[Group, Group]:
    """The groups of words and of phrases for some tokens. Marks and digits follow the text's language."""
    if LETTER in kinds or SYLLABLE in kinds:
        return Group.OTHER_WORDS, Group.OTHER_PHRASES
    if HAN in kinds or (chinese and LATIN not in kinds):
        return Group.HAN_WORDS, Group.HAN_PHRASES
    return Group.LATIN_WORDS, Group.LATIN_PHRASES
