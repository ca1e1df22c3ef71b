"""Who a group's admins are, and what the bot can see there: asked of Telegram and remembered briefly."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from cachetools import TTLCache
from telegram import Bot, ChatMember
from telegram.error import BadRequest, ChatMigrated, Forbidden

from moodbayes.chat.sending import retry

# Telegram reports demotions only to bots that are admins themselves, so rights must also lapse by themselves.
REMEMBER_SECONDS = 10
_TITLE_SECONDS = 300


class Admins:
    def __init__(self, on_list: Callable[[int, list[int]], Awaitable[None]]) -> None:
        """`on_list` is told each chat's admins whenever they are fetched."""
        self._on_list = on_list
        self._titles: TTLCache[int, str] = TTLCache(1024, _TITLE_SECONDS)
        self._known: TTLCache[int, Sequence[ChatMember]] = TTLCache(1024, REMEMBER_SECONDS)

    async def of(self, bot: Bot, chat_id: int) -> Sequence[ChatMember]:
        admins = self._known.get(chat_id)
        if admins is None:
            try:
                admins = await retry(lambda: bot.get_chat_administrators(chat_id))
            except ChatMigrated as moved:  # A correction sent just before the move still counts.
                admins = await self.of(bot, moved.new_chat_id)
            else:
                await self._on_list(chat_id, [admin.user.id for admin in admins if not admin.user.is_bot])
            self._known[chat_id] = admins
        return admins

    async def find(self, bot: Bot, chat_id: int, user_id: int, *, may_be_hidden: bool) -> ChatMember | None:
        """The list can leave out anonymous admins unless the bot is an admin too, so those are asked for by id."""
        admin = next((admin for admin in await self.of(bot, chat_id) if admin.user.id == user_id), None)
        if admin is None and may_be_hidden:
            with suppress(BadRequest, ChatMigrated, Forbidden):
                member = await retry(lambda: bot.get_chat_member(chat_id, user_id))
                return member if member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR) else None
        return admin

    async def title_of(self, bot: Bot, chat_id: int) -> str:
        if (title := self._titles.get(chat_id)) is None:
            title = self._titles[chat_id] = (await retry(lambda: bot.get_chat(chat_id))).title or ""
        return title

    def forget(self, chat_id: int) -> None:
        self._known.pop(chat_id, None)


async def sees_every_message(bot: Bot, chat_id: int) -> bool:
    if (await retry(bot.get_me)).can_read_all_group_messages:
        return True
    return (await retry(lambda: bot.get_chat_member(chat_id, bot.id))).status == ChatMember.ADMINISTRATOR
