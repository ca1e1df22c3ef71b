"""Runs one update's handler: in its chat's order, within the sender's limit, and with failures explained."""

import logging
import time
from contextlib import suppress

from telegram import Bot, Update
from telegram.error import ChatMigrated, Forbidden, InvalidToken, TelegramError

from moodbayes.chat.locks import KeyedLocks
from moodbayes.chat.messages import sender_of
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.routing import Route
from moodbayes.chat.runtime import Runtime, current_account
from moodbayes.chat.workers import OUT_OF_MEMORY_ERRORS
from moodbayes.errors import OUT_OF_MEMORY, Phrase, RefusalError
from moodbayes.services import chats
from moodbayes.services.people import ANONYMOUS_ACCOUNT
from moodbayes.services.rate_limits import Admission, RateLimit
from moodbayes.services.windows import DAY
from moodbayes.storage.errors import AlreadyAppliedError, StorageError

logger = logging.getLogger("moodbayes")

_REPEATED = Phrase("I had already done that, so nothing changed.")
_NOT_SAVED = Phrase("I can't use my database just now, so nothing was saved. Please try again later.")
_FAILED = Phrase("Something went wrong on my side. Please try again.")
# A group takes far fewer messages from a bot than a private chat, and all its members share them.
_GROUP_SHARE = 10
# Each change leaves a receipt for some days, so a day's requests must be bounded too.
_MINUTES_ALLOWED_A_DAY = 60


class Dispatcher:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._chat_locks = KeyedLocks()
        per_minute = runtime.settings.limits.requests_per_minute
        self._limit, self._group_limit = RateLimit(per_minute), RateLimit(max(per_minute // _GROUP_SHARE, 1))
        self._daily_limit = RateLimit(per_minute * _MINUTES_ALLOWED_A_DAY, DAY)

    async def dispatch(self, bot: Bot, update: Update, route: Route) -> None:
        """Raises only what is a bug, for the application's own error handling to report."""
        chat, user, sender = update.effective_chat, update.effective_user, sender_of(update)
        is_operator = sender in self._runtime.settings.telegram.admins
        async with self._chat_locks.hold(chat.id if chat else None) as release_chat_lock:
            t = self._runtime.translator(user.language_code if user else None)
            request = Request(self._runtime, bot, update, route.arguments, t, release_chat_lock)
            outcome, account = (
                "failed",
                current_account.set(None if is_operator else max(sender or 0, ANONYMOUS_ACCOUNT)),
            )
            try:
                outcome = await self._run(request, route, is_operator)
            except Exception:
                await _notify(request, route, _FAILED)
                raise
            finally:
                current_account.reset(account)
                self._runtime.handled[route.action.metric_label, outcome] += 1
                release_chat_lock()
                await request.toast()

    async def _run(self, request: Request, route: Route, is_operator: bool) -> str:
        action = route.action
        try:
            if chat := request.update.effective_chat:
                request.t = self._runtime.translator((await self._runtime.chat(chat.id)).language, request.t.language)
            if action.cost and not is_operator and not await self._admits(request, action.cost):
                return "refused"
            if action.manages:
                await _aim(request, route)
            await action.handle(request)
            await request.finish()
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
        except OUT_OF_MEMORY_ERRORS:
            logger.error("A request to %s ran out of memory, or its worker process was killed.", action.metric_label)
            await _notify(request, route, Phrase(OUT_OF_MEMORY))
            return "out_of_memory"
        except ChatMigrated as moved:
            await self._runtime.write(chats.migrate, request.chat.id, moved.new_chat_id)
            return "undelivered"
        except TelegramError as error:
            if isinstance(error, InvalidToken):
                self._runtime.token_refused.set()
            # The kind alone: Telegram's descriptions can quote the text, and InvalidToken's the token.
            level = logging.DEBUG if isinstance(error, Forbidden) else logging.WARNING
            logger.log(level, "Telegram did not take an answer from %s: %s", action.metric_label, type(error).__name__)
            return "undelivered"
        return "done"

    async def _admits(self, request: Request, cost: int) -> bool:
        sender = request.sender_id
        if sender is None:
            return True
        message = None if request.update.callback_query else request.message
        sent_at = (message.edit_date or message.date).timestamp() if message else time.time()
        answer = self._limit.admit(sender, sent_at, cost)
        if answer is Admission.ADMITTED and message and not request.is_private:
            in_groups = self._group_limit.admit(sender, sent_at, 1)
            if in_groups is not Admission.ADMITTED and not (await request.actor()).is_admin:
                answer = in_groups
        if answer is Admission.REFUSED:
            raise RefusalError("That is too many requests. I will ignore yours for up to a minute, this one included.")
        if answer is Admission.ADMITTED:
            answer = self._daily_limit.admit(sender, sent_at, cost)
        if answer is Admission.REFUSED:
            raise RefusalError("That is too many requests for one day. I will ignore yours until midnight UTC.")
        return answer is Admission.ADMITTED


async def _aim(request: Request, route: Route) -> None:
    """A button says which group it is about. A command in private is about the one chosen with /groups."""
    chat = await request.runtime.chat(request.chat.id)
    if about_id := route.about_id if request.update.callback_query else chat.console_chat_id:
        if not request.is_private and (await request.runtime.chat(about_id)).staff_chat_id != chat.id:
            raise RefusalError(STALE_BUTTON)
        await request.manage(about_id)


async def _notify(request: Request, route: Route, phrase: Phrase) -> None:
    if route.action.kind == "request":
        with suppress(TelegramError):
            await request.tell(phrase)
