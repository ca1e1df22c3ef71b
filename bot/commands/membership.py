"""Changes to a chat itself. Only being added to a group is answered."""

from telegram import ChatMember

from moodbayes.chat.declarations import UpdateAction
from moodbayes.chat.formatting import Reply, button, lines
from moodbayes.chat.messages import topic_of
from moodbayes.chat.request import Request
from moodbayes.commands.console import console_button
from moodbayes.services import chats
from moodbayes.services.keeping import USUAL_DAYS


async def bot_status(request: Request) -> None:
    change = request.update.my_chat_member
    assert change
    member = change.new_chat_member
    if member.status in (ChatMember.LEFT, ChatMember.BANNED) or not getattr(member, "is_member", True):
        await request.runtime.write(chats.left, request.chat.id, is_private=request.is_private)
        return
    is_added = not request.is_private and change.old_chat_member.status in (ChatMember.LEFT, ChatMember.BANNED)
    if await request.runtime.write(
        chats.joined, request.chat.id, would_greet=is_added and request.arguments == "greet"
    ):
        await request.runtime.admins.of(request.bot, request.chat.id)  # So that /groups offers it to them.
        await request.runtime.outbox(request.bot, request.chat.id).say(_greeting(request))


def _greeting(request: Request) -> Reply:
    t, most_days = request.t, request.runtime.settings.privacy.max_insight_days
    html = lines(
        t(
            "👋 I can tell this group's admins how people feel, what they complain about, and who is waiting for an "
            "answer."
        ),
        t("For now I keep quiet and keep nothing. An admin can set me up below, or later in /settings."),
    )
    keeping = t.plain("Mood, themes and queue (keeps messages {days} days)", days=min(USUAL_DAYS, most_days))
    rows = [[button(keeping, "set", "setup", "insights")]] if most_days else []
    return Reply(
        html,
        [*rows, [button(t.plain("Mood only (keeps no messages)"), "set", "setup", "mood")], [console_button(request)]],
    )


async def member_status(request: Request) -> None:
    change = request.update.chat_member
    request.runtime.admins.forget(request.chat.id)
    if change and change.new_chat_member.status in (ChatMember.ADMINISTRATOR, ChatMember.OWNER):
        await request.runtime.admins.of(request.bot, request.chat.id)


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
