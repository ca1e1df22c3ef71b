"""Which watched messages get a reaction."""

from moodbayes.classifier.model import Verdict
from moodbayes.storage.schema import ModelKey
from moodbayes.store.store import Store


def deserves_one(store: Store, key: ModelKey, text: str, verdict: Verdict, *, has_link: bool) -> bool:
    return verdict.label != "neutral" and not verdict.unsure and verdict.confidence >= 0.8
