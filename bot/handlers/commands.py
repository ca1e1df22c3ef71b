"""Every command and button, and the help that lists them."""

from typing import Literal, NamedTuple

from markupsafe import Markup

from moodbayes.errors import RefusalError
from moodbayes.handlers import figures, files, history, privacy, settings, teaching, verdicts
from moodbayes.handlers.request import Handler, Request
from moodbayes.locales import translatable
from moodbayes.replies.parts import lines

Audience = Literal["everyone", "admins", "operators", "unlisted"]
SLOW = 10


class Action(NamedTuple):
    handle: Handler
    description: str = ""
    audience: Audience = "everyone"
    """Whom menus show it to. The services decide who may use it."""
    cost: int = 1
    """Against the sender's limit of requests."""


async def start(request: Request) -> None:
    t = request.t
    hello = t(
        "👋 I tell whether a Chinese or English text is positive, neutral or negative, and I learn when corrected."
    )
    if request.is_private:
        how = t("Send me any text. If I get it wrong, tap the right label under my answer.")
    else:
        how = t("Reply to a message with /sentiment. Otherwise I keep quiet, unless an admin changes /settings.")
    await request.say(lines(hello, how, t("/help lists the commands, and /privacy says what I keep.")))


async def show_help(request: Request) -> None:
    t, names = request.t, request.runtime.command_names
    is_operator = request.is_private and (await request.actor()).is_operator
    headings: dict[Audience, Markup | None] = {
        "everyone": None,
        "admins": None if request.is_private else "\n" + t("<b>For admins</b>"),
    }
    if is_operator:
        headings["operators"] = "\n" + t("<b>For operators</b>")
    parts: list[str | None] = []
    for audience, heading in headings.items():
        listed = [(name, COMMANDS[own]) for own, name in names.items() if COMMANDS[own].audience == audience]
        parts += [heading, *(Markup("/{} – {}").format(name, t(action.description)) for name, action in listed)]
    tips = t(
        "/sentiment, /why and /feedback work on a text you type after them or on the message you reply to. "
        "Alone, /why and /feedback mean your last verdict. "
        "Labels: positive, neutral, negative, or pos, neg, +, -, 👍, 👎."
    )
    await request.say(lines(*parts, "", tips))


async def unknown_command(request: Request) -> None:
    raise RefusalError("I don't know that command. /help lists them.")


COMMANDS = {
    "start": Action(start, audience="unlisted"),
    "sentiment": Action(verdicts.sentiment, translatable("judge a text")),
    "feedback": Action(teaching.feedback, translatable("correct a verdict: LABEL [TEXT]")),
    "why": Action(verdicts.why, translatable("show which words decided")),
    "mood": Action(figures.show_mood, translatable("chart the mood: day, week or month"), cost=SLOW),
    "features": Action(figures.features, translatable("rank the telling words: [LABEL] [N]"), cost=SLOW),
    "undo": Action(history.undo, translatable("take back what you taught last"), "admins"),
    "review": Action(teaching.start_review, translatable("go through suggestions and doubtful texts"), "admins"),
    "history": Action(history.show, translatable("see and undo what was taught"), "admins"),
    "stats": Action(figures.stats, translatable("see how accurate I am"), "admins", SLOW),
    "file": Action(files.preview, translatable("train, evaluate or label a file"), "admins", SLOW),
    "export": Action(files.export, translatable("get the taught examples as a file"), "admins", SLOW),
    "settings": Action(settings.settings, translatable("change how I behave here"), "admins"),
    "teach": Action(teaching.teach, translatable("teach every chat: LABEL [TEXT]"), "operators"),
    "privacy": Action(privacy.show, translatable("see what I keep, or opt out")),
    "forgetme": Action(privacy.forget_me, translatable("erase everything of yours"), cost=SLOW),
    "help": Action(show_help, translatable("list the commands")),
}

BUTTONS = {
    "label": Action(teaching.label_pressed),
    "review": Action(teaching.review_pressed),
    "undo": Action(history.undo_pressed),
    "history": Action(history.page_pressed),
    "teacher": Action(history.teacher_pressed),
    "features": COMMANDS["features"],
    "set": COMMANDS["settings"],
    "timezones": Action(settings.timezones_pressed),
    "file": Action(files.use_pressed, cost=SLOW),
    "export": COMMANDS["export"],
    "privacy": COMMANDS["privacy"],
    "forget": Action(privacy.forget_pressed, cost=SLOW),
}
