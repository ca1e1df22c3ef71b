"""Which messages need an answer, and how badly."""

import re

from moodbayes.classifier.model import Verdict

_QUESTION = re.compile(
    r"[?？](?![\w=])|(?:^|[.!,] )(?:how (?:do|can|long|to)|where (?:is|are|do|can)|why (?:is|are|do|does|did|was|ca)|"
    r"(?:can|could|does|has) (?:you|anyone|someone|i)|is there|any (?:news|update|idea))|\b(?:please|pls|plz) help|"
    r"\bneed help"
    r"|[吗嗎](?!啡)|请问|請問|怎[么麼](?:办|辦|回事|弄|用)|为什么|為什麼|什[么麼][时時]候|能不能|有没有|有沒有|如何|"
    r"求助",
    re.IGNORECASE,
)
_HIGH_STAKES = re.compile(
    r"\b(?:urgent|asap|emergency|refund|charged|money|funds|payment|fraud|scam|stolen|hacked|locked|banned|lost|"
    r"missing|"
    r"lawyer|legal|unsafe|injured|sick|cancel)|急|退款|退钱|退錢|扣[款费費了]|被[盗盜封]|[骗騙]|投[诉訴]|"
    r"[举舉][报報]|12315|丢|丟|拉肚子",
    re.IGNORECASE,
)
_FOR_A_QUESTION, _FOR_HIGH_STAKES = 0.3, 0.4


def is_complaint(verdict: Verdict) -> bool:
    return verdict.label == "negative" and not verdict.unsure


def is_question(text: str) -> bool:
    """
    >>> [is_question(text) for text in ("how do I log in", "发货了吗", "see a.example/?x=1", "??")]
    [True, True, False, False]
    """
    return bool(_QUESTION.search(text)) and any(map(str.isalpha, text))


def urgency(text: str, verdict: Verdict) -> float:
    """0 for a message that is neither a complaint nor a question."""
    complains, asks = is_complaint(verdict) and any(map(str.isalpha, text)), is_question(text)
    if not (complains or asks):
        return 0
    return (
        verdict.probabilities["negative"] + _FOR_A_QUESTION * asks + _FOR_HIGH_STAKES * bool(_HIGH_STAKES.search(text))
    )
