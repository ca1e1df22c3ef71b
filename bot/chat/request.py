"""One update as a handler sees it: who asks, where, in which language, and how to answer."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from markupsafe import escape
from telegram import Bot, Chat, ChatMember, Message, Update, User
from telegram.constants import ChatAction
from telegram.error import BadRequest, ChatMigrated, Forbidden, NetworkError, RetryAfter, TelegramError

from moodbayes.chat.events import CorrectionEvent
from moodbayes.chat.formatting import Reply, clipped
from moodbayes.chat.messages import sender_of, topic_of
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.sending import Managed, Outbox
from moodbayes.classifier.hashing import short_hash
from moodbayes.errors import Phrase, RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services.corrections import Correction
from moodbayes.services.people import Actor
from moodbayes.storage.schema import SHARED, TAGS, ModelKey

Choice = TypeVar("Choice", bound=str)
STALE_BUTTON = translatable("That button no longer works.")
LAYERS = ("chat", "shared")
_TOAST_LENGTH = 200
_NOTICE_LENGTH = 1500


@dataclass(slots=True)
class Request:
    runtime: Runtime
    bot: Bot
    update: Update
    arguments: str
    """What follows a command, or a button's action."""
    t: Translator
    release_chat_lock: Callable[[], None]
    """Lets the chat's later updates go ahead; call it before slow work."""
    about: Managed | None = None
    """The group that it is about, if that is not where the answer goes."""
    _answer_in: int | None = None
    _toasted: bool = False

    @property
    def chat(self) -> Chat:
        assert self.update.effective_chat
        return self.update.effective_chat

    @property
    def is_private(self) -> bool:
        return self.chat.type == Chat.PRIVATE

    @property
    def about_id(self) -> int:
        return self.about.id if self.about else self.chat.id

    @property
    def message(self) -> Message:
        """The message sent, or the one whose button was pressed."""
        query = self.update.callback_query
        message = query.message if query else self.update.effective_message
        if not isinstance(message, Message):
            raise RefusalError(STALE_BUTTON)
        return message

    @property
    def person(self) -> User | None:
        """None for a channel or an anonymous admin, who show who they are only by pressing a button."""
        return self.update.effective_user if self.update.callback_query or not self.message.sender_chat else None

    @property
    def sender_id(self) -> int | None:
        return sender_of(self.update)

    @property
    def receipt(self) -> int:
        """The same for every delivery of this update."""
        query, message = self.update.callback_query, self.message
        identity = self.chat.id, message.message_id, message.date.timestamp(), self.arguments, query and query.id
        return short_hash(ascii(identity).encode())

    @property
    def outbox(self) -> Outbox:
        return self.outbox_answering(self.message)

    @property
    def model(self) -> ModelKey:
        return ModelKey(self.about_id)

    def outbox_answering(self, message: Message) -> Outbox:
        if self._answer_in:
            return replace(self.runtime.outbox(self.bot, self._answer_in), about=self.about)
        outbox = self.runtime.outbox(self.bot, self.chat.id, topic_of(message), message.message_id)
        return replace(outbox, about=self.about) if self.about else outbox

    async def manage(self, chat_id: int) -> None:
        """Make the request one about that group, if Telegram says that the sender is an admin there."""
        with suppress(BadRequest, ChatMigrated, Forbidden):
            if self.person and await self._admin_in(chat_id, self.person.id, may_be_hidden=True):
                self.about = Managed(chat_id, await self.runtime.admins.title_of(self.bot, chat_id))
                return
        raise RefusalError("That is for the admins of a group that I am in. /groups lists yours.")

    async def keep_from_members(self) -> None:
        """Where members may not see the mood, an admin who asks in the group is answered in private."""
        if self.about or self.is_private or not (await self.runtime.chat(self.chat.id)).mood_is_private:
            return
        if self.person is None or not (await self.actor()).is_admin:
            raise RefusalError("Here only admins see that, in private. They can choose this group with /groups.")
        try:
            await self.bot.send_chat_action(self.person.id, ChatAction.TYPING)
        except (BadRequest, Forbidden):
            raise RefusalError("I can't write to you. Start a private chat with me, then try again.") from None
        self.about, self._answer_in = Managed(self.chat.id, self.chat.title or ""), self.person.id

    async def finish(self) -> None:
        if self._answer_in:
            self.about = self._answer_in = None
            await self.tell(Phrase("I have answered you in private."))

    async def actor(self) -> Actor:
        """Asked afresh for every press too, since callback data can be forged."""
        chat, user = self.chat, self.person
        if user is None:
            sender = self.message.sender_chat or chat
            return Actor(sender.id, sender.title or "", is_admin=sender.id == chat.id, is_operator=False)
        is_operator = user.id in self.runtime.settings.telegram.admins
        if self.about_id == user.id:
            return Actor(user.id, user.full_name, is_admin=True, is_operator=is_operator)
        admin = await self._admin_in(
            self.about_id, user.id, may_be_hidden=bool(self.update.callback_query or self.about)
        )
        if getattr(admin, "is_anonymous", False):
            title = self.about.title if self.about else chat.title
            return Actor(self.about_id, title or "", is_admin=True, is_operator=False, person_id=user.id)
        return Actor(user.id, user.full_name, is_admin=admin is not None, is_operator=is_operator)

    async def _admin_in(self, chat_id: int, user_id: int, *, may_be_hidden: bool) -> ChatMember | None:
        try:
            return await self.runtime.admins.find(self.bot, chat_id, user_id, may_be_hidden=may_be_hidden)
        except (NetworkError, RetryAfter) as error:
            if isinstance(error, BadRequest) and chat_id != self.chat.id:
                return None
            raise RefusalError("I couldn't check who the admins are, so nothing changed. Please try again.") from None

    def scope(self, layer: str) -> int:
        """The shared model is handled in private only, so that its texts never show in a group."""
        if layer == "chat":
            return self.about_id
        if not self.is_private:
            raise RefusalError("The shared model is for the bot's operators, in a private chat with me.")
        return SHARED

    async def announce(self, done: Correction | None) -> None:
        if done and done.lesson_id is not None:
            event = CorrectionEvent(done.scope, done.subject.text, done.label, done.model == TAGS, done.before)
            await self.runtime.announce(self.bot, event)

    async def say(self, reply: Reply | str) -> int:
        """A string must be HTML, as `t` makes it. Return the message's id."""
        return await self.outbox.say(Reply(reply) if isinstance(reply, str) else reply)

    async def show(self, reply: Reply) -> None:
        """Answer a command with a new message, and a button by changing the message it is under."""
        if not self.update.callback_query or self._answer_in:
            await self.say(reply)
        elif not self.outbox.already_shows(self.message, reply):
            await self.outbox.edit(self.message.message_id, reply)

    async def toast(self, text: str | None = None) -> None:
        """Stop a pressed button's spinner, once, with a pop-up that only the presser sees."""
        if self.update.callback_query and not self._toasted:
            self._toasted = True
            with suppress(TelegramError):  # It expires within seconds, and the work counts regardless.
                await self.update.callback_query.answer(text and clipped(text, _TOAST_LENGTH), show_alert=bool(text))

    async def tell(self, phrase: Phrase) -> None:
        """A short notice: a pop-up for a button, otherwise a reply."""
        if self.update.callback_query and not self._toasted:
            await self.toast(self.t.worded(phrase))
        else:
            await self.say(escape(clipped(self.t.worded(phrase), _NOTICE_LENGTH)))

    def choice(self, index: int, allowed: Collection[Choice]) -> Choice:
        """One of a button's arguments, which anyone can forge."""
        return _valid(next((choice for choice in allowed if choice == self.argument(index)), None))

    def number(self, index: int, *, signed: bool = False) -> int:
        return int(_valid(re.fullmatch("-?" * signed + "[0-9]{1,16}", self.argument(index)))[0])

    def argument(self, index: int) -> str:
        return "".join(self.arguments.split(":")[index : index + 1])


T = TypeVar("T")


def _valid(found: T | None) -> T:
    if found is None:
        raise RefusalError(STALE_BUTTON)
    return found
