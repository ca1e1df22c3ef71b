"""Which handler an update goes to, if any."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from telegram import Chat, Message, Update
from telegram.ext import Application, BaseHandler, CommandHandler, ConversationHandler, InlineQueryHandler

from moodbayes.errors import RefusalError
from moodbayes.handlers import files, membership, verdicts, watching
from moodbayes.handlers.commands import BUTTONS, COMMANDS, Action, unknown_command
from moodbayes.handlers.messages import Command, command_in, subject_of
from moodbayes.handlers.request import STALE_BUTTON, Handler, Request
from moodbayes.replies.parts import BUTTON_PREFIX

AnyApplication = Application[Any, Any, Any, Any, Any, Any]
UPDATE_TYPES = (
    Update.MESSAGE,
    Update.EDITED_MESSAGE,
    Update.CALLBACK_QUERY,
    Update.INLINE_QUERY,
    Update.MY_CHAT_MEMBER,
    Update.CHAT_MEMBER,
)


class Route(NamedTuple):
    handle: Handler
    kind: Literal["request", "event", "passing"]
    """A request is owed an answer. An event changes a chat silently. What is passing may be dropped, never stored."""
    arguments: str = ""
    cost: int = 0


class Router:
    def __init__(
        self, application: AnyApplication, group: int, names: Mapping[str, str], private_messages: bool
    ) -> None:
        self._application = application
        self._group = group
        self._commands = {name: COMMANDS[own] for own, name in names.items()}
        self._private_messages = private_messages

    def route(self, update: Update) -> Route | None:
        if update.message:
            return self._message(update.message)
        if query := update.callback_query:
            if not (isinstance(query.data, str) and query.data.startswith(BUTTON_PREFIX)):
                return None
            name, _, arguments = query.data.removeprefix(BUTTON_PREFIX).partition(":")
            is_usable = name in BUTTONS and query.message and query.message.is_accessible
            return _request(BUTTONS[name] if is_usable else Action(_stale_button), arguments)
        if edited := update.edited_message:
            # Never a command: even a reaction can come as an edit, which would run an old /feedback again.
            wanted = self._private_messages and edited.chat.type == Chat.PRIVATE and not command_in(edited)
            return Route(verdicts.private_edit, "passing", cost=1) if wanted else None
        if update.inline_query:
            taken = any(isinstance(handler, InlineQueryHandler) for handler in self._host_handlers())
            return None if taken else Route(verdicts.inline, "passing")
        if update.my_chat_member and update.my_chat_member.chat.type != Chat.CHANNEL:
            return Route(membership.bot_status, "event")
        return Route(membership.member_status, "passing") if update.chat_member else None

    def _message(self, message: Message) -> Route | None:
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            return Route(membership.migrated, "event")
        if message.forum_topic_edited:
            return Route(membership.topic_renamed, "event")
        if message.is_automatic_forward or (message.via_bot and message.via_bot.id == self._application.bot.id):
            return None
        is_private = message.chat.type == Chat.PRIVATE
        if command := command_in(message):
            return self._command(command, is_private)
        if not is_private:
            is_from_bot = message.from_user and message.from_user.is_bot and not message.sender_chat
            return Route(watching.group_message, "passing") if subject_of(message) and not is_from_bot else None
        if not self._private_messages:
            return None
        if message.document and (message.document.file_name or "").lower().endswith(files.DATA_SUFFIXES):
            return _request(COMMANDS["file"])
        return _request(Action(verdicts.private_message)) if message.text or message.effective_attachment else None

    def _command(self, command: Command, is_private: bool) -> Route | None:
        if command.addressee not in ("", self._application.bot.username.lower()):
            return None
        if command.name not in self._commands:
            return _request(Action(unknown_command)) if is_private and not any(self._host_handlers()) else None
        if command.name in ("start", "help") and any(
            isinstance(handler, CommandHandler) and command.name in handler.commands
            for handler in self._host_handlers()
        ):
            return None
        return _request(self._commands[command.name], command.arguments)

    def _host_handlers(self) -> Iterator[BaseHandler[Any, Any, Any]]:
        for group, handlers in self._application.handlers.items():
            for handler in handlers if group != self._group else ():
                yield from handler.entry_points if isinstance(handler, ConversationHandler) else (handler,)


def _request(action: Action, arguments: str = "") -> Route:
    return Route(action.handle, "request", arguments, action.cost)


async def _stale_button(request: Request) -> None:
    raise RefusalError(STALE_BUTTON)
