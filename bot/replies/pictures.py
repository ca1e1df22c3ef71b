"""Results as PNG charts. These run in a worker process, so the bot itself never imports matplotlib."""

from collections.abc import Sequence

from moodbayes.classifier.ranking import RankedTerm
from moodbayes.locales import Translator
from moodbayes.replies.figures import PERIOD_TITLES, TOPICS_SHOWN, term_name, topic_name
from moodbayes.replies.parts import class_names
from moodbayes.services.evaluation import Stats
from moodbayes.services.mood import Mood


def stats(t: Translator, found: Stats) -> bytes | None:
    from moodbayes.charts.stats import stats_chart

    reports = [
        (t.plain("Held-out data: live model"), found.kept.taught if found.kept else None),
        (t.plain("Held-out data: starter"), found.shipped),
        (t.plain("Feedback, scored before learning"), found.feedback.taught),
    ]
    matrices = [(title, report.confusion) for title, report in reports if report and report.total]
    if not matrices:
        return None
    return stats_chart(
        matrices,
        found.timeline,
        class_names=class_names(t),
        actual=t.plain("True label"),
        predicted=t.plain("Verdict"),
        timeline_title=t.plain("Accuracy on feedback over time"),
        empty_note=t.plain("No feedback yet"),
    )


def ranking(t: Translator, title: str, terms: Sequence[RankedTerm]) -> bytes:
    from moodbayes.charts.ranking import ranking_chart

    bars = [(term_name(term.term), term.score, term.leans) for term in terms]
    return ranking_chart(bars, title=title, axis=t.plain("Score"), class_names=class_names(t))


def mood(t: Translator, found: Mood) -> bytes:
    from moodbayes.charts.mood import mood_chart

    return mood_chart(
        [f"{start:%H:%M}" if found.period == "day" else f"{start:%m-%d}" for start in found.starts],
        [tally[:3] for tally in found.current],
        [tally[:3] for tally in found.previous],
        [(topic_name(t, topic), tally[:3]) for topic, tally in found.topics[:TOPICS_SHOWN]],
        title=t.plain(PERIOD_TITLES[found.period]),
        class_names=class_names(t),
        now_name=t.plain("This period"),
        before_name=t.plain("Period before"),
        share_title=t.plain("Negative share"),
        topics_title=t.plain("By topic"),
    )
