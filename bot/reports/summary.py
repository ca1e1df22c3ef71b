"""The few sentences that a report opens with, as HTML that Telegram takes too."""

from collections.abc import Iterable

from markupsafe import Markup

from moodbayes.chat.formatting import as_text, clipped
from moodbayes.insights.change import Change
from moodbayes.insights.findings import Findings, RisingTheme, Theme
from moodbayes.locales import Translator
from moodbayes.reports.dates import day_name, duration_name, moment_name, span_name

_MOSTLY = 0.5
_TOPICS_NAMED = _RISING_NAMED = 2
_TAGS_NAMED = 5
_FEWEST_FOR_SHARES = 20


def summary(t: Translator, found: Findings) -> list[Markup]:
    changed = [topic for topic in found.topics if topic.name and topic.change and topic.change.is_real]
    sentences = [
        _mood(t, found),
        *(
            [change_sentence(t, found, found.change)]
            if found.change and (found.change.is_real or not changed or found.change.is_asked)
            else []
        ),
        *(
            _topic_change(t, found, each.name, each.change)
            for each in changed[:_TOPICS_NAMED]
            if each.name and each.change
        ),
        *(rising_sentence(t, found, theme) for theme in found.rising[:_RISING_NAMED]),
    ]
    if worst := found.most("negative"):
        sentences.append(t("😞 Most complained about: {themes}.", themes=_listed(t, worst, "negative")))
    if best := found.most("positive"):
        sentences.append(t("😊 Most praised: {themes}.", themes=_listed(t, best, "positive")))
    if not found.themes:
        sentences.append(t("No subject comes up often enough to name."))
    if found.unanswered_rows:
        sentences.append(
            t.counted(
                "💬 {number:,} complaint got no answer.",
                "💬 {number:,} complaints got no answer.",
                len(found.unanswered_rows),
            )
        )
    if found.median_wait is not None:
        sentences.append(
            t(
                "⏱ Complaints and questions that got a reply usually had it within {time}.",
                time=duration_name(t, found.median_wait),
            )
        )
    if found.tags:
        largest = [(name, mood.total) for name, mood in found.tags.items()][:_TAGS_NAMED]
        sentences.append(t("🏷 Tags: {tags}.", tags=_joined(t, largest)))
    return sentences


def change_sentence(t: Translator, found: Findings, change: Change) -> Markup:
    figures = _figures(t, found, change)
    if change.is_real and change.is_worse:
        return t(
            "📉 <b>It got worse from {date}</b>: negative messages went from {before} to {after}. "
            "That is more than chance.",
            **figures,
        )
    if change.is_real:
        return t(
            "📈 <b>It got better from {date}</b>: negative messages went from {before} to {after}. "
            "That is more than chance.",
            **figures,
        )
    if change.is_asked:
        return t(
            "Negative messages were {before} before {date} and {after} from then on. That could be chance.", **figures
        )
    return t("The mood did not clearly change over this time.")


def rising_sentence(t: Translator, found: Findings, theme: RisingTheme) -> Markup:
    name, number, with_year = as_text(theme.name), len(theme.rows), _spans_years(found)
    usual = usual_number(t, theme.usual)
    if theme.is_ongoing:
        return t(
            "🔺 Rising: <b>{name}</b>, with {number:,} messages since {date} (usually {usual}).",
            name=name,
            number=number,
            date=day_name(t, theme.first, with_year=with_year),
            usual=usual,
        )
    return t(
        "🔺 Earlier burst: <b>{name}</b>, with {number:,} messages ({dates}; usually {usual}).",
        name=name,
        number=number,
        dates=span_name(t, theme.first, theme.last, with_year=with_year),
        usual=usual,
    )


def usual_number(t: Translator, usual: float) -> Markup:
    return t("about {number:,}", number=round(usual)) if usual >= 1 else t("hardly any")


def _mood(t: Translator, found: Findings) -> Markup:
    mood, shares = found.mood, found.mood.shares
    if mood.total < _FEWEST_FOR_SHARES:
        return t(
            "<b>Too few messages to say much.</b> Negative: {negative}, neutral: {neutral}, positive: {positive}.",
            **mood._asdict(),
        )
    if shares["negative"] > _MOSTLY:
        verdict = t("People are mostly unhappy.")
    elif shares["positive"] > _MOSTLY:
        verdict = t("People are mostly happy.")
    else:
        verdict = t("Most messages are neutral.") if shares["neutral"] > _MOSTLY else t("The mood is mixed.")
    return t(
        "<b>{verdict}</b> Of {number:,} messages, {negative:.0%} are negative and {positive:.0%} positive.",
        verdict=verdict,
        number=mood.total,
        **shares,
    )


def _topic_change(t: Translator, found: Findings, name: str, change: Change) -> Markup:
    return t(
        "In <b>{topic}</b>, negative messages went from {before} to {after} from {date} on.",
        topic=as_text(clipped(name, 60)),
        **_figures(t, found, change),
    )


def _figures(t: Translator, found: Findings, change: Change) -> dict[str, str]:
    before, after = (f"{mood.shares['negative']:.0%}" for mood in (change.before, change.after))
    return {"date": moment_name(t, change.since, with_year=_spans_years(found)), "before": before, "after": after}


def _spans_years(found: Findings) -> bool:
    return found.span is not None and found.span[0].year != found.span[1].year


def _listed(t: Translator, themes: Iterable[Theme], label: str) -> Markup:
    return _joined(t, [(each.name, getattr(each.mood, label)) for each in themes])


def _joined(t: Translator, numbers: Iterable[tuple[str, int]]) -> Markup:
    items = [t("<b>{name}</b> ({number:,})", name=as_text(name), number=number) for name, number in numbers]
    listed = items[0]
    for item in items[1:]:
        listed = t("{first}, {then}", first=listed, then=item)
    return listed
