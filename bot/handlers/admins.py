"""Who a group's admins are, asked of Telegram and remembered briefly."""

from collections.abc import Sequence

from cachetools import TTLCache
from telegram import Bot, ChatMember
from telegram.error import ChatMigrated

from moodbayes.handlers.outbox import persist

# Telegram reports demotions only to bots that are admins themselves, so rights must also lapse by themselves.
REMEMBER_SECONDS = 10


class Admins:
    def __init__(self) -> None:
        self._known: TTLCache[int, Sequence[ChatMember]] = TTLCache(1024, REMEMBER_SECONDS)

    async def of(self, bot: Bot, chat_id: int) -> Sequence[ChatMember]:
        admins = self._known.get(chat_id)
        if admins is None:
            try:
                admins = await persist(lambda: bot.get_chat_administrators(chat_id))
            except ChatMigrated as moved:  # A correction sent just before the move still counts.
                admins = await self.of(bot, moved.new_chat_id)
            self._known[chat_id] = admins
        return admins

    def forget(self, chat_id: int) -> None:
        self._known.pop(chat_id, None)
