"""Corrections, the review queue and the history."""

from datetime import datetime
from typing import cast
from zoneinfo import ZoneInfo

from markupsafe import Markup

from moodbayes.classifier.labels import LABELS, Label
from moodbayes.locales import Translator
from moodbayes.replies.parts import FACES, Reply, brief, button, clipped, inert, label_name, lines, quoted
from moodbayes.services.corrections import Correction, Move
from moodbayes.services.history import PAGE_SIZE, Page
from moodbayes.services.people import Actor
from moodbayes.services.review import Item
from moodbayes.storage.lessons import Entry
from moodbayes.storage.schema import SHARED


def corrected(t: Translator, done: Correction, teacher: Actor, *, with_effects: bool = True) -> Reply:
    label, text = label_name(t, done.label).lower(), quoted(done.subject.text, 120)
    if done.lesson_id is None:
        return Reply(lines(t("I already have that as <b>{label}</b>, so nothing changed.", label=label), text))
    if done.scope == SHARED:
        stored = t("The text is now stored in the shared model, which every chat uses.")
    elif done.subject.author_id == teacher.id or done.scope > 0:  # Only private chats have ids above 0.
        stored = t("The text is now stored, for this chat only.")
    else:
        stored = t(
            "{teacher} taught me this message, so its text is now stored, for this chat only. "
            "Its author can erase it with /forgetme.",
            teacher=inert(clipped(teacher.name, 40)),
        )
    effects = lines(
        t("Before: {verdict}", verdict=brief(t, done.before)),
        t("After: {label} (by its words alone: {verdict})", label=label, verdict=brief(t, done.after)),
        t("Moved in the ranking:") if done.moves else t("None of its words moved in the ranking."),
        *(_move(t, move) for move in done.moves),
    )
    html = lines(t("✅ Learned as <b>{label}</b>", label=label), text, effects if with_effects else None, stored)
    return Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]])


def undone(t: Translator, entry: Entry) -> Reply:
    return Reply(lines(t("↩️ Undone, and the counts are as they were without it:"), _lesson(t, entry)))


def review(t: Translator, item: Item | None, last: Correction | None = None) -> Reply:
    """The next item, under a word on the one just taught, which announces that its text is stored."""
    stored = None
    if last:
        text, label = inert(clipped(last.subject.text, 60)), label_name(t, last.label).lower()
        stored = t("✅ Stored as {label}, for this chat only: {text}", label=label, text=text) + "\n"
    if item is None:
        return Reply(lines(stored, t("Nothing is waiting for review.")))
    if item.votes:
        title = t("<b>Suggestion</b> ({waiting} waiting)", waiting=item.waiting)
        tallied = ", ".join(f"{label_name(t, label).lower()} ×{votes}" for label, votes in item.votes.items())
        suggested = t("Members say: {labels}", labels=tallied)
    else:
        title, suggested = t("<b>I was not sure of this one</b>"), None
    html = lines(
        stored, title, quoted(item.text, 800), t("I say: {verdict}", verdict=brief(t, item.verdict)), suggested
    )
    accept = t.plain("✓ Accept: {label}", label=label_name(t, item.proposed).lower())
    others = [
        button(label_name(t, label), "review", item.kind, item.key, label) for label in LABELS if label != item.proposed
    ]
    return Reply(
        html,
        [
            [button(accept, "review", item.kind, item.key, item.proposed)],
            [*others, button(t.plain("Skip"), "review", item.kind, item.key, "skip")],
        ],
    )


def history(t: Translator, page: Page, layer: str, timezone: str) -> Reply:
    """`layer` is "chat" or "shared"."""
    if not page.entries:
        return Reply(t("Nothing has been taught here yet."))
    parts: list[str] = [
        t("<b>What the shared model was taught</b>") if layer == "shared" else t("<b>What this chat taught</b>")
    ]
    undo_buttons, teachers = [], {}
    for number, entry in enumerate(page.entries, page.number * PAGE_SIZE + 1):
        when = datetime.fromtimestamp(entry.lesson.created_at, ZoneInfo(timezone))
        name = _teacher(t, entry)
        parts.append(
            Markup("\n{}. {}\n<i>{} · {:%Y-%m-%d %H:%M}</i>").format(number, _lesson(t, entry), inert(name), when)
        )
        undo_buttons.append(button(t.plain("Undo {number}", number=number), "undo", entry.id, layer, page.number))
        teachers[entry.lesson.teacher_id] = button(t.plain("Undo all by {name}", name=name), "teacher", entry.id, layer)
    paging = [button(t.plain("‹ Newer"), "history", layer, page.number - 1)] if page.number else []
    paging += [button(t.plain("Older ›"), "history", layer, page.number + 1)] if page.has_more else []
    rows = [undo_buttons[:3], undo_buttons[3:], *([teacher] for teacher in teachers.values()), paging]
    return Reply(lines(*parts), [row for row in rows if row])


def confirm_undo_teacher(t: Translator, entry: Entry, lessons: int, layer: str) -> Reply:
    question = t.counted(
        "Undo the {number} item that {name} taught?",
        "Undo all {number} items that {name} taught?",
        lessons,
        name=inert(_teacher(t, entry)),
    )
    yes = button(t.plain("Yes, undo them"), "teacher", entry.id, layer, "yes")
    return Reply(question, [[yes, button(t.plain("Cancel"), "history", layer, 0)]])


def _move(t: Translator, move: Move) -> Markup:
    before, after = (f"#{place:,}" if place else t("unranked") for place in (move.before, move.after))
    return Markup("· {}: {} → {}").format(inert(clipped(move.term, 30)), before, after)


def _lesson(t: Translator, entry: Entry) -> Markup:
    if entry.lesson.source is not None:
        source = inert(clipped(entry.lesson.source, 60))
        return t.counted(
            "📄 {source}, {number:,} example", "📄 {source}, {number:,} examples", entry.size, source=source
        )
    label = cast(Label, entry.label)
    line = Markup("{} {}: {}").format(FACES[label], label_name(t, label), inert(clipped(entry.text, 80)))
    return line if entry.active else line + " " + t("(since relabelled)")


def _teacher(t: Translator, entry: Entry) -> str:
    if entry.lesson.teacher_id is None:
        return t.plain("the command line")
    return clipped(entry.lesson.teacher_name or t.plain("someone since forgotten"), 30)
