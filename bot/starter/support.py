"""Sentiment labels for messages to companies, which come labelled as complaints or by intent."""

import re
from functools import cache
from typing import Any

from moodbayes.classifier.labels import Label

_TROUBLED_INTENT = re.compile(
    r"not_|declined|failed|wrong_|reverted|pending|swallowed|compromised|stolen|blocked|unable|extra_charge|fee_charged"
    r"|cash_withdrawal_charge",
    re.IGNORECASE,
)
_STATES_TROUBLE = re.compile(
    r"n['’]?t\b|\b(?:not|never|no|still|why|wrong|incorrect|declined|failed|stolen|lost|missing|stuck|blocked|extra|only"
    r"|charged|yet|reverted|cancell?ed|error|problem|issue|swallowed|unauthori[sz]ed|strange)\b",
    re.IGNORECASE,
)
_ASKS_IN_GENERAL = re.compile(r"^(?:how|what|where|when|can|is|do|will|are)\b[^.?!]*[.?!]?$|\bif\b", re.IGNORECASE)
_PRAISE_FROM = 0.5


def sentiment_of(label: str, text: str) -> Label | None:
    """None where the text's own label leaves it open.

    >>> [sentiment_of("failed_transfer", text) for text in ("My transfer failed.", "What if a transfer has failed?")]
    ['negative', None]
    """
    if label == "complaint":
        return "negative"
    if label == "other":
        feeling = _vader().polarity_scores(text)["compound"]
        return (
            "positive"
            if feeling >= _PRAISE_FROM and "?" not in text
            else "neutral"
            if feeling > -_PRAISE_FROM
            else None
        )
    if _TROUBLED_INTENT.search(label):
        return "negative" if _STATES_TROUBLE.search(text) and not _ASKS_IN_GENERAL.search(text.strip()) else None
    return None if _STATES_TROUBLE.search(text) else "neutral"


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
