"""Findings as columns, for data frames."""

from collections.abc import Sequence

from moodbayes.columns import Table
from moodbayes.insights.findings import Findings
from moodbayes.insights.moods import Mood


def theme_table(found: Findings) -> Table:
    themes = found.themes
    return {
        "theme": [theme.name for theme in themes],
        **_counts([theme.mood for theme in themes]),
        "words": [", ".join(theme.words) for theme in themes],
    }


def timeline_table(found: Findings) -> Table:
    starts, moods = found.timeline[1:] if found.timeline else ([], [])
    return {"start": list(starts), **_counts(moods)}


def _counts(moods: Sequence[Mood]) -> Table:
    by_label = {label: [getattr(mood, label) for mood in moods] for label in Mood._fields}
    return {"messages": [mood.total for mood in moods], **by_label}
