"""Which tokens mean something only together, so that an explanation never shows one without the others."""

import numpy as np

from moodbayes.classifier.arrays import Bools
from moodbayes.classifier.tuned.context import NEGATED, REACH_BACK
from moodbayes.classifier.tuned.extraction import Extraction
from moodbayes.classifier.tuned.lexicon import CONCESSION, DENIAL, NEGATOR, OVER, TEXT_EDGE, shipped_lexicon

_NOTICEABLE_VALENCE = 2


def joins_previous(extraction: Extraction) -> Bools:
    """Whether each token is of one phrase with the token before: an idiom, or a loaded word and what negates it."""
    lexicon, meanings = shipped_lexicon(), extraction.meanings
    roles, rows, places = lexicon.roles[meanings], extraction.tokens.rows, np.arange(len(meanings))
    is_loaded = abs(lexicon.valences[meanings]) >= _NOTICEABLE_VALENCE
    denies = (roles == DENIAL) | (roles == OVER)
    negates = denies | ((roles >= NEGATOR) & (roles < CONCESSION))
    starts, ends = places - (lexicon.lengths(extraction.tokens) - 1) * (is_loaded | negates), places.copy()
    is_negated = extraction.context & NEGATED > 0
    # Or the start of the text, so that no phrase reaches into the text before.
    last_negator = np.maximum.accumulate(np.where(roles == TEXT_EDGE, places + 1, places * negates))
    # The negation may come in two parts: 没有想象中那么好.
    for place in (is_loaded & is_negated | negates & is_negated[starts]).nonzero()[0]:
        after = slice(place + 1, place + REACH_BACK + 1)
        if (ahead := denies[after] & (rows[after] == rows[place])).any():
            ends[place] += ahead.argmax() + 1
        else:
            starts[place] = min(starts[place], last_negator[place - 1])
    open_phrases = np.bincount(starts, minlength=len(places)) - np.bincount(ends, minlength=len(places))
    return np.append(False, open_phrases.cumsum()[:-1] > 0)
