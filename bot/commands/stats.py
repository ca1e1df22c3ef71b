"""/stats: how accurate the model is. Tables stay within the 32 columns that a phone shows."""

from markupsafe import Markup

from moodbayes.chat.declarations import SLOW, Command
from moodbayes.chat.formatting import (
    Reply,
    as_text,
    class_names,
    lines,
    table,
)
from moodbayes.chat.request import Request
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.spot_check import has_teaching_helped
from moodbayes.errors import translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    evaluation,
    tagging,
    tags,
)
from moodbayes.services.evaluation import Stats

_SHORT_NAMES = dict(zip(SENTIMENTS, (translatable("neg"), translatable("neu"), translatable("pos")), strict=True))
# Past this many examples the interval is under a point wide and only clutters.
_FEW_EXAMPLES = 10_000
_TAGS_SHOWN = 15


async def stats(request: Request) -> None:
    actor = await request.actor()
    evaluation.must_see_stats(actor)
    request.release_chat_lock()
    found = await request.runtime.serve_in_process(evaluation.stats, request.model, actor)
    answer, buttons = await has_teaching_helped(request, actor, found)
    await request.say(Reply(lines(answer, "", _details(request.t, found)), [buttons]))
    if sizes := await request.runtime.read(tagging.sizes, request.about_id):
        await request.say(
            _tags(request.t, sizes, await request.runtime.serve_in_process(tags.cross_validated, request.about_id))
        )
    if picture := await request.runtime.run_in_process(_picture, request.t, found):
        await request.outbox.photo(picture)


def report(t: Translator, figures: Report) -> Markup:
    low, high = figures.accuracy_interval
    accuracy = t("Accuracy <b>{accuracy:.1%}</b>", accuracy=figures.accuracy)
    if figures.total < _FEW_EXAMPLES:
        accuracy += " " + t("(95% interval {low:.0%}–{high:.0%})", low=low, high=high)
    per_class = figures.per_class
    names = {label: t.plain(_SHORT_NAMES[label]) for label in per_class}
    matrix = [[names[actual], *(figures.number(actual, guess) for guess in per_class)] for actual in per_class]
    scores = [[names[label], *(f"{share:.1%}" for share in row[:3])] for label, row in per_class.items()]
    return lines(
        accuracy,
        t("Macro-F1 <b>{f1:.1%}</b> · unsure {unsure:.0%}", f1=figures.macro_f1, unsure=figures.unsure_share),
        table([[t.plain("true↓ said→"), *names.values()], *matrix]),
        table([["", t.plain("precision"), t.plain("recall"), "F1"], *scores]),
    )


def _details(t: Translator, found: Stats) -> Markup:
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
    return lines(_held_out(t, found), "", _feedback(t, found), "", totals)


def _tags(t: Translator, sizes: dict[str, int], figures: Report | None) -> Markup:
    title = t("🏷 <b>Tags</b>: {tags}, from {number:,} examples", tags=len(sizes), number=sum(sizes.values()))
    if figures is None:
        return lines(title, t("Teach each tag a few more examples, and I can tell how well I know them."))
    per_class = [(name, each) for name, each in figures.per_class.items() if name in sizes and each.support]
    weakest = sorted(per_class, key=lambda pair: pair[1].recall)[:_TAGS_SHOWN]
    return lines(
        title,
        t(
            "Tested on each example without having seen it, I get <b>{accuracy:.0%}</b> right.",
            accuracy=figures.accuracy,
        ),
        *(
            t(
                "{tag}: {right} of {number}",
                tag=as_text(name),
                right=round(each.recall * each.support),
                number=each.support,
            )
            for name, each in weakest
        ),
    )


def _held_out(t: Translator, found: Stats) -> Markup:
    title = t("📊 <b>On test texts</b>")
    if found.kept:
        scored = found.kept.taught
        return lines(
            title,
            t("As I am now, on the operator's test file: {number:,} texts.", number=scored.total),
            t("Left out because they were also taught: {number:,}.", number=scored.learned) if scored.learned else None,
            report(t, scored) if scored.total else None,
        )
    if found.shipped:
        source = t("{number:,} public texts, before any teaching.", number=found.shipped.total)
        return lines(title, source, report(t, found.shipped))
    return lines(title, t("None yet. An operator can add some with <code>moodbayes evaluate --keep FILE</code>."))


def _feedback(t: Translator, found: Stats) -> Markup:
    title = t("✍️ <b>On feedback, all chats</b>") if found.all_chats else t("✍️ <b>On this chat's feedback</b>")
    scored = found.feedback.taught
    if not scored.total:
        return lines(title, t("None yet. Tap a button under a verdict, or send /feedback."))
    caveat = t("Each text was scored before I learned it. People mostly correct mistakes, so this reads low.")
    return lines(title, caveat, report(t, scored))


def _picture(t: Translator, found: Stats) -> bytes | None:
    """Runs in a worker process, so that the bot itself never imports matplotlib."""
    from moodbayes.charts.stats import stats_chart

    reports = [
        (t.plain("Test texts: as I am now"), found.kept.taught if found.kept else None),
        (t.plain("Test texts: before teaching"), found.shipped),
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


STATS = Command(
    name="stats",
    handle=stats,
    description=translatable("see how accurate I am"),
    audience="admins",
    job="teaching",
    position=130,
    manages=True,
    cost=SLOW,
)
