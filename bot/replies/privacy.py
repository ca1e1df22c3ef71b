"""What is kept, and what was erased."""

from moodbayes.locales import Translator
from moodbayes.replies.parts import Reply, button, lines
from moodbayes.services.privacy import DAYS_AFTER_REMOVAL, TALLY_DAYS, Erased


def policy(t: Translator, retention_hours: int, user_id: int | None, opted_out: bool | None) -> Reply:
    """`opted_out` is None in a group, where the buttons are for everyone and nobody's choice is shown."""
    html = lines(
        t("🔒 <b>What I keep</b>"),
        t("· Messages I only watch: no text and no names. Each chat's totals by mood: {days} days.", days=TALLY_DAYS),
        t(
            "· Texts sent for a verdict, and suggestions: {hours} hours, with their sender's id, "
            "so that they can be corrected.",
            hours=retention_hours,
        ),
        t(
            "· Texts I am taught, with their author's id and their teacher's id and name: until undone, "
            "or {days} days after I leave the group. They affect only the chat that taught them.",
            days=DAYS_AFTER_REMOVAL,
        ),
        t("Whoever runs this bot can read what I keep."),
        "",
        t(
            "Opt out, and I neither tally, keep nor learn your messages, in any chat. "
            "/forgetme erases what I already have."
        ),
        t("<b>You have opted out.</b>") if opted_out else None,
        t("Your id: <code>{id}</code>", id=user_id) if opted_out is not None else None,
    )
    row = [] if opted_out else [button(t.plain("Opt out"), "privacy", "optout")]
    row += [] if opted_out is False else [button(t.plain("Opt back in"), "privacy", "optin")]
    return Reply(html, [row])


def confirm_forgetting(t: Translator, user_id: int) -> Reply:
    question = t(
        "Erase everything I have of yours, in every chat? I will unlearn your messages and the files you imported, "
        "and forget your id and name. This cannot be undone."
    )
    return Reply(question, [[button(t.plain("Yes, erase everything"), "forget", user_id)]])


def forgotten(t: Translator, erased: Erased) -> Reply:
    return Reply(
        t(
            "🧹 Done. Examples unlearned and erased: {examples:,}. Recent texts erased: {pending:,}. "
            "To keep me from storing new ones, opt out in /privacy.",
            examples=erased.examples,
            pending=erased.pending,
        )
    )
