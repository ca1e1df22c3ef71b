"""Everything that Telegram knows: the bot, people, chats, files and the clock."""

import asyncio
import time
from itertools import count

from tests.stand_in.chats import Group
from tests.stand_in.people import Person, Sender
from tests.stand_in.updates import Updates

_AS_CHANNEL = {"id": 136817688, "is_bot": True, "first_name": "Channel", "username": "Channel_Bot"}
_LINKED_CHANNEL = {"id": 777000, "is_bot": False, "first_name": "Telegram"}


class World:
    def __init__(self, username, privacy_mode):
        self.username = username
        self.privacy_mode = privacy_mode
        self.bot = {"id": 4200000042, "is_bot": True, "first_name": "Bot", "username": username}
        self.now = None  # A datetime stops the clock there.
        self.patience = 15  # Seconds to wait for the bot.
        self.updates = Updates()
        self.ids = count(5_000_000_001)  # Past 32 bits, as real ones are.
        self.users = {self.bot["id"]: self.bot}
        self.chats = {}
        self.files = {}
        self.presses = {}
        self.inline_queries = {}
        self.commands = {}  # By (scope type, language code).
        self.webhook = None  # The parameters of setWebhook.
        self.self_hosted = False  # Such a server never serves files.
        self.local_folder = None  # Where one that runs with --local keeps them.
        self.rejections = []
        self._waiting = {}

    def person(self, name="member", *, id=None, language_code="en"):
        return Person(self, name, id or next(self.ids), language_code)

    def group(self, owner, *members, kind="supergroup", forum=False, title="Community", bot="member"):
        """A group as it already stands, so no update is sent. `bot` is "member", "administrator" or "left"."""
        group = Group(self, owner, kind, title, forum)
        group.statuses |= {member.id: "member" for member in members} | {self.bot["id"]: bot}
        return group

    def channel(self, group, *, linked=False):
        """Someone who writes in `group` as a channel or, if `linked`, the channel whose posts are forwarded there."""
        channel = {"id": -next(self.ids) - 10**12, "type": "channel", "title": "News"}
        signature = {"from": _LINKED_CHANNEL if linked else _AS_CHANNEL, "sender_chat": channel}
        if linked:
            origin = {"type": "channel", "chat": channel, "message_id": 1, "date": self.timestamp()}
            signature |= {"is_automatic_forward": True, "forward_origin": origin}
        return Sender(self, signature, group)

    def redeliver(self, event):
        """Deliver the update of a message or press again, under the same update_id."""
        self.updates.repeat(event.update)

    def take_updates(self):
        """Remove the pending updates and return them, for a test to post to a webhook."""
        return self.updates.take()

    def timestamp(self, date=None):
        date = date or self.now
        return int(date.timestamp() if date else time.time())

    def store(self, data):
        file_id = f"file{next(self.ids)}"
        self.files[file_id] = data
        return self.file_json(file_id)

    def file_json(self, file_id):
        return {"file_id": file_id, "file_unique_id": f"unique-{file_id}", "file_size": len(self.files[file_id])}

    async def until(self, condition, timeout=None, what="a condition"):
        """Return the first true value of `condition()`, which is tried now and around each request from the bot."""
        if value := condition():
            return value
        met = asyncio.get_running_loop().create_future()
        self._waiting[met] = condition
        try:
            return await asyncio.wait_for(met, timeout or self.patience)
        except TimeoutError:
            raise TimeoutError(f"gave up waiting for {what}; last rejections: {self.rejections[-3:]}") from None
        finally:
            del self._waiting[met]

    def wake(self):
        for met, condition in self._waiting.items():
            try:
                if not met.done() and (value := condition()):
                    met.set_result(value)
            except Exception as error:  # It belongs to the waiting test, not to the bot's request.
                met.set_exception(error)

    async def confirmed(self, timeout=None):
        """Wait until the bot has fetched and confirmed every update. Its handlers may still be running."""
        await self.until(lambda: not self.updates.pending, timeout, "every update to be confirmed")
