"""Runs one update's handler: in its chat's turn, within the sender's limit, and with failures explained."""

import logging
import time
from contextlib import suppress

from telegram import Bot, Update
from telegram.error import ChatMigrated, Forbidden, TelegramError

from moodbayes.errors import Phrase, RefusalError
from moodbayes.handlers.lanes import Lanes
from moodbayes.handlers.request import Request
from moodbayes.handlers.routing import Route
from moodbayes.handlers.runtime import Runtime
from moodbayes.services import chats
from moodbayes.storage.errors import AlreadyAppliedError, StorageError

logger = logging.getLogger("moodbayes")
_REPEATED = Phrase("I had already done that, so nothing changed.")
_NOT_SAVED = Phrase("I can't use my database just now, so nothing was saved. Please try again later.")
_FAILED = Phrase("Something went wrong on my side. Please try again.")


class Dispatcher:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lanes = Lanes()

    async def dispatch(self, bot: Bot, update: Update, route: Route) -> None:
        """Raises only what is a bug, for the application's own error handling to report."""
        chat, user = update.effective_chat, update.effective_user
        async with self._lanes.turn(chat.id if chat else None) as step_aside:
            t = self._runtime.translator(user.language_code if user else None)
            request = Request(self._runtime, bot, update, route.arguments, t, step_aside)
            outcome = "failed"
            try:
                outcome = await self._run(request, route)
            except Exception:
                await _notify(request, route, _FAILED)
                raise
            finally:
                self._runtime.handled[route.handle.__name__, outcome] += 1
                step_aside()
                await request.toast()

    async def _run(self, request: Request, route: Route) -> str:
        try:
            if chat := request.update.effective_chat:
                request.t = self._runtime.translator((await self._runtime.chat(chat.id)).language, request.t.language)
            if route.cost and not await self._admits(request, route.cost):
                return "refused"
            await route.handle(request)
        except RefusalError as refusal:
            await _notify(request, route, refusal)
            return "refused"
        except AlreadyAppliedError:
            await _notify(request, route, _REPEATED)
            return "repeated"
        except StorageError as error:
            logger.error("%s", error)
            await _notify(request, route, _NOT_SAVED)
            return "storage_error"
        except ChatMigrated as moved:
            await self._runtime.write(chats.migrate, request.chat.id, moved.new_chat_id)
            return "undelivered"
        except TelegramError as error:
            # The kind alone: Telegram's descriptions can quote the text, and InvalidToken's the token.
            level = logging.DEBUG if isinstance(error, Forbidden) else logging.WARNING
            logger.log(
                level, "Telegram did not take an answer from %s: %s", route.handle.__name__, type(error).__name__
            )
            return "undelivered"
        return "done"

    async def _admits(self, request: Request, cost: int) -> bool:
        sender, settings = request.sender_id, self._runtime.settings
        if sender is None or sender in settings.telegram.admins:
            return True
        message = None if request.update.callback_query else request.message
        sent_at = (message.edit_date or message.date).timestamp() if message else time.time()
        answer = self._runtime.flood_guard.admit(sender, sent_at, cost)
        if answer == "yes" and message and not request.is_private:
            in_groups = self._runtime.group_flood_guard.admit(sender, sent_at, 1)
            if in_groups != "yes" and not (await request.actor()).is_admin:
                answer = in_groups
        if answer == "no":
            raise RefusalError("That is too many requests. I will ignore yours for up to a minute, this one included.")
        return answer == "yes"


async def _notify(request: Request, route: Route, phrase: Phrase) -> None:
    if route.kind == "request":
        with suppress(TelegramError):
            await request.tell(phrase)
