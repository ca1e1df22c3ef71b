"""A verdict, and the reasons for it."""

from markupsafe import Markup

from moodbayes.classifier.labels import LABELS
from moodbayes.classifier.model import Verdict
from moodbayes.locales import Translator
from moodbayes.replies.parts import (
    FACES,
    Reply,
    brief,
    button,
    chosen,
    clipped,
    inert,
    label_name,
    lacks_evidence,
    lines,
    percent,
)
from moodbayes.services.verdicts import Explanation, Judgement, Reason

_MARKED_LENGTH = 700
_REASONS_SHOWN = 8
_SENTENCES_SHOWN = 8
_NOTICEABLE = 0.005


def headline(t: Translator, verdict: Verdict) -> Markup:
    face, label, share = FACES[verdict.label], label_name(t, verdict.label), percent(verdict.confidence)
    if verdict.taught:
        return t("{face} <b>{label}</b> · as I was taught", face=face, label=label)
    if lacks_evidence(verdict):
        return t("🤔 <b>Unsure</b> · leaning {label}, but I have little to go on", label=label.lower())
    if verdict.unsure:
        return t("🤔 <b>Unsure</b> · leaning {label}, {share}", label=label.lower(), share=share)
    return Markup("{} <b>{}</b> · {}").format(face, label, share)


def summary(t: Translator, judged: Judgement) -> Markup:
    words = Markup(", ").join(inert(clipped(word, 30)) for word in judged.words)
    return lines(
        headline(t, judged.verdict),
        t("Key words: {words}", words=words) if words and not lacks_evidence(judged.verdict) else None,
    )


def verdict(t: Translator, judged: Judgement, message_id: int) -> Reply:
    """The ticked button confirms; the others correct."""
    sure = None if judged.verdict.unsure else judged.verdict.label
    row = [button(chosen(label_name(t, label), label == sure), "label", message_id, label) for label in LABELS]
    return Reply(summary(t, judged), [row] if judged.may_keep else [])


def why(t: Translator, why: Explanation) -> Reply:
    reasons = [reason for reason in why.reasons[:_REASONS_SHOWN] if abs(reason.weight) >= _NOTICEABLE]
    parts: list[str | None] = [headline(t, why.verdict), _marked(why.text, reasons)]
    if why.verdict.taught:
        parts.append(t("By its words alone: {verdict}", verdict=brief(t, why.scored)))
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
            parts.append(Markup("{} {} ({})").format(face, inert(clipped(sentence, 60)), brief(t, judged)))
        parts.append("…" if why.sentences[_SENTENCES_SHOWN:] else None)
    return Reply(lines(*parts))


def _marked(text: str, reasons: list[Reason]) -> Markup:
    """The text with words for the verdict in bold and words against it in italics."""
    marked, done = Markup(), 0
    for reason in sorted(reason for reason in reasons if reason.end <= _MARKED_LENGTH):
        style = Markup("<b><u>{}</u></b>" if reason.weight > 0 else "<i><u>{}</u></i>")
        marked += inert(text[done : reason.start]) + style.format(inert(reason.word))
        done = reason.end
    rest = inert(text[done:_MARKED_LENGTH]) + ("…" if text[_MARKED_LENGTH:] else "")
    return Markup("<blockquote>{}</blockquote>").format(marked + rest)


def _weight(t: Translator, reason: Reason, base_is_starter: bool) -> Markup:
    base = t("starter") if base_is_starter else t("shared model")
    if abs(reason.chat) < _NOTICEABLE:
        source = base
    elif abs(reason.base) < _NOTICEABLE:
        source = t("this chat")
    else:
        source = Markup("{} {:+.2f}, {} {:+.2f}").format(base, reason.base, t("this chat"), reason.chat)
    return Markup("<code>{:+.2f}</code> {} · {}").format(reason.weight, inert(clipped(reason.word, 30)), source)
