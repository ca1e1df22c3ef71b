"""Files in chat: the preview, and what came of each choice."""

from markupsafe import Markup

from moodbayes.classifier.labels import LABELS
from moodbayes.classifier.metrics import Report
from moodbayes.locales import Translator
from moodbayes.replies import figures
from moodbayes.replies.parts import FACES, Reply, button, clipped, inert, label_name, lines
from moodbayes.services.imports import Imported
from moodbayes.services.uploads import Preview


def preview(t: Translator, name: str, found: Preview, *, offer_shared: bool) -> Reply:
    parts: list[str | None] = [
        t.counted(
            "📄 <b>{name}</b>: {number:,} text",
            "📄 <b>{name}</b>: {number:,} texts",
            found.size,
            name=inert(clipped(name, 80)),
        ),
        *(inert(clipped(t.worded(note), 300)) for note in found.notes),
    ]
    samples = [
        Markup("{} {}").format(FACES[label] if label else "·", inert(clipped(text, 80)))
        for text, label in found.samples
    ]
    parts.append(Markup("<blockquote>{}</blockquote>").format(lines(*samples)))
    classify = button(t.plain("Add verdicts"), "file", "classify")
    if found.unlabelled_because:
        parts.append(
            t(
                "I can't train or evaluate with it: {reason}",
                reason=inert(clipped(t.worded(found.unlabelled_because), 1000)),
            )
        )
        parts.append(t("To add flags or a label, send the file again with them as its caption."))
        return Reply(lines(*parts), [[classify]])
    parts.append(" · ".join(f"{label_name(t, label)} {found.labels.get(label, 0):,}" for label in LABELS))
    parts.append(t("Nothing is stored unless you choose to train."))
    train = [button(t.plain("Train this chat"), "file", "train")]
    train += [button(t.plain("Train all chats"), "file", "share")] if offer_shared else []
    return Reply(lines(*parts), [train, [button(t.plain("Evaluate"), "file", "evaluate"), classify]])


def imported(t: Translator, done: Imported) -> Reply:
    html = lines(
        t.counted(
            "✅ Learned and stored {number:,} example.", "✅ Learned and stored {number:,} examples.", done.learned
        ),
        t("Relabelled: {number:,}", number=done.relabelled) if done.relabelled else None,
        t("Skipped as known, repeated or blank: {number:,}", number=done.skipped) if done.skipped else None,
        t("Given several labels, of which the last stands: {number:,}", number=done.contradicted)
        if done.contradicted
        else None,
    )
    return Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]] if done.lesson_id else [])


def evaluated(t: Translator, report: Report) -> Reply:
    flattered = t("⚠️ I was taught {number:,} of these, so the figures flatter me.", number=report.learned)
    title = t("📊 <b>On this file</b>: {number:,} texts", number=report.total)
    return Reply(lines(title, figures.report(t, report), flattered if report.learned else None))


def exported(t: Translator, number: int, chat_title: str | None) -> Reply:
    size = t.counted("{number:,} example", "{number:,} examples", number)
    return Reply(lines(inert(chat_title) if chat_title else None, size))
