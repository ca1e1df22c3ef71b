"""Files in chat: a preview with choices for one that comes in, and /export."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from telegram import Message
from telegram.constants import FileSizeLimit
from telegram.error import BadRequest, Forbidden, NetworkError, RetryAfter, TelegramError

from moodbayes.classifier.labels import parse_label
from moodbayes.errors import Phrase, RefusalError
from moodbayes.files import SCHEMES, ReadOptions
from moodbayes.handlers.messages import command_in, replied_to, sender_id, topic_of
from moodbayes.handlers.outbox import Outbox, persist
from moodbayes.handlers.request import STALE_BUTTON, Request
from moodbayes.replies import files as replies
from moodbayes.replies.parts import Reply, button
from moodbayes.services import exports, history, uploads
from moodbayes.services.people import Actor
from moodbayes.services.uploads import Upload

DATA_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson")
_EXPORT_FORMATS = ("csv", "tsv", "xlsx", "jsonl")
_PROGRESS_SECONDS = 4


async def preview(request: Request) -> None:
    actor = await request.actor()
    actor.must_teach(request.chat.id)
    message = request.message if request.message.document else replied_to(request.message)
    if not message or not message.document or (message is not request.message and request.arguments):
        raise RefusalError("Send a CSV, TSV, xlsx, JSON Lines or text file with /file and any flags as its caption.")
    request.step_aside()
    async with _downloaded(message) as upload:
        found = await request.runtime.apart(uploads.preview, upload)
    # As a reply to the file: a press then brings the file along, and nothing need be stored.
    reply = replies.preview(request.t, upload.path.name, found, offer_shared=actor.is_operator and request.is_private)
    await Outbox(request.bot, request.chat.id, topic_of(message), message.message_id).say(reply)


async def use_pressed(request: Request) -> None:
    use, actor = request.choice(0, ("train", "share", "evaluate", "classify")), await request.actor()
    actor.must_teach(request.scope("shared" if use == "share" else "chat"))
    message = replied_to(request.message)
    if not message or not message.document:
        raise RefusalError(STALE_BUTTON)
    # The examples are recorded as the teacher's own, for opt-outs and /forgetme.
    if use in ("train", "share") and sender_id(message) != actor.id:
        raise RefusalError("Only whoever sent a file can train me with it.")
    request.step_aside()
    await request.toast()
    async with _downloaded(message) as upload:
        await _with_progress(request, upload, _use(request, actor, use, upload))


async def export(request: Request) -> None:
    words, actor, t = request.arguments.lower().replace(":", " ").split(), await request.actor(), request.t
    scope = request.scope("shared" if "shared" in words else "chat")
    actor.must_teach(scope)
    suffix = next((word for word in words if word in _EXPORT_FORMATS), "csv")
    if request.person is None:
        ask = t("Tap the button, so that I know whom to send it to. The chat won't see who you are.")
        await request.say(Reply(ask, [[button(t.plain("Send it to me"), "export", suffix)]]))
        return
    request.step_aside()
    with TemporaryDirectory(prefix="moodbayes-") as folder:
        path = Path(folder, f"examples.{suffix}")
        number = await request.runtime.serve_apart(exports.export, scope, actor, path)
        if not number:
            raise RefusalError("Nothing has been taught here yet.")
        try:
            caption = replies.exported(t, number, request.chat.title)
            await _send(Outbox(request.bot, request.person.id), path, caption)
        except (Forbidden, BadRequest):
            raise RefusalError("I can't write to you. Start a private chat with me, then try again.") from None
    if not request.is_private:
        await request.tell(Phrase("I have sent you the file in private."))


async def _use(request: Request, actor: Actor, use: str, upload: Upload) -> Reply:
    runtime, t, scope = request.runtime, request.t, request.scope("shared" if use == "share" else "chat")
    if use == "evaluate":
        return replies.evaluated(t, await runtime.serve_apart(uploads.evaluate, scope, upload))
    if use == "classify":
        await _send(request.outbox, await runtime.serve_apart(uploads.classify, scope, upload), Reply(""))
        return Reply(t("✅ I have added a verdict to every row, and kept nothing."))
    began = monotonic()
    done = await runtime.serve_apart(uploads.train, scope, actor, upload, request.receipt)
    if done.lesson_id and runtime.withdrawals.since(began, actor.id):
        with suppress(RefusalError):  # /forgetme may have come just late enough to remove it already.
            await runtime.write(history.undo, [scope], actor, done.lesson_id)
        raise RefusalError("You opted out or asked to be forgotten meanwhile, so I kept nothing of that file.")
    return replies.imported(t, done)


async def _with_progress(request: Request, upload: Upload, work: Awaitable[Reply]) -> None:
    """Quick work just answers. Slow work keeps one message up to date, which becomes the answer."""
    task, status, shown = asyncio.ensure_future(work), None, None
    try:
        while not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
            progress = Reply(request.t("⏳ Working: {rows:,} rows so far", rows=upload.rows_done()))
            with suppress(TelegramError):  # The result is owed even if the progress cannot be sent.
                if not status:
                    status = await request.say(progress)
                elif progress != shown:
                    await request.outbox.edit(status.message_id, progress)
            shown = progress
    finally:
        await asyncio.wait([task])  # The file must outlive the work.
    await (request.outbox.edit(status.message_id, task.result()) if status else request.say(task.result()))


@asynccontextmanager
async def _downloaded(message: Message) -> AsyncIterator[Upload]:
    document = message.document
    assert document
    if (document.file_size or 0) > FileSizeLimit.FILESIZE_DOWNLOAD:
        raise RefusalError("Telegram lets bots fetch files up to 20 MB. Split it, or use the command line.")
    command = command_in(message)
    options = _options(command.arguments if command else message.caption or "")
    name = re.sub(r"[^\w .()-]", "_", document.file_name or "").strip(". ")[-50:] or "file"
    with TemporaryDirectory(prefix="moodbayes-") as folder:
        try:
            content = await persist((await persist(document.get_file)).download_as_bytearray)
        except (NetworkError, RetryAfter):
            raise RefusalError("Telegram did not hand me that file. Please send it again.") from None
        await asyncio.to_thread(Path(folder, name).write_bytes, content)
        yield Upload(Path(folder, name), options)


def _options(caption: str) -> ReadOptions:
    """The command line's flags, as a phone types them; a bare label stands for --label."""
    if label := parse_label(caption):
        return ReadOptions(label=label)
    typed = caption.translate(str.maketrans({"“": '"', "”": '"'}))
    given = {}
    for flag, value in re.findall(r'(?<!\S)(?:--|—|–)([A-Za-z-]+)[\s=]+("[^"]*"|\S+)', typed):
        given[flag.lower().replace("-", "_")] = value.strip('"')
    label = parse_label(given.get("label", ""))
    known = given.keys() <= ReadOptions.__dataclass_fields__.keys() and given.get("scheme") in (None, *SCHEMES)
    if not known or ("label" in given and not label):
        raise RefusalError(
            "A caption takes --label, --text-column, --label-column, --encoding, --sheet, and --scheme ({schemes}).",
            schemes=", ".join(SCHEMES),
        )
    return ReadOptions(**given | {"label": label})


async def _send(outbox: Outbox, path: Path, caption: Reply) -> None:
    if path.stat().st_size > FileSizeLimit.FILESIZE_UPLOAD:
        raise RefusalError("The result is over Telegram's limit of 50 MB. Use the command line for it.")
    await outbox.document(path.name, await asyncio.to_thread(path.read_bytes), caption)
