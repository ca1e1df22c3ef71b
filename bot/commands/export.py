"""/export: a chat's examples as a file, sent in private."""

from telegram.error import BadRequest, Forbidden

from moodbayes.chat.declarations import SLOW, ButtonAction, Command
from moodbayes.chat.formatting import (
    Reply,
    as_text,
    button,
    lines,
)
from moodbayes.chat.request import Request
from moodbayes.errors import Phrase, RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    exports,
)
from moodbayes.storage.schema import SENTIMENT, TAGS, ModelKey

_FORMATS = ("csv", "tsv", "xlsx", "jsonl")


async def export(request: Request) -> None:
    words, actor, t = request.arguments.lower().replace(":", " ").split(), await request.actor(), request.t
    scope = request.scope("shared" if "shared" in words else "chat")
    actor.must_teach(scope)
    model = TAGS if {"tags", "tag", "分类"} & set(words) else SENTIMENT
    suffix = next((word for word in words if word in _FORMATS), "csv")
    if request.person is None:
        ask = t("Tap the button, so that I know whom to send it to. The chat won't see who you are.")
        await request.say(Reply(ask, [[button(t.plain("Send it to me"), "export", suffix, model)]]))
        return
    request.release_chat_lock()
    async with request.runtime.scratch_folder() as folder:
        path = folder / f"{'tags' if model == TAGS else 'examples'}.{suffix}"
        number = await request.runtime.serve_in_process(exports.export, ModelKey(scope, model), actor, path)
        if not number:
            raise RefusalError("Nothing has been taught here yet.")
        try:
            caption = _caption(t, number, request.about.title if request.about else request.chat.title)
            await request.runtime.outbox(request.bot, request.person.id).document(path, caption)
        except (Forbidden, BadRequest):
            raise RefusalError("I can't write to you. Start a private chat with me, then try again.") from None
    if not request.is_private:
        await request.tell(Phrase("I have sent you the file in private."))


def _caption(t: Translator, number: int, chat_title: str | None) -> Reply:
    size = t.counted("{number:,} example", "{number:,} examples", number)
    return Reply(lines(as_text(chat_title) if chat_title else None, size))


EXPORT = Command(
    name="export",
    handle=export,
    description=translatable("download what was taught: [tags]"),
    audience="admins",
    job="teaching",
    position=150,
    manages=True,
    cost=SLOW,
)
EXPORT_BUTTON = ButtonAction(name="export", handle=export, part_of="export", cost=SLOW, manages=True)
