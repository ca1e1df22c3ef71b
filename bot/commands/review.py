"""/review: members' suggestions and doubtful texts, one tap each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import get_args

from cachetools import TTLCache
from markupsafe import Markup

from moodbayes.chat.declarations import ButtonAction, Command
from moodbayes.chat.formatting import (
    Button,
    Reply,
    as_text,
    button,
    clipped,
    label_name,
    lines,
    quoted,
    verdict_phrase,
)
from moodbayes.chat.request import Request
from moodbayes.chat.staff import tell_chat
from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.feedback import corrected
from moodbayes.errors import translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    review,
)
from moodbayes.services.corrections import Correction
from moodbayes.services.people import Actor
from moodbayes.services.review import Item


@dataclass
class _Announced:
    chats: TTLCache[int, bool] = field(default_factory=lambda: TTLCache(4096, 86400))


async def start_review(request: Request) -> None:
    item = await request.runtime.read(review.next_item, request.about_id, await request.actor())
    await request.say(_reply(request.t, item))


async def review_pressed(request: Request) -> None:
    kind, key = request.choice(0, get_args(review.Kind)), request.number(1)
    label = None if request.argument(2) == "skip" else request.choice(2, SENTIMENTS)
    runtime, chat_id, actor = request.runtime, request.about_id, await request.actor()
    done = await runtime.write(review.decide, chat_id, actor, kind, key, label, request.receipt)
    await request.announce(done)
    item = await runtime.read(review.next_item, chat_id, actor)
    if done and request.about:
        await announce_stored(request, done, actor)
    if done and done.subject.author_id != actor.id and not request.about:
        # Someone else's text is now stored. That stays on record in the chat, and the queue moves on below it.
        await request.show(corrected(request.t, done, actor, with_effects=False))
        await request.say(_reply(request.t, item))
    else:
        await request.show(_reply(request.t, item, done))


async def announce_stored(request: Request, done: Correction, teacher: Actor) -> None:
    """That someone else's text is now stored. Once a day is enough, and quoting it would shame its author."""
    told = request.runtime.state(_Announced).chats
    if done.lesson_id and done.subject.author_id != teacher.id and done.scope not in told:
        told[done.scope] = True
        notice = translatable(
            "An admin is correcting my verdicts on messages from this chat. I store those texts, for this chat only. "
            "You can erase yours with /forgetme."
        )
        await tell_chat(request.runtime, request.bot, done.scope, lambda outbox, t: outbox.say(Reply(t(notice))))


def _reply(t: Translator, item: Item | None, last: Correction | None = None) -> Reply:
    """The next item, under a word on the one just taught, which announces that its text is stored."""
    stored = stored_line(t, last) if last else None
    if item is None:
        return Reply(lines(stored, t("Nothing is waiting for review.")))
    if item.votes:
        title = t("<b>Suggestion</b> ({waiting} waiting)", waiting=item.waiting)
        tallied = ", ".join(f"{label_name(t, label).lower()} ×{votes}" for label, votes in item.votes.items())
        suggested = t("Members say: {labels}", labels=tallied)
    else:
        title, suggested = t("<b>I was not sure of this one</b>"), None
    html = lines(
        stored, title, quoted(item.text, 800), t("I say: {verdict}", verdict=verdict_phrase(t, item.verdict)), suggested
    )
    buttons = choice_buttons(t, item.proposed, lambda name, choice: button(name, "review", item.kind, item.key, choice))
    return Reply(html, buttons)


def stored_line(t: Translator, done: Correction) -> Markup:
    text, label = as_text(clipped(done.subject.text, 60)), label_name(t, done.label).lower()
    return t("✅ Stored as {label}, for this chat only: {text}", label=label, text=text) + "\n"


def choice_buttons(t: Translator, proposed: Label, make: Callable[[str, str], Button]) -> list[list[Button]]:
    """`make` takes a button's text, and a label or "skip"."""
    accept = make(t.plain("✓ Accept: {label}", label=label_name(t, proposed).lower()), proposed)
    others = [make(label_name(t, label), label) for label in SENTIMENTS if label != proposed]
    return [[accept], [*others, make(t.plain("Skip"), "skip")]]


REVIEW = Command(
    name="review",
    handle=start_review,
    description=translatable("go through suggestions and doubtful texts"),
    audience="admins",
    job="teaching",
    position=110,
    manages=True,
)
REVIEW_BUTTON = ButtonAction(name="review", handle=review_pressed, part_of="review", manages=True)
