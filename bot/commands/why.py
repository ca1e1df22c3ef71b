"""/why: the words that decided a verdict."""

from operator import not_

from markupsafe import Markup

from moodbayes.chat import targets
from moodbayes.chat.declarations import Command
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    clipped,
    label_name,
    lines,
    verdict_phrase,
)
from moodbayes.chat.messages import subject_of
from moodbayes.chat.request import Request
from moodbayes.commands.verdicts import answer, headline
from moodbayes.errors import translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    verdicts,
)
from moodbayes.services.people import Subject
from moodbayes.services.reasons import Reason
from moodbayes.services.verdicts import Explanation

_MARKED_LENGTH = 700
_REASONS_SHOWN = 8
_SENTENCES_SHOWN = 8
_NOTICEABLE = 0.005


async def why(request: Request) -> None:
    """This is a verdict too: a /feedback after it means this text."""
    try:
        subject = await targets.pointed_at_or_last(request, request.arguments)
    except targets.UnclearTargetError as unclear:
        # The answer shows its text and teaches nothing, so here a guess does no harm.
        guess = (
            Subject(unclear.last.text, unclear.last.author_id) if unclear.last else subject_of(unclear.first_in_thread)
        )
        if guess is None:
            raise
        subject = guess
    explanation = await request.runtime.read(verdicts.explain, request.model, subject.text)
    await answer(request, subject, reply=_reply(request.t, explanation))


def _reply(t: Translator, why: Explanation) -> Reply:
    reasons = [reason for reason in why.reasons[:_REASONS_SHOWN] if abs(reason.weight) >= _NOTICEABLE]
    parts: list[str | None] = [headline(t, why.verdict), _marked(why.text, reasons)]
    if why.verdict.taught:
        parts.append(t("By its words alone: {verdict}", verdict=verdict_phrase(t, why.scored)))
    if reasons:
        label, rival = label_name(t, why.scored.label).lower(), label_name(t, why.rival).lower()
        parts.append(t("Weights: <b>+</b> for {label}, <i>−</i> for {rival}", label=label, rival=rival))
        parts += [_weight(t, reason, why.base_is_starter) for reason in reasons]
    else:
        parts.append(t("I know none of these words yet. /feedback teaches me."))
    if why.sentences:
        parts += ["", t("<b>By sentence</b>")]
        for sentence, judged in why.sentences[:_SENTENCES_SHOWN]:
            face = "🤔" if judged.unsure else FACES[judged.label]
            parts.append(Markup("{} {} ({})").format(face, as_text(clipped(sentence, 60)), verdict_phrase(t, judged)))
        parts.append("…" if why.sentences[_SENTENCES_SHOWN:] else None)
    return Reply(lines(*parts))


def _marked(text: str, reasons: list[Reason]) -> Markup:
    """The text with words for the verdict in bold and words against it in italics."""
    marked, done = Markup(), 0
    for reason in sorted(reason for reason in reasons if reason.end <= _MARKED_LENGTH):
        style = Markup("<b><u>{}</u></b>" if reason.weight > 0 else "<i><u>{}</u></i>")
        marked += as_text(text[done : reason.start]) + style.format(as_text(reason.word))
        done = reason.end
    rest = as_text(text[done:_MARKED_LENGTH]) + ("…" if text[_MARKED_LENGTH:] else "")
    return Markup("<blockquote>{}</blockquote>").format(marked + rest)


def _weight(t: Translator, reason: Reason, base_is_starter: bool) -> Markup:
    base = t("starter") if base_is_starter else t("shared model")
    if abs(reason.chat) < _NOTICEABLE:
        source = base
    elif abs(reason.base) < _NOTICEABLE:
        source = t("this chat")
    else:
        source = Markup("{} {:+.2f}, {} {:+.2f}").format(base, reason.base, t("this chat"), reason.chat)
    return Markup("<code>{:+.2f}</code> {} · {}").format(reason.weight, as_text(clipped(reason.word, 30)), source)


WHY = Command(
    name="why", handle=why, description=translatable("show which words decided"), position=30, reads_reply=not_
)
