"""The page's charts, made of boxes so that they fit any width and need no script."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from moodbayes.chat.formatting import class_names
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.insights.moods import Mood
from moodbayes.locales import Translator

_FEWEST_FOR_A_SHARE = 10


def joined(parts: Iterable[Markup]) -> Markup:
    return Markup("").join(parts)


def legend(t: Translator, mood: Mood) -> Markup:
    item = Markup('<span><i class="{}"></i>{} {:,} ({:.0%})</span>')
    parts = map(item.format, SENTIMENTS, class_names(t), mood, mood.shares.values())
    return Markup('<p class="legend">{}</p>').format(joined(parts))


def bar(t: Translator, mood: Mood, full: int | None = None) -> Markup:
    """As wide as the page at `full` messages."""
    return Markup('<div class="bar" role="img" aria-label="{}" style="width:{:.1%}">{}</div>').format(
        _counts(t, mood), mood.total / max(full or mood.total, 1), _segments(mood)
    )


def volumes(t: Translator, names: Sequence[str], moods: Sequence[Mood]) -> Markup:
    """Each period's messages, by mood."""
    most = max(max(mood.total for mood in moods), 1)
    column = Markup('<div title="{}: {}" style="height:{:.1%}">{}</div>')
    columns = (
        column.format(name, _counts(t, m), m.total / most, _segments(m)) for name, m in zip(names, moods, strict=True)
    )
    return _chart(names, f"{most:,}", joined(columns))


def negative_shares(names: Sequence[str], moods: Sequence[Mood]) -> Markup:
    """A period with few messages is pale, since its share says little."""
    column = Markup('<div class="negative{}" title="{}: {:.0%}" style="height:{:.1%}"></div>')
    columns = (
        column.format(" pale" * (mood.total < _FEWEST_FOR_A_SHARE), name, share := mood.shares["negative"], share)
        for name, mood in zip(names, moods, strict=True)
    )
    return _chart(names, "100%", joined(columns))


def table(t: Translator, names: Sequence[str], moods: Sequence[Mood]) -> Markup:
    head = joined(map(Markup("<th>{}</th>").format, ["", *class_names(t)]))
    row = Markup("<tr><th>{}</th><td>{:,} ({:.0%})</td><td>{:,}</td><td>{:,}</td></tr>")
    rows = (
        row.format(name, mood.negative, mood.shares["negative"], mood.neutral, mood.positive)
        for name, mood in zip(names, moods, strict=True)
        if mood.total
    )
    return Markup("<details><summary>{}</summary><table><tr>{}</tr>{}</table></details>").format(
        t("The numbers"), head, joined(rows)
    )


def _chart(names: Sequence[str], top: str, columns: Markup) -> Markup:
    # Only an odd number of periods has one exactly in the middle.
    ticks = names[:: len(names) // 2] if len(names) % 2 and len(names) > 1 else [names[0], names[-1]]
    return Markup('<div class="chart"><small>{}</small><div class="columns">{}</div><p>{}</p></div>').format(
        top, columns, joined(map(Markup("<small>{}</small>").format, ticks))
    )


def _segments(mood: Mood) -> Markup:
    segment = Markup('<i class="{}" style="flex:{}"></i>')
    return joined(segment.format(label, number) for label, number in zip(SENTIMENTS, mood, strict=True) if number)


def _counts(t: Translator, mood: Mood) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in zip(class_names(t), mood, strict=True))
