"""Changes to a chat itself. None of them is answered."""

from telegram import ChatMember

from moodbayes.chat.declarations import UpdateAction
from moodbayes.chat.messages import topic_of
from moodbayes.chat.request import Request
from moodbayes.services import chats


async def bot_status(request: Request) -> None:
    change = request.update.my_chat_member
    assert change
    member = change.new_chat_member
    if member.status in (ChatMember.LEFT, ChatMember.BANNED) or not getattr(member, "is_member", True):
        await request.runtime.write(chats.left, request.chat.id, is_private=request.is_private)
    else:
        await request.runtime.write(chats.joined, request.chat.id)


async def member_status(request: Request) -> None:
    request.runtime.admins.forget(request.chat.id)


async def migrated(request: Request) -> None:
    message, chat_id = request.message, request.chat.id
    await request.runtime.write(
        chats.migrate, message.migrate_from_chat_id or chat_id, message.migrate_to_chat_id or chat_id
    )


async def topic_renamed(request: Request) -> None:
    edit, topic = request.message.forum_topic_edited, topic_of(request.message)
    if edit and edit.name and topic and (await request.runtime.chat(request.chat.id)).mode != "request":
        await request.runtime.write(chats.name_topic, request.chat.id, topic, edit.name, rename=True)


BOT_STATUS = UpdateAction(name="bot_status", handle=bot_status, kind="event", cost=0, for_anyone=True)
MEMBER_STATUS = UpdateAction(name="member_status", handle=member_status, kind="passing", cost=0, for_anyone=True)
MIGRATED = UpdateAction(name="migrated", handle=migrated, kind="event", cost=0, for_anyone=True)
TOPIC_RENAMED = UpdateAction(name="topic_renamed", handle=topic_renamed, kind="event", cost=0)
