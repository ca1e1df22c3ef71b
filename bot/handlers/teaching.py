"""/feedback, /teach, the buttons under a verdict, and /review."""

from typing import get_args

from moodbayes.classifier.labels import LABELS, Label, parse_label
from moodbayes.errors import Phrase, RefusalError
from moodbayes.handlers import subjects
from moodbayes.handlers.request import Request
from moodbayes.replies import teaching as replies
from moodbayes.services import corrections, review
from moodbayes.services.people import Subject
from moodbayes.storage.schema import SHARED

_SUGGESTED = Phrase("Thanks. Your suggestion and its text are kept for a while, for an admin to /review.")


async def feedback(request: Request) -> None:
    label, typed = _label_and_text(request.arguments)
    await _correct(request, await subjects.pointed_at_or_last(request, typed), label)


async def label_pressed(request: Request) -> None:
    label = request.choice(1, LABELS)
    await _correct(request, await subjects.under_verdict(request, request.number(0)), label)


async def teach(request: Request) -> None:
    actor = await request.actor()
    actor.must_teach(request.scope("shared"))
    label, typed = _label_and_text(request.arguments)
    subject = await subjects.pointed_at_or_last(request, typed)
    done = await request.runtime.write(corrections.correct, SHARED, actor, subject, label, request.receipt)
    await request.say(replies.corrected(request.t, done, actor))


async def start_review(request: Request) -> None:
    item = await request.runtime.write(review.next_item, request.chat.id, await request.actor())
    await request.say(replies.review(request.t, item))


async def review_pressed(request: Request) -> None:
    kind, key = request.choice(0, get_args(review.Kind)), request.number(1)
    label = None if request.argument(2) == "skip" else request.choice(2, LABELS)
    runtime, chat_id, actor = request.runtime, request.chat.id, await request.actor()
    done = await runtime.write(review.decide, chat_id, actor, kind, key, label, request.receipt)
    item = await runtime.write(review.next_item, chat_id, actor)
    if done and done.subject.author_id != actor.id:
        # Someone else's text is now stored. That stays on record in the chat, and the queue moves on below it.
        await request.show(replies.corrected(request.t, done, actor, with_effects=False))
        await request.say(replies.review(request.t, item))
    else:
        await request.show(replies.review(request.t, item, done))


async def _correct(request: Request, subject: Subject, label: Label) -> None:
    actor, chat_id = await request.actor(), request.chat.id
    if actor.may_teach(chat_id):
        done = await request.runtime.write(corrections.correct, chat_id, actor, subject, label, request.receipt)
        await request.say(replies.corrected(request.t, done, actor))
    else:
        await request.runtime.write(corrections.suggest, chat_id, actor, subject, label, request.receipt)
        await request.tell(_SUGGESTED)


def _label_and_text(arguments: str) -> tuple[Label, str]:
    first, *rest = arguments.split(maxsplit=1) or [""]
    if label := parse_label(first):
        return label, "".join(rest)
    # Chinese puts no space after a colon or a comma.
    for mark in "：，":
        first, _, text = arguments.partition(mark)
        if label := parse_label(first):
            return label, text.strip()
    raise RefusalError(
        "Name a label first: positive, neutral or negative. For example /feedback negative, "
        "or /feedback positive followed by a text."
    )
