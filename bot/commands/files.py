"""A file sent in chat: a preview, and buttons to train on it, evaluate it or label it."""

import asyncio
import gc
import logging
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from time import monotonic

from markupsafe import Markup
from telegram import Document, Message
from telegram.constants import FileSizeLimit
from telegram.error import InvalidToken, NetworkError, RetryAfter, TelegramError

from moodbayes.chat.declarations import SLOW, ButtonAction, Command, UpdateAction, always
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
    clipped,
    label_name,
    lines,
)
from moodbayes.chat.messages import command_in, replied_to, sender_id
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.runtime import current_account
from moodbayes.chat.sending import retry
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.sentiment import SENTIMENTS, parse_sentiment
from moodbayes.commands.stats import report
from moodbayes.errors import RefusalError, translatable
from moodbayes.files import SCHEMES, ReadOptions
from moodbayes.locales import Translator
from moodbayes.services import (
    history,
    uploads,
)
from moodbayes.services.imports import Imported
from moodbayes.services.people import Actor
from moodbayes.services.uploads import Preview, Upload
from moodbayes.storage.schema import ModelKey

logger = logging.getLogger("moodbayes")

_PROGRESS_SECONDS = 4
_MAX_RESULT_BYTES = 50_000_000
_NO_FILES = (
    "The Bot API server did not serve a file. Run a self-hosted one with --local and let the bot read its folder "
    "under the same path, or set telegram.base_file_url."
)


async def preview(request: Request) -> None:
    actor = await request.actor()
    actor.must_teach(request.chat.id)
    message = request.message if request.message.document else replied_to(request.message)
    if not message or not message.document or (message is not request.message and request.arguments):
        raise RefusalError("Send a CSV, TSV, xlsx, JSON Lines or text file with /file and any flags as its caption.")
    request.release_chat_lock()
    async with _downloaded(request, message) as upload:
        found = await request.runtime.run_in_process(uploads.preview, upload)
    # As a reply to the file: a press then brings the file along, and nothing need be stored.
    reply = _preview_reply(request.t, upload.path.name, found, offer_shared=actor.is_operator and request.is_private)
    await request.outbox_answering(message).say(reply)


async def use_pressed(request: Request) -> None:
    use, actor = request.choice(0, ("train", "share", "evaluate", "classify")), await request.actor()
    actor.must_teach(request.scope("shared" if use == "share" else "chat"))
    message = replied_to(request.message)
    if not message or not message.document:
        raise RefusalError(STALE_BUTTON)
    # The examples are recorded as the teacher's own, for opt-outs and /forgetme.
    if use in ("train", "share") and sender_id(message) not in (actor.id, actor.person_id):
        raise RefusalError("Only whoever sent a file can train me with it.")
    request.release_chat_lock()
    await request.toast()
    async with _downloaded(request, message) as upload:
        await _with_progress(request, upload, _use(request, actor, use, upload))


async def _use(request: Request, actor: Actor, use: str, upload: Upload) -> Reply:
    runtime, t, key = request.runtime, request.t, ModelKey(request.scope("shared" if use == "share" else "chat"))
    if use == "evaluate":
        return _evaluated(t, await runtime.serve_in_process(uploads.evaluate, key, upload))
    if use == "classify":
        await request.outbox.document(await runtime.serve_in_process(uploads.classify, key, upload), Reply(""))
        return Reply(t("✅ I have added a verdict to every row, and kept nothing."))
    began = monotonic()
    done = await runtime.serve_in_process(uploads.train, key, actor, upload, request.receipt)
    if done.lesson_id and runtime.withdrawals.since(began, request.sender_id):
        with suppress(RefusalError):  # /forgetme may have removed it already.
            await runtime.write(history.undo, [key.scope], actor, done.lesson_id)
        raise RefusalError("You opted out or asked to be forgotten meanwhile, so I kept nothing of that file.")
    return _imported(t, done)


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
                    await request.outbox.edit(status, progress)
            shown = progress
    finally:
        await asyncio.wait([task])  # The file must outlive the work.
        if not task.cancelled():
            task.exception()  # Marks it as seen: a shutdown ends the worker, and that is no fault to log.
    await (request.outbox.edit(status, task.result()) if status else request.say(task.result()))


@asynccontextmanager
async def _downloaded(request: Request, message: Message) -> AsyncIterator[Upload]:
    document = message.document
    assert document
    if (document.file_size or 0) > FileSizeLimit.FILESIZE_DOWNLOAD:
        raise RefusalError("Telegram lets bots fetch files up to 20 MB. Split it, or use the command line.")
    command = command_in(message)
    options = _options(command.arguments if command else message.caption or "")
    name = re.sub(r"[^\w .()-]", "_", document.file_name or "").strip(". ")[-50:] or "file"
    async with request.runtime.scratch_folder() as folder:
        await asyncio.to_thread((folder / name).write_bytes, await _content(document))
        gc.collect(1)  # httpx leaves the download in a reference cycle.
        yield Upload(folder / name, options, None if current_account.get() is None else _MAX_RESULT_BYTES)


async def _content(document: Document) -> bytearray:
    try:
        file = await retry(document.get_file)
        try:
            return await retry(file.download_as_bytearray)
        except InvalidToken:  # How python-telegram-bot reports a 404, which a self-hosted server gives for any file.
            logger.error(_NO_FILES)
            raise RefusalError("I can't download files as I am set up. Please tell whoever runs me.") from None
    except (NetworkError, RetryAfter):
        raise RefusalError("Telegram did not hand me that file. Please send it again.") from None


def _options(caption: str) -> ReadOptions:
    """The command line's flags, as a phone types them; a bare label stands for --label."""
    if label := parse_sentiment(caption):
        return ReadOptions(label=label)
    typed = caption.translate(str.maketrans({"“": '"', "”": '"'}))
    given = {}
    for flag, value in re.findall(r'(?<!\S)(?:--|—|–)([A-Za-z-]+)[\s=]+("[^"]*"|\S+)', typed):
        given[flag.lower().replace("-", "_")] = value.strip('"')
    label = parse_sentiment(given.get("label", ""))
    known = given.keys() <= ReadOptions.__dataclass_fields__.keys() and given.get("scheme") in (None, *SCHEMES)
    if not known or ("label" in given and not label):
        raise RefusalError(
            "A caption takes --label, --text-column, --label-column, --encoding, --sheet, and --scheme ({schemes}).",
            schemes=", ".join(SCHEMES),
        )
    return ReadOptions(**given | {"label": label})


def _preview_reply(t: Translator, name: str, found: Preview, *, offer_shared: bool) -> Reply:
    parts: list[str | None] = [
        t.counted(
            "📄 <b>{name}</b>: {number:,} text",
            "📄 <b>{name}</b>: {number:,} texts",
            found.size,
            name=as_text(clipped(name, 80)),
        ),
        *(as_text(clipped(t.worded(note), 300)) for note in found.notes),
    ]
    samples = [
        Markup("{} {}").format(FACES[label] if label else "·", as_text(clipped(text, 80)))
        for text, label in found.samples
    ]
    parts.append(Markup("<blockquote>{}</blockquote>").format(lines(*samples)))
    classify = button(t.plain("Add verdicts"), "file", "classify")
    if found.unlabelled_because:
        parts.append(
            t(
                "I can't train or evaluate with it: {reason}",
                reason=as_text(clipped(t.worded(found.unlabelled_because), 1000)),
            )
        )
        parts.append(t("To add flags or a label, send the file again with them as its caption."))
        return Reply(lines(*parts), [[classify]])
    parts.append(" · ".join(f"{label_name(t, label)} {found.labels.get(label, 0):,}" for label in SENTIMENTS))
    parts.append(t("Nothing is stored unless you choose to train."))
    train = [button(t.plain("Train this chat"), "file", "train")]
    train += [button(t.plain("Train all chats"), "file", "share")] if offer_shared else []
    return Reply(lines(*parts), [train, [button(t.plain("Evaluate"), "file", "evaluate"), classify]])


def _imported(t: Translator, done: Imported) -> Reply:
    html = lines(
        t.counted(
            "✅ Learned and stored {number:,} example.", "✅ Learned and stored {number:,} examples.", done.learned
        ),
        t("Relabelled: {number:,}", number=done.relabelled) if done.relabelled else None,
        t("Skipped as known, repeated or blank: {number:,}", number=done.skipped) if done.skipped else None,
        t("Given several labels, of which the last stands: {number:,}", number=done.contradicted)
        if done.contradicted
        else None,
        t(
            "💡 They are all {label}, so they change few other verdicts yet. Send examples of another label too.",
            label=label_name(t, done.only_label).lower(),
        )
        if done.only_label
        else None,
    )
    return Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]] if done.lesson_id else [])


def _evaluated(t: Translator, figures: Report) -> Reply:
    flattered = t("⚠️ I was taught {number:,} of these, so the figures flatter me.", number=figures.learned)
    title = t("📊 <b>On this file</b>: {number:,} texts", number=figures.total)
    return Reply(lines(title, report(t, figures), flattered if figures.learned else None))


FILE = Command(
    name="file",
    handle=preview,
    description=translatable("train, evaluate or label a file"),
    audience="admins",
    position=140,
    cost=SLOW,
    reads_reply=always,
)
PRIVATE_FILE = UpdateAction(name="private_file", handle=preview, part_of="file", cost=SLOW)
USE_BUTTON = ButtonAction(name="file", handle=use_pressed, part_of="file", cost=SLOW, reads_reply=always)
