"""What the plugin tells its listeners and a host's callbacks. None of it is about someone who has opted out."""

from dataclasses import dataclass, field

from telegram import Message

from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.services.alerts import Alert
from moodbayes.services.causes import Cause
from moodbayes.services.mood import negative_share


@dataclass(frozen=True)
class VerdictEvent:
    message: Message = field(repr=False)
    """The one that was judged or, after /sentiment, that command."""
    text: str = field(repr=False)
    verdict: Verdict
    tag: Label | None
    asked: bool
    """False for a message that was only watched."""


@dataclass(frozen=True)
class CorrectionEvent:
    chat_id: int
    """0 for the shared model."""
    text: str = field(repr=False)
    label: Label
    is_tag: bool
    before: Verdict


@dataclass(frozen=True)
class AlertEvent:
    """A turn of the mood, a burst on one subject, or both."""

    chat_id: int
    jump: Alert | None = field(repr=False)
    cause: Cause | None = field(repr=False)

    @property
    def negative_share(self) -> float | None:
        return negative_share(self.jump.recent) if self.jump else None

    @property
    def usual_share(self) -> float | None:
        return negative_share(self.jump.norm) if self.jump else None

    @property
    def theme(self) -> str | None:
        return self.cause.name if self.cause else None

    @property
    def topic(self) -> str | None:
        return (self.cause.topic if self.cause else None) or (self.jump.topic if self.jump else None)

    @property
    def examples(self) -> list[tuple[str, str | None]]:
        """Texts, each with its link."""
        return self.cause.examples if self.cause else []


Event = VerdictEvent | CorrectionEvent | AlertEvent
