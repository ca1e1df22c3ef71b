"""Findings for scripts."""

from datetime import datetime
from typing import Any

from moodbayes.insights.change import Change
from moodbayes.insights.findings import Findings, Theme
from moodbayes.insights.moods import Mood

Json = dict[str, Any]


def as_json(found: Findings) -> Json:
    starts = found.timeline.starts if found.timeline else []
    return {
        "messages": found.mood.total,
        "shares": found.mood.shares,
        "unsure": found.unsure,
        "themes": list(map(_theme, found.themes)),
        "rising": [
            _theme(each)
            | {"first": each.first.isoformat(), "last": each.last.isoformat()}
            | {"usual": round(each.usual, 1), "ongoing": each.is_ongoing}
            for each in found.rising
        ],
        "change": _change(found.change),
        "period": found.timeline and found.timeline.unit,
        "timeline": _timeline(starts, found.timeline.moods if found.timeline else []),
        "topics": [
            {
                "name": each.name,
                **_mood(each.mood),
                "change": _change(each.change),
                "timeline": _timeline(starts, each.moods),
            }
            for each in found.topics
        ],
        "tags": {name: _mood(mood) for name, mood in found.tags.items()},
        "complaints": [quote.row for quote in found.complaints],
        "unanswered": found.unanswered_rows,
    }


def _mood(mood: Mood) -> Json:
    return {"messages": mood.total, "shares": mood.shares}


def _theme(theme: Theme) -> Json:
    examples = [quote.row for quote in theme.examples]
    return {"name": theme.name, "words": theme.words, **_mood(theme.mood), "rows": theme.rows, "examples": examples}


def _change(change: Change | None) -> Json | None:
    if change is None:
        return None
    sides = {"before": _mood(change.before), "after": _mood(change.after)}
    return {"since": change.since.isoformat(), **sides, "real": change.is_real}


def _timeline(starts: list[datetime], moods: list[Mood]) -> list[Json]:
    return [{"start": start.isoformat(), **mood._asdict()} for start, mood in zip(starts, moods, strict=True)]
