"""A Bot API server on 127.0.0.1 that refuses what Telegram refuses, with a world of people and chats to script.

    async with Telegram() as telegram:
        application = telegram.builder().build()  # add handlers; a subprocess needs .token, .base_url, .base_file_url
        async with telegram.polling(application):
            admin, member = telegram.person("admin"), telegram.person("member", language_code="zh-hans")
            support = telegram.group(admin, member, forum=True).topic("Support")
            complaint = member.say("又坏了", to=support)
            reply = await admin.ask(f"/analyze@{telegram.username}", reply_to=complaint)
            assert reply.thread_id == support.id
            press = await admin.press(reply, "Negative")
            await press.edited()
            assert reply.buttons == []
        assert telegram.rejections == []

People act at once (`say`, `edit`, `send_document`); whatever waits for the bot is awaited (`ask`, `press`,
`message.answer()`, `telegram.until(...)`). To show that the bot stays silent, `await telegram.settle()` and read
`chat.sent`. Messages are live: the bot's edits and reactions show on the object that a test already holds.

Privacy mode is on, as it is for a new bot. Flood limits come only from `telegram.fail`. A webhook is never called:
a test posts `telegram.take_updates()` itself. The only parse mode is HTML.

Telegram's quirks hold here too: a poll that repeats its offset is slowed and gets one update, a press that waits 150
seconds is dropped, a reply from another topic has only `external_reply`, and privacy mode withholds a reply's target
in a basic group.
"""

from tests.stand_in.chats import Chat, Group, Topic
from tests.stand_in.messages import Message
from tests.stand_in.people import InlineQuery, Person, Press, Sender
from tests.stand_in.server import Call, Fault, Telegram

__all__ = ["Call", "Chat", "Fault", "Group", "InlineQuery", "Message", "Person", "Press", "Sender", "Telegram", "Topic"]
