"""/tag: a chat's own labels by subject."""

from markupsafe import Markup

from moodbayes.chat import targets
from moodbayes.chat.declarations import Command, always
from moodbayes.chat.formatting import Reply, as_text, button, lines, quoted
from moodbayes.chat.messages import replied_to
from moodbayes.chat.request import Request
from moodbayes.commands.feedback import stored_notice
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import tagging, tags
from moodbayes.services.tagging import NO_TAG

_TAGS_LISTED, _ENOUGH_EXAMPLES = 40, 10


async def tag(request: Request) -> None:
    runtime, t, chat_id, actor = request.runtime, request.t, request.about_id, await request.actor()
    actor.must_teach(chat_id)
    known = await runtime.read(tagging.sizes, chat_id)
    if not request.arguments:
        await request.say(_listed(t, known))
        return
    name, text = _name_and_text(request.arguments, known)
    if text and replied_to(request.message):
        raise RefusalError("As a reply, /tag takes only a name. Join its words, as in /tag late_delivery.")
    subject = await targets.pointed_at_or_last(request, text)
    done = await runtime.write(tags.teach, chat_id, actor, subject, name, request.receipt)
    await request.announce(done)
    shown = as_text(done.label)
    if done.lesson_id is None:
        await request.say(
            lines(
                t("I already have that as <b>{label}</b>, so nothing changed.", label=shown), quoted(subject.text, 120)
            )
        )
        return
    is_few = done.label != NO_TAG and known.get(done.label, 0) + 1 < _ENOUGH_EXAMPLES
    html = lines(
        t("✅ Texts like this get no tag") if done.label == NO_TAG else t("🏷 Tagged <b>{tag}</b>", tag=shown),
        quoted(subject.text, 120),
        t("About {number} examples make a tag reliable.", number=_ENOUGH_EXAMPLES) if is_few else None,
        stored_notice(t, done, actor),
    )
    await request.say(Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]]))


def _name_and_text(arguments: str, known: dict[str, int]) -> tuple[str, str]:
    """A name that came from a file may have several words.

    >>> _name_and_text("late flight three hours", {"Late Flight": 1}), _name_and_text("配送：太慢了", {})
    (('Late Flight', 'three hours'), ('配送', '太慢了'))
    """
    for name in sorted((name for name in known if " " in name), key=len, reverse=True):
        if f"{arguments} ".casefold().startswith(f"{name} ".casefold()):
            return name, arguments[len(name) :].strip()
    first, *rest = arguments.split(maxsplit=1)
    name = first.partition("：")[0]
    return name, arguments[len(name) + 1 :].strip() if name != first else "".join(rest)


def _listed(t: Translator, known: dict[str, int]) -> Markup:
    how = t(
        "Reply to a message with /tag and a name, such as billing, or put a text after the name. The name none "
        "takes a wrong tag off."
    )
    largest = sorted(known.items(), key=lambda each: -each[1])[:_TAGS_LISTED]
    names = (
        t.counted("🏷 {tag} · {number:,} example", "🏷 {tag} · {number:,} examples", number, tag=as_text(name))
        for name, number in largest
    )
    return lines(*names, "" if known else t("Tags sort messages by subject, beside their mood."), how)


TAG = Command(
    name="tag",
    handle=tag,
    description=translatable("teach a subject: NAME [TEXT]"),
    audience="admins",
    job="teaching",
    position=95,
    manages=True,
    reads_reply=always,
    yields_to_host=True,
)
