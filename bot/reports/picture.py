"""The picture of a report, for a phone."""

from moodbayes.charts.themes import Bar, themes_chart
from moodbayes.chat.formatting import class_names
from moodbayes.insights.findings import Findings
from moodbayes.insights.moods import Mood
from moodbayes.locales import Translator
from moodbayes.reports.dates import period_names
from moodbayes.reports.page import PER_PERIOD

_THEMES_SHOWN = 8


def picture(t: Translator, found: Findings, title: str) -> bytes:
    """The themes that the summary names and the largest others, those with most complaints first."""
    named = {theme.name: theme for theme in (*found.most("negative"), *found.most("positive"), *found.themes)}
    shown = sorted(list(named.values())[:_THEMES_SHOWN], key=lambda theme: -theme.mood.negative)
    timeline = found.timeline
    return themes_chart(
        _bar(t, t.plain("All messages"), found.mood),
        [_bar(t, theme.name, theme.mood) for theme in shown],
        period_names(t, timeline.unit, timeline.starts) if timeline else [],
        timeline.moods if timeline else [],
        title=title,
        class_names=class_names(t),
        themes_title=t.plain("What people talk about"),
        periods_title=t.plain(PER_PERIOD[timeline.unit]) if timeline else "",
    )


def _bar(t: Translator, name: str, mood: Mood) -> Bar:
    return name, t.plain("{number:,} · {share:.0%} negative", number=mood.total, share=mood.shares["negative"]), mood
