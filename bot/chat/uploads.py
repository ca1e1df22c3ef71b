"""Working on a file that was sent in chat: fetching it, showing progress, and asking what it leaves open."""

import asyncio
import gc
import logging
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from telegram import Document, Message
from telegram.constants import FileSizeLimit
from telegram.error import InvalidToken, NetworkError, RetryAfter, TelegramError

from moodbayes.chat.file_options import Picks, choices_in, question, read_options
from moodbayes.chat.formatting import Reply
from moodbayes.chat.messages import command_in, replied_to, sender_id
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.runtime import current_account
from moodbayes.chat.sending import Outbox, delivered, retry
from moodbayes.errors import RefusalError
from moodbayes.files import FileError
from moodbayes.services.people import Actor
from moodbayes.services.uploads import Upload

logger = logging.getLogger("moodbayes")

T = TypeVar("T")
_PROGRESS_SECONDS = 4
_MAX_RESULT_BYTES = 50_000_000
_NO_FILES = (
    "The Bot API server did not serve a file. Run a self-hosted one with --local and let the bot read its folder "
    "under the same path, or set telegram.base_file_url."
)


class FileJob:
    """Answers go out as replies to the file. A press on one then brings the file along, and nothing need be stored."""

    def __init__(self, request: Request, message: Message | None, picks: Picks) -> None:
        if not message or not message.document:
            raise RefusalError(STALE_BUTTON)
        self._request, self.message, self.document, self.picks = request, message, message.document, picks
        self.outbox: Outbox = request.outbox_answering(message)
        self._status: int | None = None

    @classmethod
    def of_press(cls, request: Request, picks: Picks) -> "FileJob":
        return cls(request, replied_to(request.message), picks)

    def must_be_from(self, actor: Actor) -> None:
        """What is learned from a file is recorded as its sender's, for opt-outs and /forgetme."""
        if sender_id(self.message) not in (actor.id, actor.person_id):
            raise RefusalError("Only whoever sent a file can train me with it.")

    @asynccontextmanager
    async def fetched(self, *action: str) -> AsyncIterator[Upload]:
        """What the file leaves open ends the block with a question, whose answers press `action` again."""
        if (self.document.file_size or 0) > FileSizeLimit.FILESIZE_DOWNLOAD:
            raise RefusalError("Telegram lets bots fetch files up to 20 MB. Zip or split it, or use the command line.")
        request, command = self._request, command_in(self.message)
        options, since = read_options(command.arguments if command else self.message.caption or "", self.picks)
        name = re.sub(r"[^\w .()-]", "_", self.document.file_name or "").strip(". ")[-50:] or "file"
        request.release_chat_lock()
        await request.toast()
        try:
            async with request.runtime.scratch_folder() as folder:
                await asyncio.to_thread((folder / name).write_bytes, await _content(self.document))
                gc.collect(1)  # httpx leaves the download in a reference cycle.
                yield Upload(
                    folder / name, options, since, None if current_account.get() is None else _MAX_RESULT_BYTES
                )
        except FileError as error:
            await self.answer(question(request.t, choices_in(error), self.picks, *action))
        except Exception:
            if self._status:
                await delivered(self.answer(Reply(request.t("I stopped working on this file."))))
            raise

    async def with_progress(self, upload: Upload, work: Awaitable[T]) -> T:
        """Slow work keeps one message up to date, which `answer` then replaces."""
        task, shown = asyncio.ensure_future(work), None
        try:
            while not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                progress = Reply(self._request.t("⏳ Working: {rows:,} rows so far", rows=upload.rows_done()))
                with suppress(TelegramError):  # The result is owed even if the progress cannot be sent.
                    if not self._status:
                        self._status = await self.outbox.say(progress)
                    elif progress != shown:
                        await self.outbox.edit(self._status, progress)
                shown = progress
        finally:
            await asyncio.wait([task])  # The file must outlive the work.
            if not task.cancelled():
                task.exception()  # Marks it as seen: a shutdown ends the worker, and that is no fault to log.
        return task.result()

    async def answer(self, reply: Reply) -> None:
        status, self._status = self._status, None
        await (self.outbox.edit(status, reply) if status else self.outbox.say(reply))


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
