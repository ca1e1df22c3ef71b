"""Those who write to the bot, and the things they can do."""

import mimetypes
from dataclasses import dataclass, field

from tests.stand_in.chats import Chat, Topic
from tests.stand_in.markup import typed_entities, units
from tests.stand_in.messages import Message

_ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
_SIZE = {"width": 512, "height": 512}
_MEDIA_FIELDS = {
    "photo": _SIZE,
    "video": _SIZE | {"duration": 3},
    "animation": _SIZE | {"duration": 3},
    "audio": {"duration": 3},
    "voice": {"duration": 3},
    "video_note": {"length": 240, "duration": 3},
    "sticker": _SIZE | {"type": "regular", "is_animated": False, "is_video": False},
}


def _typed(text, *, caption=False):
    if text is None:
        return {}
    text = text.strip()
    assert 0 < units(text) <= 4096, "no Telegram app sends that as one message"
    text_key, entities_key = ("caption", "caption_entities") if caption else ("text", "entities")
    entities = typed_entities(text)
    return {text_key: text, entities_key: entities} if entities else {text_key: text}


class Sender:
    """A person or a channel. Every way of sending takes the keywords of `send`."""

    def __init__(self, world, signature, chat=None):
        self.world = world
        self.chat = chat
        self._signature = signature

    def _sign(self, chat):
        return self._signature

    def send(self, content, *, to=None, reply_to=None, quote=None, in_thread=None, date=None):
        """Send any Bot API fields `to` a chat or topic: by default where `reply_to` is, else the sender's chat.

        A message written `in_thread` of another, such as a channel's post, looks to a bot just like a reply to it.
        """
        reply_to = reply_to or in_thread
        if isinstance(to, Topic):
            chat, thread_id = to.chat, to.id
        elif reply_to and to in (None, reply_to.chat):
            chat, thread_id = reply_to.chat, reply_to.thread_id
        else:
            chat, thread_id = to or self.chat, None
        if quote:
            position = units(reply_to.text[: reply_to.text.index(quote)])
            content = content | {"quote": {"text": quote, "position": position, "is_manual": True}}
        content = self._sign(chat) | content
        return chat.deliver(Message(chat, self, content, reply_to=reply_to, thread_id=thread_id, date=date))

    def say(self, text, **where):
        return self.send(_typed(text), **where)

    async def ask(self, text, *, timeout=None, **where):
        """Say something and return the bot's first answer."""
        return await self.say(text, **where).answer(timeout)

    def send_media(self, kind, caption=None, **where):
        """A photo, video, animation, audio, voice or video_note."""
        media = self.world.store(b"media") | _MEDIA_FIELDS[kind]
        return self.send({kind: [media] if kind == "photo" else media} | _typed(caption, caption=True), **where)

    def say_in_bold(self, text, **where):
        content = _typed(text)
        bold = {"type": "bold", "offset": 0, "length": units(content["text"])}
        return self.send(content | {"entities": [bold, *content.get("entities", [])]}, **where)

    def send_album(self, *captions, **where):
        """A photo for each caption, which may be None."""
        album = {"media_group_id": str(next(self.world.ids))}
        photos = ({"photo": [self.world.store(b"media") | _SIZE]} | _typed(each, caption=True) for each in captions)
        return [self.send(album | photo, **where) for photo in photos]

    def send_sticker(self, emoji=None, **where):
        sticker = self.world.store(b"sticker") | _MEDIA_FIELDS["sticker"]
        return self.send({"sticker": sticker | {"emoji": emoji} if emoji else sticker}, **where)

    def send_document(self, name, data, caption=None, **where):
        document = self.world.store(data)
        document |= {"file_name": name, "mime_type": mimetypes.guess_type(name)[0] or "application/octet-stream"}
        return self.send({"document": document} | _typed(caption, caption=True), **where)

    def forward(self, original, **where):
        """Forward a message, or a string as the words of someone who hides their account."""
        if isinstance(original, str):
            origin = {"type": "hidden_user", "sender_user_name": "hidden", "date": self.world.timestamp()}
            return self.send(_typed(original) | {"forward_origin": origin}, **where)
        if "sender_chat" in original.content:
            origin = {"type": "chat", "sender_chat": original.content["sender_chat"], "date": original.date}
        else:
            origin = {"type": "user", "sender_user": original.content["from"], "date": original.date}
        dropped = ("from", "sender_chat", "reply_markup", "edit_date", "is_automatic_forward")
        content = {name: value for name, value in original.content.items() if name not in dropped}
        return self.send({"forward_origin": origin} | content, **where)

    def edit(self, message, text=None):
        """Without a text, this is the edit update that a mere reaction can cause."""
        assert message.author is self, "only its author can edit a message"
        if text is not None:
            message.content.pop("entities", None)
            message.content.pop("caption_entities", None)
            message.content |= _typed(text, caption="text" not in message.content)
        message.content["edit_date"] = self.world.timestamp()
        return message.chat.deliver(message, "edited_message")


@dataclass
class Press:
    """A button press. `toast` and `alert` are the bot's answer, which may come before its edit or reply."""

    message: Message
    update: dict | None
    edits_before: int
    sent_before: int
    answered: bool = False
    toast: str = ""
    alert: bool = False

    async def answer(self, timeout=None):
        await self.message.chat.world.until(lambda: self.answered, timeout, "the answer to a button press")
        return self

    async def edited(self, timeout=None):
        message = self.message
        await message.chat.world.until(lambda: message.edits > self.edits_before, timeout, f"an edit of {message}")
        return message

    async def reply(self, timeout=None):
        chat = self.message.chat
        return (await chat.world.until(lambda: chat.sent[self.sent_before :], timeout, "a message after a press"))[0]


@dataclass
class InlineQuery:
    answered: bool = False
    results: list = field(default_factory=list)
    texts: list = field(default_factory=list)  # What choosing each result would send, as plain text.
    is_personal: bool = False
    cache_time: int = 300


class Person(Sender):
    def __init__(self, world, name, user_id, language_code):
        self.id, self.name = user_id, name
        self.user = {"id": user_id, "is_bot": False, "first_name": name}
        if language_code:
            self.user["language_code"] = language_code
        super().__init__(
            world, {"from": self.user}, Chat(world, {"id": user_id, "type": "private", "first_name": name})
        )
        world.users[user_id] = self.user

    def _sign(self, chat):
        chat.admit(self)
        return {"from": _ANONYMOUS_ADMIN, "sender_chat": chat.json()} if self.id in chat.anonymous else self._signature

    def tap(self, message, button=None, *, data=None, inaccessible=False):
        """Press a button by its text, or forge its `data`, without waiting for the bot."""
        query_id = str(next(self.world.ids))
        shown = {"chat": message.chat.json(), "message_id": message.id, "date": 0}
        query = {"id": query_id, "from": self.user, "chat_instance": str(message.chat.id)}
        query["message"] = shown if inaccessible or message.deleted else message.json()
        query["data"] = message.button_data(button) if data is None else data
        press = Press(message, self.world.updates.add("callback_query", query), message.edits, len(message.chat.sent))
        self.world.presses[query_id] = press
        return press

    async def press(self, message, button=None, *, timeout=None, **how):
        """`tap`, then wait until the bot answers the callback query."""
        return await self.tap(message, button, **how).answer(timeout)

    async def inline(self, text, *, timeout=None):
        query_id = str(next(self.world.ids))
        query = self.world.inline_queries[query_id] = InlineQuery()
        self.world.updates.add("inline_query", {"id": query_id, "from": self.user, "query": text, "offset": ""})
        await self.world.until(lambda: query.answered, timeout, "the answer to an inline query")
        return query

    def block_bot(self):
        self.chat.change_status(self.world.bot, "kicked", self.user)

    def unblock_bot(self):
        self.chat.change_status(self.world.bot, "member", self.user)
