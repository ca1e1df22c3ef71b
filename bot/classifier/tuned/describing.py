"""A text's token features in words, for whoever works on the recipe. Scoring knows them only by their ids."""

from moodbayes.classifier.tuned.characters import EDGE, HAN, fold, spell
from moodbayes.classifier.tuned.context import CONCEDED, NEGATED
from moodbayes.classifier.tuned.extraction import POLAR_VALENCE, extract
from moodbayes.classifier.tuned.families import FAMILIES
from moodbayes.classifier.tuned.lexicon import shipped_lexicon
from moodbayes.classifier.tuned.tokens import STEM_LETTERS


def describe(text: str) -> list[str]:
    """`|` is the start or the end of the text."""
    codes, lexicon = fold([text]), shipped_lexicon()
    extraction, folded = extract(codes), spell(codes)
    tokens, starts = extraction.tokens, extraction.tokens.places.tolist()
    meanings, context = extraction.meanings, extraction.context
    spellings = [
        "|" if kind == EDGE else folded[start:end].strip()
        for kind, start, end in zip(tokens.kinds, starts, [*starts[1:], None], strict=True)
    ]
    signs = [
        spelling if abs(valence) < POLAR_VALENCE else "[positive]" if valence > 0 else "[negative]"
        for spelling, valence in zip(spellings, lexicon.valences[meanings], strict=True)
    ]
    described = []
    for place, family in zip(*(extraction.token_ids >= 0).T.nonzero(), strict=True):
        flags = (" (negated)" if context[place] & NEGATED else "") + (
            " (conceded)" if context[place] & CONCEDED else ""
        )
        word = spellings[place]
        in_words = {
            "token": word + flags,
            "pair": " ".join(spellings[place - 1 : place + 1]),
            "triple": " ".join(spellings[place - 2 : place + 1]),
            "stem": (f"ending {word}" if tokens.kinds[place] == HAN else f"stem {word[:STEM_LETTERS]}") + flags,
            "valence": f"valence {lexicon.valences[meanings[place]]:+}{flags}",
            "valence pair": " ".join(signs[place - 1 : place + 1]),
        }
        described.append(in_words[FAMILIES[family]])
    return described
