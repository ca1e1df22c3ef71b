"""/start and /help."""

import re

from markupsafe import Markup

from moodbayes.chat.declarations import Command, Purpose, UpdateAction
from moodbayes.chat.formatting import lines
from moodbayes.chat.request import Request
from moodbayes.commands.console import choose_group
from moodbayes.errors import RefusalError, translatable

_HEADINGS: dict[Purpose, str] = {
    "texts": translatable("One text"),
    "community": translatable("A whole group"),
    "teaching": translatable("Teaching me"),
    "other": translatable("Privacy and help"),
}


async def start(request: Request) -> None:
    t = request.t
    if request.is_private and (group := re.fullmatch("group([1-9][0-9]{,15})", request.arguments)):
        await choose_group(request, -int(group[1]))
        return
    hello = t("👋 I tell whether a Chinese or English text is positive, neutral or negative.")
    if request.is_private:
        how = t("Send me any text. If I get it wrong, tap the right label or use /feedback, and I learn.")
        how += "\n" + t(
            "Send a chat export or a file of reviews, or add me to a group, and I tell you what people complain about."
        )
    else:
        how = t("Reply to a message with /sentiment. I keep quiet until asked. An admin can change that in /settings.")
    await request.say(lines(hello, how, t("/help lists the commands. /privacy says what I keep.")))


async def show_help(request: Request) -> None:
    t, actor, parts = request.t, await request.actor(), list[str]()
    audiences = {"everyone": True, "admins": actor.is_admin, "operators": actor.is_operator and request.is_private}
    usable = {name: each for name, each in request.runtime.features.commands.items() if audiences.get(each.audience)}
    if not actor.is_admin and (await request.runtime.chat(request.chat.id)).mood_is_private:
        usable = {name: each for name, each in usable.items() if each.job != "community"}
    for job, heading in _HEADINGS.items():
        if listed := [
            Markup("/{} – {}").format(name, t(each.description)) for name, each in usable.items() if each.job == job
        ]:
            parts += [Markup("<b>{}</b>").format(t(heading)), *listed, ""]
    tips = t(
        "A command works on a text you type after it, or on the message you reply to. Alone, /why explains your "
        "last verdict. Alone, /feedback corrects it."
    )
    await request.say(lines(*parts, tips))


async def unknown_command(request: Request) -> None:
    raise RefusalError("I don't know that command. /help lists them.")


START = Command(name="start", handle=start, audience="unlisted", yields_to_host=True)
HELP = Command(
    name="help",
    handle=show_help,
    description=translatable("list the commands"),
    job="other",
    position=2000,
    yields_to_host=True,
)
UNKNOWN_COMMAND = UpdateAction(name="unknown_command", handle=unknown_command)
