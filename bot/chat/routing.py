"""Which handler an update goes to, if any."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from telegram import Chat, Message, Update
from telegram.ext import Application, BaseHandler, CommandHandler, ConversationHandler, InlineQueryHandler

from moodbayes.chat.declarations import Action, ButtonAction, Features, Trigger
from moodbayes.chat.formatting import BUTTON_PREFIX
from moodbayes.chat.messages import TypedCommand, command_in, replied_to, sender_of, subject_of
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.errors import RefusalError
from moodbayes.files import DATA_SUFFIXES
from moodbayes.settings import Settings

AnyApplication = Application[Any, Any, Any, Any, Any, Any]

UPDATE_TYPES = (
    Update.MESSAGE,
    Update.EDITED_MESSAGE,
    Update.CALLBACK_QUERY,
    Update.INLINE_QUERY,
    Update.MY_CHAT_MEMBER,
    Update.CHAT_MEMBER,
)
_HELP_WORDS = ("help", "帮助", "幫助", "菜单", "怎么用")
_BUTTON = re.compile(r"(?:@(?P<about>[1-9a-f][0-9a-f]{,12}):)?(?P<action>\w+):?(?P<arguments>.*)", re.DOTALL)


class Route(NamedTuple):
    action: Action
    arguments: str = ""
    about_id: int | None = None
    """The group that a button in another chat is about."""


class Router:
    def __init__(
        self, application: AnyApplication, group: int, features: Features, settings: Settings, private_messages: bool
    ) -> None:
        self._application = application
        self._group = group
        self._features = features
        self._settings = settings
        self._private_messages = private_messages

    def route(self, update: Update) -> Route | None:
        route = self._find(update)
        if route is None or route.action.for_anyone or self._has_access(update, route.action):
            return route
        return Route(_NO_ACCESS) if route.action.kind == "request" else None

    def _find(self, update: Update) -> Route | None:
        if update.message:
            return self._message(update.message)
        if query := update.callback_query:
            if not (isinstance(query.data, str) and query.data.startswith(BUTTON_PREFIX)):
                return None
            return self._button(query.data) if query.message and query.message.is_accessible else Route(_STALE)
        if edited := update.edited_message:
            # Never a command: even a reaction can come as an edit, which would run an old /feedback again.
            if edited.chat.type != Chat.PRIVATE:
                return self._on("group_edit")
            return self._on("private_edit") if self._private_messages and not command_in(edited) else None
        if update.inline_query:
            taken = any(isinstance(handler, InlineQueryHandler) for handler in self._host_handlers())
            return None if taken else self._on("inline")
        if update.my_chat_member and update.my_chat_member.chat.type != Chat.CHANNEL:
            route = self._on("bot_status")
            is_ours = not any(self._host_handlers()) and self._settings.access.admits(
                None, update.my_chat_member.chat.id
            )
            return route._replace(arguments="greet") if route and is_ours else route
        return self._on("member_status") if update.chat_member else None

    def _button(self, data: str) -> Route:
        found = _BUTTON.fullmatch(data.removeprefix(BUTTON_PREFIX))
        action = self._features.buttons.get(found["action"]) if found else None
        if not (found and action) or (found["about"] and not action.manages):
            return Route(_STALE)
        return Route(action, found["arguments"], -int(found["about"], 16) if found["about"] else None)

    def _message(self, message: Message) -> Route | None:
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            return self._on("migrated")
        if message.forum_topic_edited:
            return self._on("topic_renamed")
        if message.is_automatic_forward or (message.via_bot and message.via_bot.id == self._application.bot.id):
            return None
        is_private = message.chat.type == Chat.PRIVATE
        if command := command_in(message):
            return self._command(command, is_private)
        if not is_private:
            is_from_bot = message.from_user and message.from_user.is_bot and not message.sender_chat
            is_answer = replied_to(message) and message.effective_attachment
            return self._on("group_message") if (subject_of(message) or is_answer) and not is_from_bot else None
        if not self._private_messages:
            return None
        if message.document and (message.document.file_name or "").lower().endswith(DATA_SUFFIXES):
            return self._on("private_file")
        if (message.text or "").casefold().strip(" !?！？。.") in _HELP_WORDS and not message.forward_origin:
            name = self._features.command_names["help"]
            if name and (route := self._command(TypedCommand(name, "", ""), is_private)):
                return route
        has_content = message.text or message.effective_attachment or "rich_message" in message.api_kwargs
        return self._on("private_message") if has_content else None

    def _command(self, typed: TypedCommand, is_private: bool) -> Route | None:
        if typed.addressee not in ("", self._application.bot.username.lower()):
            return None
        command = self._features.commands.get(typed.name)
        if command is None:
            return self._on("unknown_command") if is_private and not any(self._host_handlers()) else None
        if command.yields_to_host and any(
            isinstance(handler, CommandHandler) and typed.name in handler.commands for handler in self._host_handlers()
        ):
            return None
        return Route(command, typed.arguments)

    def _on(self, trigger: Trigger) -> Route | None:
        action = self._features.updates.get(trigger)
        return Route(action) if action else None

    def _has_access(self, update: Update, action: Action) -> bool:
        """A group that is not named is never watched, even when a named person writes there."""
        chat, sender = update.effective_chat, None if action.name == "group_message" else sender_of(update)
        return self._settings.serves(sender, chat.id if chat else None)

    def _host_handlers(self) -> Iterator[BaseHandler[Any, Any, Any]]:
        for group, handlers in self._application.handlers.items():
            for handler in handlers if group != self._group else ():
                yield from handler.entry_points if isinstance(handler, ConversationHandler) else (handler,)


async def _refuse_stale_button(request: Request) -> None:
    raise RefusalError(STALE_BUTTON)


async def _refuse_access(request: Request) -> None:
    raise RefusalError("This bot is private. To use it here, give its owner this id: {id}", id=request.chat.id)


_STALE = ButtonAction(name="stale", handle=_refuse_stale_button)
_NO_ACCESS = Action(name="no_access", handle=_refuse_access)
