"""Which watched messages get a reaction. Applauding a complaint is far worse than missing some praise."""

import re

from moodbayes.classifier.model import Verdict
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store

_SURE_OF_COMPLAINT, _SURE_OF_PRAISE = 0.8, 0.85
_MAX_NEGATIVE_CLAUSE = 0.3
_MAX_CLAUSES, _MAX_WORDS = 6, 20

_LINK = re.compile(r"://|\bwww\.|\b[a-z0-9-]+\.(?:com|net|org|io|me|co|cn|ly|gg|xyz|app)\b", re.IGNORECASE | re.ASCII)
# Polite words make a request, a reservation or sarcasm read as praise.
_ASKS_OR_RESERVES = re.compile(
    r"[?？]|\.\.|…|\b(?:please|pls|plz|help me|need|would|could|should|wish|hope|hopefully|if|but|though|however|still"
    r"|again|another|not|no|never|cannot|unable|until|do you|can you|when|why|"
    r"thanks? (?:you )?for (?:the )?\w+ing)\b|(?:n['’]t|['’]d)\b"
    r"|请|請|麻烦|麻煩|帮我|幫我|能不能|可不可以|希望|要是|如果|但|不过|不過|可是|就是|可惜|怎么|怎麼|为什么|為什麼",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,.;!，。；！\n]+")
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")


def deserves_one(store: Store, key: ModelKey, text: str, verdict: Verdict, *, has_link: bool = False) -> bool:
    """Praise must be short and plain: no link, as advertising has, no request, and no clause that may complain."""
    if verdict.unsure or verdict.label == "neutral":
        return False
    if verdict.label == "negative":
        return verdict.confidence >= _SURE_OF_COMPLAINT
    if has_link or _LINK.search(text):
        return False
    if verdict.taught:
        return True
    clauses = [clause for clause in _CLAUSE_END.split(text) if clause.strip()]
    return (
        verdict.confidence >= _SURE_OF_PRAISE
        and len(clauses) <= _MAX_CLAUSES
        and len(_WORD.findall(text)) <= _MAX_WORDS
        and not _ASKS_OR_RESERVES.search(text)
        and all(
            each.probabilities["negative"] <= _MAX_NEGATIVE_CLAUSE for each in store.models.get(key).classify(clauses)
        )
    )
