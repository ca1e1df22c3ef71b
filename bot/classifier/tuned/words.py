"""The words that people read in explanations and rankings. Scoring needs none of them."""

import re

from moodbayes.classifier.tuned.characters import EMOJI_RANGES, HAN_RANGES, MODIFIER

_HAN_NEGATORS = frozenset(["不", "没", "没有", "不是", "不太", "不够", "不怎么", "毫无", "唔", "冇", "不会", "并不"])
_LETTERS = f"(?:[^\\W_{HAN_RANGES}]+|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u0eff]+)+"
_NEGATOR = r"(?:not|no|never|[a-z]+nʼt|(?:do|does|did|is|was|ca)nt) (?:(?:a|an|the|so|very|too|that|really) )?"
_EMOTICON = r"[:;=]['-]?(?:[()]+|[dp/]\b)|</?3|\^_*\^|-_+-"
_PIECE = re.compile(f"([{HAN_RANGES}]+)|((?:{_NEGATOR})?{_LETTERS}|[{EMOJI_RANGES}]{MODIFIER}*|{_EMOTICON})")


def words(folded: str) -> list[str]:
    found: list[str] = []
    for han, word in _PIECE.findall(folded):
        if word:
            found.append(word)
        else:
            found += _segment(han)
    return found


def _segment(han: str) -> list[str]:
    import rjieba

    cut: list[str] = rjieba.cut(han)
    if _HAN_NEGATORS.isdisjoint(cut):
        return cut
    joined = cut[:1]
    for word in cut[1:]:
        if joined[-1] in _HAN_NEGATORS:
            joined[-1] += word
        else:
            joined.append(word)
    return joined
