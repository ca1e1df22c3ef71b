"""The words behind a verdict: all of them with their weights, or the few that decided it."""

import re
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.recipe import Evidence
from moodbayes.classifier.tuned.telling import is_telling

_WORDS_SHOWN, _WORDS_IN_A_PHRASE = 3, 4
_NEGATOR = re.compile(r"(?:not?|never|\w+n['’]t)\b.*|[不没沒].*", re.IGNORECASE)
# A word this much weaker than the strongest did not decide anything.
_DECIDING_SHARE = 0.25


class Reason(NamedTuple):
    """How far a word pushed towards the verdict and away from its rival, in log odds."""

    start: int
    end: int
    word: str
    base: float
    chat: float
    favours_verdict: bool
    """Over all other classes: "good" beats neutral, and is still no reason for a negative verdict."""

    @property
    def weight(self) -> float:
        return self.base + self.chat


def key_words(verdict: Verdict, evidence: list[Evidence]) -> list[str]:
    """The words that decided it, joined into phrases where they stand together. Filler alone is no reason."""
    reasons = [reason for reason in reasons_for(verdict, evidence) if reason.favours_verdict]
    least = _DECIDING_SHARE * reasons[0].weight if reasons else 0
    text, places = evidence[0].text if evidence else "", {each.start: at for at, each in enumerate(evidence)}
    phrases: list[list[Reason]] = []
    for reason in sorted(each for each in reasons if each.weight >= least):
        last = phrases[-1][-1] if phrases else None
        follows = last and places[reason.start] == places[last.start] + 1 and not text[last.end : reason.start].strip()
        if follows and len(phrases[-1]) < _WORDS_IN_A_PHRASE:
            phrases[-1].append(reason)
        else:
            phrases.append([reason])
    found = {}
    for phrase in phrases:
        if telling := [each for each in phrase if is_telling(each.word)]:
            start = next((each.start for each in phrase if _NEGATOR.fullmatch(each.word)), telling[0].start)
            words = text[min(start, telling[0].start) : telling[-1].end]
            found[words] = sum(each.weight for each in phrase)
    return sorted(found, key=lambda words: -found[words])[:_WORDS_SHOWN]


def rival_of(verdict: Verdict) -> Label:
    return max(
        (label for label in verdict.probabilities if label != verdict.label), key=verdict.probabilities.__getitem__
    )


def reasons_for(verdict: Verdict, evidence: list[Evidence]) -> list[Reason]:
    labels = list(verdict.probabilities)
    chosen, rival = labels.index(verdict.label), labels.index(rival_of(verdict))

    def lead(scores: Sequence[float]) -> float:
        return scores[chosen] - scores[rival]

    reasons = []
    for start, end, text, base, chat in evidence:
        scores = list(map(add, base, chat))
        favours = scores[chosen] == max(scores) > scores[rival]
        reasons.append(Reason(start, end, text[start:end], lead(base), lead(chat), favours))
    reasons.sort(key=lambda reason: -abs(reason.weight))
    strongest: dict[str, Reason] = {}
    for reason in reasons:
        strongest.setdefault(reason.word.casefold(), reason)
    return list(strongest.values())
