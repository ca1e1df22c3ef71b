"""Private chats, groups and forum topics: who is in them and what the bot gets to see."""

from dataclasses import dataclass
from itertools import count

from tests.stand_in.messages import Message
from tests.stand_in.refusals import RefusalError, require

ADMINS = ("creator", "administrator")
_ABSENT = ("left", "kicked")
_RIGHTS = "manage_chat delete_messages manage_video_chats restrict_members promote_members change_info invite_users"
_ADMIN_RIGHTS = {f"can_{right}": True for right in _RIGHTS.split()} | dict.fromkeys(
    ["can_be_edited", "can_post_stories", "can_edit_stories", "can_delete_stories"], False
)


class Chat:
    """A person's private chat with the bot, and the base of groups."""

    def __init__(self, world, identity):
        self.world = world
        self.identity = identity
        self.id, self.type = identity["id"], identity["type"]
        self.message_ids = count(1)
        self.messages = {}  # By id; a deleted message is gone.
        self.sent = []  # All that the bot ever sent here.
        self.topics = {}
        self.allowed_reactions = None  # A list narrows them.
        self.statuses = {}  # By user id.
        self.anonymous = set()
        world.chats[self.id] = self

    def json(self):
        return self.identity

    def status(self, user_id):
        return self.statuses.get(user_id, "left")

    @property
    def bot_status(self):
        return self.status(self.world.bot["id"])

    def member_json(self, user):
        status = self.status(user["id"])
        body = {"status": status, "user": user}
        if status in ADMINS:
            body["is_anonymous"] = user["id"] in self.anonymous
        return body | {"administrator": _ADMIN_RIGHTS, "kicked": {"until_date": 0}}.get(status, {})

    def change_status(self, user, status, by, *, anonymous=False):
        before = self.member_json(user)
        self.statuses[user["id"]] = status
        (self.anonymous.add if anonymous else self.anonymous.discard)(user["id"])
        change = {"chat": self.json(), "from": by, "date": self.world.timestamp()}
        change |= {"old_chat_member": before, "new_chat_member": self.member_json(user)}
        if user is self.world.bot:
            self.world.updates.add("my_chat_member", change)
        elif self.bot_status == "administrator":
            self.world.updates.add("chat_member", change)

    def admit(self, person):
        """Writing to the bot starts the chat."""
        assert self.bot_status != "kicked", "unblock the bot first"
        self.statuses |= {person.id: "member", self.world.bot["id"]: "member"}

    def shows_bot(self, message):
        return True

    def shows_reply_target(self, message):
        return True

    def deliver(self, message, kind="message"):
        message.update = self.world.updates.add(kind, message.json()) if self.shows_bot(message) else None
        return message

    def check_access(self):
        """Anyone's private chat can be looked up."""

    def check_writable(self):
        require(self.bot_status != "left", "bot can't initiate conversation with a user", 403)
        require(self.bot_status != "kicked", "bot was blocked by the user", 403)


@dataclass
class Topic:
    chat: "Group"
    id: int
    name: str
    closed: bool = False


class Group(Chat):
    def __init__(self, world, owner, kind, title, forum):
        assert kind == "supergroup" or not forum, "only a supergroup can be a forum"
        number = next(world.ids)
        identity = {"id": -number - (10**12 if kind == "supergroup" else 0), "type": kind, "title": title}
        super().__init__(world, identity | {"is_forum": True} if forum else identity)
        self.owner = owner
        self.statuses[owner.id] = "creator"
        self.successor = None
        self.bot_may_write = True
        self._sent_before_other_bot = 0

    def admit(self, person):
        """Whoever writes here for the first time is taken to have been a member all along."""
        assert self.statuses.setdefault(person.id, "member") not in _ABSENT, f"{person.name} is not in the group"

    def topic(self, name):
        assert self.identity.get("is_forum"), "only a forum has topics"
        created = {"from": self.owner.user, "forum_topic_created": {"name": name, "icon_color": 0x6FB9F0}}
        message = Message(self, self.owner, created)
        message.thread_id = message.id
        self.topics[message.id] = Topic(self, message.id, name)
        self._announce(message)
        return self.topics[message.id]

    def promote(self, person, *, anonymous=False):
        """An anonymous admin writes as the group, but presses buttons as themselves."""
        status = "creator" if person is self.owner else "administrator"
        self.change_status(person.user, status, self.owner.user, anonymous=anonymous)

    def demote(self, person):
        self.change_status(person.user, "member", self.owner.user)

    def join(self, person):
        self.change_status(person.user, "member", person.user)
        self._service(person, new_chat_members=[person.user])

    def leave(self, person):
        self.change_status(person.user, "left", person.user)
        self._service(person, left_chat_member=person.user)

    def add_bot(self, by=None):
        by = by or self.owner
        self.change_status(self.world.bot, "member", by.user)
        return self._service(by, new_chat_members=[self.world.bot])

    def promote_bot(self):
        self.change_status(self.world.bot, "administrator", self.owner.user)

    def demote_bot(self):
        self.change_status(self.world.bot, "member", self.owner.user)

    def remove_bot(self):
        self._service(self.owner, left_chat_member=self.world.bot)
        self.change_status(self.world.bot, "kicked", self.owner.user)

    def another_bot_posts(self):
        """In privacy mode, bare commands now go to that bot."""
        self._sent_before_other_bot = len(self.sent)

    def migrate(self):
        """Become a supergroup, which is returned."""
        assert self.type == "group", "only a basic group migrates"
        self.successor = Group(self.world, self.owner, "supergroup", self.identity["title"], forum=False)
        self.successor.statuses = dict(self.statuses)
        self._service(self.owner, migrate_to_chat_id=self.successor.id)
        self.successor._service(self.owner, migrate_from_chat_id=self.id)
        return self.successor

    def _service(self, by, **content):
        return self._announce(Message(self, by, {"from": by.user, **content}))

    def _announce(self, message):
        if self.bot_status not in _ABSENT:
            message.update = self.world.updates.add("message", message.json())
        return message

    def shows_reply_target(self, message):
        """In a basic group, a reply comes without a message that privacy mode kept from the bot."""
        return self.type == "supergroup" or message.author is None or message.update is not None

    def shows_bot(self, message):
        if self.bot_status in _ABSENT:
            return False
        if self.bot_status == "administrator" or not self.world.privacy_mode:
            return True
        if message.reply_to and message.reply_to.author is None:
            return True
        entities = message.content.get("entities") or message.content.get("caption_entities", [])
        first = next((each for each in entities if (each["type"], each["offset"]) == ("bot_command", 0)), None)
        if not first:
            return False
        _, _, addressee = message.text[: first["length"]].partition("@")
        if addressee:
            return addressee.lower() == self.world.username.lower()
        return len(self.sent) > self._sent_before_other_bot

    def check_access(self):
        if self.successor:
            raise RefusalError("group chat was upgraded to a supergroup chat", migrate_to_chat_id=self.successor.id)
        require(self.bot_status != "kicked", f"bot was kicked from the {self.type} chat", 403)
        require(self.bot_status != "left", f"bot is not a member of the {self.type} chat", 403)

    def check_writable(self):
        require(self.bot_may_write, "not enough rights to send text messages to the chat")
