"""The full report as one HTML file, which runs no script and fetches nothing."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from markupsafe import Markup

from moodbayes.chat.formatting import clipped, label_name, linked
from moodbayes.errors import Phrase, translatable
from moodbayes.insights.change import Change
from moodbayes.insights.findings import Findings, Quote, Theme, Timeline, Topic
from moodbayes.locales import Translator
from moodbayes.reports import page_charts as charts
from moodbayes.reports.dates import moment_name, period_names, span_name
from moodbayes.reports.page_charts import joined
from moodbayes.reports.summary import change_sentence, rising_sentence, summary

_QUOTE_LENGTH = 400
_PAGE = Markup("""<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{dates}</p></header>
{sections}
</body>
</html>
""")
PER_PERIOD = {
    "hour": translatable("Messages each hour"),
    "day": translatable("Messages each day"),
    "week": translatable("Messages each week"),
    "month": translatable("Messages each month"),
    "year": translatable("Messages each year"),
}


def page(t: Translator, found: Findings, title: str, notes: Sequence[Phrase]) -> str:
    html = _PAGE.format(
        language="zh-Hans" if t.language == "zh" else t.language,
        title=title,
        style=Markup((files(__package__) / "page.css").read_text(encoding="utf-8")),
        dates=span_name(t, *found.span) if found.span else "",
        sections=Markup("\n").join(_sections(t, found, notes)),
    )
    return str(html).encode(errors="replace").decode()  # A lone surrogate could not be saved.


def _sections(t: Translator, found: Findings, notes: Sequence[Phrase]) -> Iterator[Markup]:
    yield _section(
        t("In short"), *map(_paragraph, summary(t, found)), charts.bar(t, found.mood), charts.legend(t, found.mood)
    )
    if found.rising:
        cards = (_card(_paragraph(rising_sentence(t, found, each)), _quotes(t, each.examples)) for each in found.rising)
        yield _section(t("Rising themes"), _grid(cards))
    if found.unanswered_rows:
        shown = t(
            "The strongest {shown:,} of {number:,}.", shown=len(found.unanswered), number=len(found.unanswered_rows)
        )
        is_all = len(found.unanswered) == len(found.unanswered_rows)
        yield _section(
            t("Complaints that nobody answered"), *([] if is_all else [_hint(shown)]), _quotes(t, found.unanswered)
        )
    if found.themes:
        largest = max(theme.mood.total for theme in found.themes)
        hint = t("A message can speak of several themes. Each gets the mood of the words about it.")
        yield _section(
            t("What people talk about"), _hint(hint), _grid(_theme(t, each, largest) for each in found.themes)
        )
    if found.tags:
        cards = (
            _card(_heading(t, name, m.total), charts.bar(t, m), charts.legend(t, m)) for name, m in found.tags.items()
        )
        yield _section(t("By tag"), _grid(cards))
    if found.timeline:
        yield _section(t("Mood over time"), *_over_time(t, found, found.timeline))
    if found.topics:
        yield _section(t("By topic"), _grid(_topic(t, found, topic) for topic in found.topics))
    if found.complaints:
        yield _section(t("Strongest complaints"), _quotes(t, found.complaints))
    method = t(
        "A program judged these messages, and it makes mistakes: it was unsure of {share:.0%} of them. "
        "It groups messages by the meaning of their words, and names each group by the words most particular to it. "
        "A change or a rise is reported only where chance would give one in fewer than 1 in 100 reports.",
        share=found.unsure / found.mood.total,
    )
    yield Markup("<details><summary>{}</summary>{}</details>").format(
        t("How this was made"), joined(map(_hint, [method, *map(t.worded, notes)]))
    )


def _theme(t: Translator, theme: Theme, largest: int) -> Markup:
    words = (Markup("<bdi>{}</bdi> ").format(word) for word in theme.words if word != theme.name)
    return _card(
        _heading(t, theme.name, theme.mood.total),
        charts.bar(t, theme.mood, largest),
        charts.legend(t, theme.mood),
        Markup('<p class="words">{}</p>').format(joined(words)),
        _quotes(t, theme.examples),
    )


def _over_time(t: Translator, found: Findings, timeline: Timeline) -> Iterator[Markup]:
    names = period_names(t, timeline.unit, timeline.starts)
    if found.change:
        yield _paragraph(change_sentence(t, found, found.change))
    cards = [
        _card(Markup("<h3>{}</h3>").format(t(PER_PERIOD[timeline.unit])), charts.volumes(t, names, timeline.moods)),
        _card(Markup("<h3>{}</h3>").format(t("Share that is negative")), charts.negative_shares(names, timeline.moods)),
    ]
    if found.change and (found.change.is_real or found.change.is_asked):
        cards += _sides(t, found.change)
    yield _grid(cards)
    yield charts.table(t, names, timeline.moods)


def _sides(t: Translator, change: Change) -> list[Markup]:
    date = moment_name(t, change.since)
    sides = (t.plain("Before {date}", date=date), change.before), (t.plain("From {date} on", date=date), change.after)
    return [_card(_heading(t, name, mood.total), charts.bar(t, mood), charts.legend(t, mood)) for name, mood in sides]


def _topic(t: Translator, found: Findings, topic: Topic) -> Markup:
    name, change = clipped(topic.name or t.plain("All others"), 80), topic.change
    parts = [_heading(t, name, topic.mood.total), charts.bar(t, topic.mood), charts.legend(t, topic.mood)]
    if change and change.before.total and change.after.total and (change.is_real or change.is_asked):
        parts.append(_paragraph(change_sentence(t, found, change)))
    if found.timeline:
        parts.append(charts.volumes(t, period_names(t, found.timeline.unit, found.timeline.starts), topic.moods))
    return _card(*parts)


def _quotes(t: Translator, quotes: Iterable[Quote]) -> Markup:
    def shown(quote: Quote) -> Markup:
        when = moment_name(t, quote.date) if quote.date else ""
        about = label_name(t, quote.label), when, clipped(quote.topic or "", 60)
        return Markup('<blockquote class="is-{}"><bdi>{}</bdi><small>{}</small></blockquote>').format(
            quote.label,
            clipped(quote.text, _QUOTE_LENGTH),
            Markup(" · ").join(filter(None, (*about, quote.link and linked(t("open"), quote.link)))),
        )

    return joined(map(shown, quotes))


def _heading(t: Translator, name: str, number: int) -> Markup:
    size = t.counted("{number:,} message", "{number:,} messages", number)
    return Markup("<h3><bdi>{}</bdi><small>{}</small></h3>").format(name, size)


def _section(heading: Markup, *parts: Markup) -> Markup:
    return Markup("<section><h2>{}</h2>\n{}</section>").format(heading, Markup("\n").join(parts))


def _grid(cards: Iterable[Markup]) -> Markup:
    return Markup('<div class="grid">{}</div>').format(Markup("\n").join(cards))


def _card(*parts: Markup) -> Markup:
    return Markup("<article>{}</article>").format(joined(parts))


def _paragraph(text: Markup) -> Markup:
    return Markup("<p>{}</p>").format(text)


def _hint(text: str) -> Markup:
    return Markup('<p class="hint">{}</p>').format(text)
