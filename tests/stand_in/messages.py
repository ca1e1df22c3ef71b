"""A message in a chat, whoever sent it."""


class Message:
    def __init__(self, chat, author, content, *, reply_to=None, thread_id=None, date=None):
        self.chat = chat
        self.author = author  # The Sender or Person, or None for the bot.
        self.content = content  # Bot API fields, such as from, text and reply_markup.
        self.reply_to = reply_to
        self.thread_id = thread_id
        self.id = next(chat.message_ids)
        self.date = chat.world.timestamp(date)
        self.update = None  # The latest update that told the bot of this message, if any did.
        self.html = None  # The text or caption as the bot wrote it, before parsing.
        self.photo = self.document = None  # Bytes.
        self.reactions = []  # The bot's.
        self.edits = 0
        self._sent_before = len(chat.sent)
        chat.messages[self.id] = self

    def __repr__(self):
        return f"<Message {self.id} in {self.chat.id}: {self.text!r}>"

    @property
    def text(self):
        """The text or caption as a reader sees it."""
        return self.content.get("text") or self.content.get("caption", "")

    @property
    def file_name(self):
        return self.content["document"]["file_name"]

    @property
    def keyboard(self):
        return self.content.get("reply_markup", {}).get("inline_keyboard", [])

    @property
    def buttons(self):
        return [button["text"] for row in self.keyboard for button in row]

    @property
    def deleted(self):
        return self.id not in self.chat.messages

    def button_data(self, text):
        """The callback data of the button with this text, or else of the only one whose text contains it."""
        buttons = [button for row in self.keyboard for button in row if text in button["text"]]
        buttons = [button for button in buttons if button["text"] == text] or buttons
        assert len(buttons) == 1, f"{text!r} does not pick one of {self.buttons}"
        return buttons[0]["callback_data"]

    def delete(self):
        """Telegram tells a bot nothing of this."""
        del self.chat.messages[self.id]

    @property
    def answers(self):
        """The bot's later messages here, except those that reply to something unrelated."""
        return list(self._answers())

    def _answers(self):
        return (sent for sent in self.chat.sent[self._sent_before :] if sent.reply_to in (self, self.reply_to, None))

    async def answer(self, timeout=None):
        assert self.update, f"{self} never reached the bot: privacy mode, allowed_updates, or it is not in the chat"
        return await self.chat.world.until(lambda: next(self._answers(), None), timeout, f"an answer to {self}")

    async def reacted(self, timeout=None):
        return await self.chat.world.until(lambda: self.reactions, timeout, f"a reaction to {self}")

    def json(self, *, nested=False):
        body = {"message_id": self.id, "date": self.date, "chat": self.chat.json(), **self.content}
        parent = self.reply_to
        if parent and (parent.chat, parent.thread_id) != (self.chat, self.thread_id):
            if not nested:
                body["external_reply"] = parent._as_external()
                body.setdefault("quote", {"text": parent.text[:100], "position": 0})
            parent = None
        if self.thread_id:
            body |= {"message_thread_id": self.thread_id, "is_topic_message": True}
            if parent is None and self.thread_id != self.id:
                parent = self.chat.messages.get(self.thread_id)
        elif parent and self.chat.type == "supergroup":
            # Outside topics a chain of replies has a thread id too, which is no place to send to.
            root = parent
            while root.reply_to:
                root = root.reply_to
            body["message_thread_id"] = root.id
        if parent and not parent.deleted and not nested and self.chat.shows_reply_target(parent):
            body["reply_to_message"] = parent.json(nested=True)
        return body

    def _as_external(self):
        reply = {"origin": {"type": "user", "sender_user": self.content["from"], "date": self.date}}
        return reply | {"chat": self.chat.json(), "message_id": self.id} if self.chat.type == "supergroup" else reply
