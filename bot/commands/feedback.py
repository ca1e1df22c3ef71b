"""/feedback, /teach and the buttons under a verdict."""

from typing import NamedTuple

from markupsafe import Markup

from moodbayes.chat import targets
from moodbayes.chat.declarations import ButtonAction, Command, always
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
    clipped,
    label_name,
    lines,
    quoted,
    verdict_phrase,
)
from moodbayes.chat.messages import command_in, replied_to, sender_id, subject_of
from moodbayes.chat.request import LAYERS, STALE_BUTTON, Request
from moodbayes.chat.targets import UnclearTargetError
from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS, is_everyday_word, parse_sentiment
from moodbayes.errors import Phrase, RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    corrections,
)
from moodbayes.services.corrections import Correction, Move
from moodbayes.services.people import Actor, Subject
from moodbayes.storage.schema import SHARED, ModelKey

_SUGGESTED = Phrase("Thanks. Your suggestion and its text are kept for a while, for an admin to review.")


class _Typed(NamedTuple):
    label: Label
    text: str
    may_be_all_text: bool = False
    """As in "good job on the release"."""


async def feedback(request: Request) -> None:
    await _teach_as_typed(request, "chat")


async def teach(request: Request) -> None:
    (await request.actor()).must_teach(request.scope("shared"))
    await _teach_as_typed(request, "shared")


async def label_pressed(request: Request) -> None:
    label = request.choice(1, SENTIMENTS)
    await _correct(request, "chat", await targets.under_verdict(request, request.number(0)), label)


async def reading_pressed(request: Request) -> None:
    """The question replies to the command, so the press brings that along and nothing need be stored."""
    layer, label = request.choice(0, LAYERS), request.choice(1, SENTIMENTS)
    message = replied_to(request.message)
    command = command_in(message) if message and not message.edit_date else None
    if not (message and command):
        raise RefusalError(STALE_BUTTON)
    actor = await request.actor()
    if sender_id(message) not in (actor.id, actor.person_id):
        raise RefusalError("That question is for whoever sent the command.")
    text = command.arguments if request.choice(2, ("all", "rest")) == "all" else _parse(command.arguments).text
    await _correct(request, layer, Subject(text, actor.id), label, in_place=True)


async def _teach_as_typed(request: Request, layer: str) -> None:
    typed = _parse(request.arguments)
    if typed.may_be_all_text:
        await request.say(_which_reading(request.t, layer, request.arguments, typed))
        return
    try:
        subject = await targets.pointed_at_or_last(request, typed.text)
    except UnclearTargetError as unclear:
        if layer != "chat":
            raise
        # As a reply to the thread's first message, a press brings that along.
        answering = unclear.first_in_thread if subject_of(unclear.first_in_thread) else None
        await request.outbox_answering(answering or request.message).say(_which_text(request.t, unclear, typed.label))
    else:
        await _correct(request, layer, subject, typed.label)


async def _correct(request: Request, layer: str, subject: Subject, label: Label, *, in_place: bool = False) -> None:
    actor, scope, write = await request.actor(), request.scope(layer), request.runtime.write
    if actor.may_teach(scope) or layer == "shared":
        done = await write(corrections.correct, ModelKey(scope), actor, subject, label, request.receipt)
        await request.announce(done)
        await (request.show if in_place else request.say)(corrected(request.t, done, actor))
    else:
        await write(corrections.suggest, scope, actor, subject, label, request.receipt)
        await request.tell(_SUGGESTED)


def _parse(arguments: str) -> _Typed:
    if typed := _label_and_text(arguments):
        return typed
    raise RefusalError(
        "Name a label first: positive, neutral or negative. For example /feedback negative, "
        "or /feedback positive followed by a text."
    )


def _label_and_text(arguments: str) -> _Typed | None:
    # Chinese puts no space after a colon or a comma.
    for separator in (None, "：", "，"):
        first, *rest = arguments.split(separator, maxsplit=1) or [""]
        if label := parse_sentiment(first):
            text, has_colon = "".join(rest).strip(), separator == "：" or first.endswith((":", "："))
            return _Typed(label, text, bool(text) and is_everyday_word(first) and not has_colon)
    return None


def _is_label_alone(arguments: str) -> bool:
    typed = _label_and_text(arguments)
    return typed is not None and not typed.text


def corrected(t: Translator, done: Correction, teacher: Actor, *, with_effects: bool = True) -> Reply:
    label, text = label_name(t, done.label).lower(), quoted(done.subject.text, 120)
    if done.lesson_id is None:
        return Reply(lines(t("I already have that as <b>{label}</b>, so nothing changed.", label=label), text))
    words = Markup(", ").join(as_text(clipped(word, 30)) for word in done.words)
    effects = lines(
        t("I had said: {verdict}", verdict=verdict_phrase(t, done.before)),
        t("These now point to {label}: {words}", label=label, words=words) if words else None,
        None if done.after.label == done.label else t("Texts that are only similar will take a few more corrections."),
        *(_move(t, move) for move in done.moves),
    )
    html = lines(
        t("✅ Learned as <b>{label}</b>", label=label),
        text,
        effects if with_effects else None,
        stored_notice(t, done, teacher),
    )
    return Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]])


def stored_notice(t: Translator, done: Correction, teacher: Actor) -> Markup:
    if done.scope == SHARED:
        return t("The text is now stored in the shared model, which every chat uses.")
    if (
        done.subject.author_id in (teacher.id, teacher.person_id) or done.scope > 0
    ):  # Only private chats have ids above 0.
        return t("The text is now stored, for this chat only.")
    return t(
        "{teacher} taught me this message, so its text is now stored, for this chat only. "
        "Its author can erase it with /forgetme.",
        teacher=as_text(clipped(teacher.name, 40)),
    )


def _move(t: Translator, move: Move) -> Markup:
    word = as_text(clipped(move.word, 30))
    if move.before is None:
        return t("“{word}” enters the ranking of telling words at #{after:,}.", word=word, after=move.after)
    return t(
        "“{word}” rose in the ranking of telling words, from #{before:,} to #{after:,}.",
        word=word,
        before=move.before,
        after=move.after,
    )


def _which_reading(t: Translator, layer: str, arguments: str, typed: _Typed) -> Reply:
    word = as_text(arguments.removesuffix(typed.text).strip())
    question = t("Is “{word}” the label, or part of the text? I have learned nothing yet.", word=word)
    readings = [("rest", typed.text, typed.label), *(("all", arguments, label) for label in SENTIMENTS)]
    buttons = [
        [button(f"{FACES[label]} {label_name(t, label)} · {clipped(text, 30)}", "reading", layer, label, part)]
        for part, text, label in readings
    ]
    return Reply(lines(question, quoted(arguments)), buttons)


def _which_text(t: Translator, unclear: UnclearTargetError, label: Label) -> Reply:
    parts: list[str] = [t(unclear.template) + " " + t("I have learned nothing yet.")]
    buttons, name = [], label_name(t, label)
    if last := unclear.last:
        parts += [t("Your last verdict was on:"), quoted(last.text)]
        buttons.append([button(t.plain("{label}: that text", label=name), "label", last.message_id, label)])
    if (first := unclear.first_in_thread) and subject_of(first) and not command_in(first):
        buttons.append([button(t.plain("{label}: the first message", label=name), "label", first.message_id, label)])
    return Reply(lines(*parts), buttons)


FEEDBACK = Command(
    name="feedback",
    handle=feedback,
    description=translatable("correct a verdict: LABEL [TEXT]"),
    position=20,
    reads_reply=_is_label_alone,
)
TEACH = Command(
    name="teach",
    handle=teach,
    description=translatable("teach every chat: LABEL [TEXT]"),
    audience="operators",
    job="teaching",
    reads_reply=_is_label_alone,
)
LABEL_BUTTON = ButtonAction(name="label", handle=label_pressed, part_of="feedback", reads_reply=always)
READING_BUTTON = ButtonAction(name="reading", handle=reading_pressed, reads_reply=always)
