"""A Telegram sentiment bot for Chinese and English that learns from every correction."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moodbayes.api import Analyzer
    from moodbayes.chat.events import AlertEvent, CorrectionEvent, VerdictEvent
    from moodbayes.classifier.metrics import Report
    from moodbayes.classifier.model import Verdict
    from moodbayes.errors import MoodbayesError
    from moodbayes.plugin import SentimentPlugin
    from moodbayes.reports.mood_report import MoodReport
    from moodbayes.storage.errors import StorageError

__all__ = [
    "AlertEvent",
    "Analyzer",
    "CorrectionEvent",
    "MoodReport",
    "MoodbayesError",
    "Report",
    "SentimentPlugin",
    "StorageError",
    "Verdict",
    "VerdictEvent",
]

# Imported on first use, so that classifying a text does not wait for python-telegram-bot to load.
_HOMES = {
    "AlertEvent": "chat.events",
    "Analyzer": "api",
    "CorrectionEvent": "chat.events",
    "MoodReport": "reports.mood_report",
    "MoodbayesError": "errors",
    "Report": "classifier.metrics",
    "SentimentPlugin": "plugin",
    "StorageError": "storage.errors",
    "Verdict": "classifier.model",
    "VerdictEvent": "chat.events",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
