"""/start and /help."""

from markupsafe import Markup

from moodbayes.chat.declarations import Audience, Command, UpdateAction
from moodbayes.chat.formatting import lines
from moodbayes.chat.request import Request
from moodbayes.errors import RefusalError, translatable


async def start(request: Request) -> None:
    t = request.t
    hello = t("👋 I tell whether a Chinese or English text is positive, neutral or negative.")
    if request.is_private:
        how = t("Send me any text. If I get it wrong, tap the right label or use /feedback, and I learn.")
    else:
        how = t("Reply to a message with /sentiment. I keep quiet until asked. An admin can change that in /settings.")
    await request.say(lines(hello, how, t("/help lists the commands. /privacy says what I keep.")))


async def show_help(request: Request) -> None:
    t, commands = request.t, request.runtime.features.commands
    headings: dict[Audience, Markup | None] = {
        "everyone": None,
        "admins": None if request.is_private else "\n" + t("<b>For admins</b>"),
    }
    if request.is_private and (await request.actor()).is_operator:
        headings["operators"] = "\n" + t("<b>For operators</b>")
    parts: list[str | None] = []
    for audience, heading in headings.items():
        listed = [(name, command) for name, command in commands.items() if command.audience == audience]
        parts += [
            heading if listed else None,
            *(Markup("/{} – {}").format(name, t(c.description)) for name, c in listed),
        ]
    tips = t(
        "A command works on a text you type after it, or on the message you reply to. "
        "Alone, /why explains your last verdict. Alone, /feedback corrects it. "
        "/feedback takes positive, neutral, negative, or pos, neg, +, -, 👍, 👎."
    )
    await request.say(lines(*parts, "", tips))


async def unknown_command(request: Request) -> None:
    raise RefusalError("I don't know that command. /help lists them.")


START = Command(name="start", handle=start, audience="unlisted", yields_to_host=True)
HELP = Command(
    name="help", handle=show_help, description=translatable("list the commands"), position=2000, yields_to_host=True
)
UNKNOWN_COMMAND = UpdateAction(name="unknown_command", handle=unknown_command)
