"""/stats, /features and /mood in words. Tables stay within the 32 columns that a phone shows."""

from collections.abc import Sequence

from markupsafe import Markup

from moodbayes.classifier.labels import LABELS
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.ranking import RankedTerm
from moodbayes.locales import Translator, translatable
from moodbayes.replies.parts import FACES, Reply, clipped, inert, label_name, lines, table, zone_name
from moodbayes.services.evaluation import Compared, Stats
from moodbayes.services.mood import Mood, Period, judged, negative_share, total
from moodbayes.services.notices import Alert

PERIOD_TITLES: dict[Period, str] = {
    "day": translatable("Mood over the last 24 hours"),
    "week": translatable("Mood over the last 7 days"),
    "month": translatable("Mood over the last 30 days"),
}
TOPICS_SHOWN = 8
_SHORT_NAMES = dict(zip(LABELS, (translatable("neg"), translatable("neu"), translatable("pos")), strict=True))
# Past this many examples the interval is under a point wide and only clutters.
_FEW_EXAMPLES = 10_000


def report(t: Translator, figures: Report) -> Markup:
    low, high = figures.accuracy_interval
    accuracy = t("Accuracy <b>{accuracy:.1%}</b>", accuracy=figures.accuracy)
    if figures.total < _FEW_EXAMPLES:
        accuracy += " " + t("(95% interval {low:.0%}–{high:.0%})", low=low, high=high)
    per_class = figures.per_class
    names = {label: t.plain(_SHORT_NAMES[label]) for label in per_class}
    matrix = [
        [names[actual], *(figures.confusion[LABELS.index(actual)][LABELS.index(guess)] for guess in per_class)]
        for actual in per_class
    ]
    scores = [[names[label], *(f"{share:.1%}" for share in row[:3])] for label, row in per_class.items()]
    return lines(
        accuracy,
        t("Macro-F1 <b>{f1:.1%}</b> · unsure {unsure:.0%}", f1=figures.macro_f1, unsure=figures.unsure_share),
        table([[t.plain("true↓ said→"), *names.values()], *matrix]),
        table([["", t.plain("precision"), t.plain("recall"), "F1"], *scores]),
    )


def stats(t: Translator, found: Stats) -> Reply:
    totals = lines(
        t("<b>Totals</b>"),
        t("Examples in the starter: {number:,}", number=found.starter_examples),
        t("Taught to the shared model: {number:,}", number=found.shared_examples),
        t("Taught in this chat: {number:,}", number=found.chat_examples),
        None if found.all_examples is None else t("Taught everywhere: {number:,}", number=found.all_examples),
        t("Vocabulary: {words:,} words, {features:,} features", words=found.words, features=found.features),
        t("Feedback: {number:,}", number=found.feedback.taught.total),
        t("Suggestions waiting for /review: {number:,}", number=found.suggestions) if found.suggestions else None,
    )
    return Reply(lines(_held_out(t, found), "", _feedback(t, found), "", totals))


def ranking(t: Translator, name: str, terms: Sequence[RankedTerm]) -> Markup:
    title = Markup("<b>{}</b>").format(name)
    if not terms:
        return lines(title, t("Nothing yet."))
    entries = [
        Markup("{}. {} <b>{}</b> {:,.1f} ({})").format(
            place, FACES[term.leans], inert(term_name(term.term)), term.score, "/".join(map(str, term.counts))
        )
        for place, term in enumerate(terms, 1)
    ]
    return lines(title, *entries, None if terms[0].score else t("Scores stay 0 until two labels have been taught."))


def term_name(term: str) -> str:
    return clipped(term, 20) or "␣"


def mood(t: Translator, found: Mood) -> Reply:
    now, before = total(found.current), total(found.previous)
    parts: list[str | None] = [
        Markup("<b>{}</b> ({})").format(t(PERIOD_TITLES[found.period]), zone_name(found.timezone))
    ]
    for index, label in enumerate(LABELS):
        line = Markup("{} {} <b>{:.0%}</b>").format(
            FACES[label], label_name(t, label), now[index] / max(judged(now), 1)
        )
        parts.append(
            line + " " + t("(before: {share:.0%})", share=before[index] / judged(before)) if judged(before) else line
        )
    parts.append(t("Messages: {now:,} (before: {before:,})", now=sum(now), before=sum(before)))
    parts.append(t("Left out as unsure: {number:,}", number=now.unsure) if now.unsure else None)
    if found.topics:
        parts += ["", t("<b>By topic</b>")]
        parts += [
            t(
                "{topic}: {share:.0%} negative of {number:,}",
                topic=inert(topic_name(t, topic)),
                share=negative_share(tally),
                number=judged(tally),
            )
            for topic, tally in found.topics[:TOPICS_SHOWN]
        ]
    return Reply(lines(*parts))


def topic_name(t: Translator, topic: str | int) -> str:
    if isinstance(topic, str):
        return clipped(topic, 30)
    return t.plain("Topic {number}", number=topic) if topic else t.plain("General")


def alert(t: Translator, found: Alert, chat_title: str) -> Reply:
    return Reply(
        t(
            "⚠️ The mood in <b>{chat}</b> has turned: {share:.0%} of {number:,} messages within {hours} h "
            "were negative, against a usual {norm:.0%}. /mood in that chat shows more.",
            hours=found.hours,
            chat=inert(clipped(chat_title, 60)),
            share=negative_share(found.recent),
            number=judged(found.recent),
            norm=negative_share(found.norm),
        )
    )


def _held_out(t: Translator, found: Stats) -> Markup:
    title = t("📊 <b>On held-out data</b>")
    if found.kept:
        scored = found.kept.taught
        return lines(
            title,
            t("The live model on the operator's test file: {number:,} texts.", number=scored.total),
            t("Left out because they were also taught: {number:,}.", number=scored.learned) if scored.learned else None,
            report(t, scored) if scored.total else None,
            _has_it_helped(t, found.kept, t("Teaching has hurt; /history shows what was taught.")),
        )
    if found.shipped:
        source = t("The starter on {number:,} public test texts, before any teaching.", number=found.shipped.total)
        return lines(title, source, report(t, found.shipped))
    return lines(title, t("None yet. An operator can add some with <code>moodbayes evaluate --keep FILE</code>."))


def _feedback(t: Translator, found: Stats) -> Markup:
    title = t("✍️ <b>On feedback, all chats</b>") if found.all_chats else t("✍️ <b>On this chat's feedback</b>")
    scored = found.feedback.taught
    if not scored.total:
        return lines(title, t("None yet. Tap a button under a verdict, or send /feedback."))
    caveat = t("Each text was scored before I learned it. People mostly correct mistakes, so this reads low.")
    bias = t("That favours the starter, since it is the taught model's mistakes that people correct.")
    return lines(title, caveat, report(t, scored), _has_it_helped(t, found.feedback, bias))


def _has_it_helped(t: Translator, compared: Compared, if_worse: Markup) -> Markup | None:
    taught, starter = compared.taught, compared.starter
    if not starter or not taught.total:
        return None
    if compared.clear_gain > 0:
        finding = t("Teaching has helped.")
    elif compared.clear_gain < 0:
        finding = if_worse
    else:
        finding = t("No clear difference yet.")
    figures = t(
        "On the same texts the starter alone gets {starter:.1%}, the taught model {taught:.1%}.",
        starter=starter.accuracy,
        taught=taught.accuracy,
    )
    return figures + " " + finding
