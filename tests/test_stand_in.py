"""The stand-in itself, driven by real python-telegram-bot: other tests are only as good as it is."""

import asyncio
import io
from datetime import UTC, datetime

import pytest
from PIL import Image
from telegram import Bot, ReplyParameters, Update
from telegram import InlineKeyboardButton as Button
from telegram import InlineKeyboardMarkup as Keyboard
from telegram import InlineQueryResultArticle as Article
from telegram import InputTextMessageContent as Content
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Conflict,
    Forbidden,
    InvalidToken,
    NetworkError,
    RetryAfter,
    TimedOut,
)
from telegram.ext import CallbackQueryHandler, CommandHandler, InlineQueryHandler

from tests.stand_in import Telegram, schema, updates

needs_specification = pytest.mark.skipif(not schema.SPECIFICATION.exists(), reason="needs the API's description")


@pytest.fixture
async def telegram():
    async with Telegram() as telegram:
        yield telegram


@pytest.fixture
async def bot(telegram):
    async with Bot(telegram.token, telegram.base_url, telegram.base_file_url) as bot:
        yield bot


@pytest.fixture
def member(telegram):
    member = telegram.person("member")
    member.say("/start")
    telegram.take_updates()
    return member


@pytest.fixture
def forum(telegram, member):
    return telegram.group(telegram.person("admin"), member, forum=True)


def png(width, height):
    picture = io.BytesIO()
    Image.new("1", (width, height)).save(picture, "PNG")
    return picture.getvalue()


def keyboard(text, data):
    return Keyboard([[Button(text, callback_data=data)]])


def kinds(telegram):
    return [next(kind for kind in update if kind != "update_id") for update in telegram.take_updates()]


async def test_a_conversation(telegram, member, forum):
    async def analyze(update, _):
        judged = update.message.reply_to_message
        await judged.set_reaction("👎")
        await update.message.reply_html(f"<b>{judged.text}</b> &lt;3", reply_markup=keyboard("👎 Negative", "neg"))

    async def pressed(update, _):
        await update.callback_query.answer(update.callback_query.data)
        await update.callback_query.edit_message_text("Learned")

    async def inline(update, _):
        await update.inline_query.answer([Article("1", "Title", Content(update.inline_query.query))], is_personal=True)

    application = telegram.builder().build()
    application.add_handlers(
        [CommandHandler("analyze", analyze), CallbackQueryHandler(pressed), InlineQueryHandler(inline)]
    )
    async with telegram.polling(application):
        support = forum.topic("Support")
        complaint = member.say("又坏了", to=support)
        reply = await member.ask(f"/analyze@{telegram.username}", reply_to=complaint)
        assert (reply.text, reply.html, reply.thread_id) == ("又坏了 <3", "<b>又坏了</b> &lt;3", support.id)
        assert (reply.buttons, complaint.reactions) == (["👎 Negative"], ["👎"])
        press = await member.press(reply, "Negative")
        await press.edited()
        assert (press.toast, reply.text, reply.buttons) == ("neg", "Learned", [])
        query = await member.inline("123")
        assert (query.texts, query.is_personal) == (["123"], True)
        asked = member.say("/analyze", reply_to=complaint)
        telegram.redeliver(asked)
        await telegram.settle()
        assert len(asked.answers) == 2
        await member.ask("/analyze", reply_to=complaint)
        telegram.redeliver(asked)
        await telegram.settle()
        assert len(forum.sent) == 5
    assert telegram.rejections == []


async def test_what_telegram_refuses(telegram, bot, member, forum):
    telegram.validate = False
    chat = member.id
    own = (await bot.send_message(chat, "<b>same</b>", "HTML")).id
    theirs = member.say("theirs", to=forum).id
    forum.allowed_reactions = ["👍"]
    refused = [
        (bot.send_message(chat, "1 < 2 > 0", "HTML"), 'unsupported start tag "" at byte offset 2'),
        (bot.send_message(chat, "好<br>", "HTML"), 'unsupported start tag "br" at byte offset 3'),
        (bot.send_message(chat, "a <3", "HTML"), "unclosed start tag"),
        (bot.send_message(chat, "<b>a", "HTML"), "can't find end tag"),
        (bot.send_message(chat, "<b><i>a</b></i>", "HTML"), "unmatched end tag"),
        (bot.send_message(chat, "a</b>", "HTML"), "unexpected end tag"),
        (bot.send_message(chat, "<b> </b>", "HTML"), "text is empty"),
        (bot.send_message(chat, "😀" * 2049), "message is too long"),
        (bot.send_message(chat, "a", reply_markup=keyboard("a", "好" * 22)), "button_data_invalid"),
        (bot.send_message(chat, "a", reply_to_message_id=99), "to be replied not found"),
        (bot.send_message(forum.id, "a", message_thread_id=99), "thread not found"),
        (bot.send_message(1, "a"), "chat not found"),
        (bot.send_photo(chat, png(9, 9), "😀" * 513), "caption is too long"),
        (bot.send_photo(chat, png(2100, 100)), "photo_invalid_dimensions"),
        (bot.send_photo(chat, b"not a picture"), "image_process_failed"),
        (bot.send_document(chat, b"", filename="a.csv"), "must be non-empty"),
        (bot.send_chat_action(chat, "thinking"), "wrong parameter action"),
        (bot.edit_message_text("<strong>same</strong> ", chat, own, parse_mode="HTML"), "not modified"),
        (bot.edit_message_reply_markup(chat, own), "not modified"),
        (bot.edit_message_caption(chat, own, caption="a"), "no caption"),
        (bot.edit_message_text("a", chat, 99), "to edit not found"),
        (bot.edit_message_text("a", forum.id, theirs), "can't be edited"),
        (bot.delete_message(forum.id, theirs), "can't be deleted"),
        (bot.set_message_reaction(chat, own, "😊"), "reaction_invalid"),
        (bot.set_message_reaction(forum.id, theirs, "👎"), "reaction_invalid"),
        (bot.set_my_commands([("my-stats", "a")]), "bot_command_invalid"),
        (bot.set_my_commands([("stats", "a")], language_code="zh-hans"), "invalid language code"),
        (bot.get_chat_administrators(chat), "no administrators"),
        (bot.set_webhook("http://127.0.0.1/hook"), "https url"),
    ]
    for request, reason in refused:
        with pytest.raises(BadRequest, match=f"(?i){reason}"):
            await request
    assert len(telegram.rejections) == len(refused)
    assert len(member.chat.sent) == 1


async def test_limits_count_after_parsing(bot, member):
    sent = await bot.send_message(member.id, " 😀<b>" + "&amp;" * 4094 + "</b>", "HTML")
    assert sent.parse_entity(sent.entities[0]) == "&" * 4094
    await bot.send_message(member.id, "1", reply_parameters=ReplyParameters(99, allow_sending_without_reply=True))
    assert member.chat.sent[-1].text == "1"


async def test_a_press_is_answered_once(bot, member):
    await bot.send_message(member.id, "verdict")
    member.tap(member.chat.sent[0], data="forged", inaccessible=True)
    query = (await bot.get_updates())[0].callback_query
    assert (query.data, query.message.is_accessible) == ("forged", False)
    with pytest.raises(BadRequest, match=r"(?i)too_long"):
        await query.answer("a" * 201)
    await query.answer()
    with pytest.raises(BadRequest, match="too old"):
        await query.answer()


async def test_chats_that_are_closed_to_the_bot(telegram, bot, member, forum):
    member.block_bot()
    forum.remove_bot()
    for chat, reason in [(telegram.person(), "initiate"), (member, "blocked"), (forum, "kicked")]:
        with pytest.raises(Forbidden, match=reason):
            await bot.send_message(chat.id, "a")
    assert kinds(telegram) == ["my_chat_member", "message", "my_chat_member"]
    group = telegram.group(member, kind="group")
    supergroup = group.migrate()
    with pytest.raises(ChatMigrated) as moved:
        await bot.send_message(group.id, "a")
    old, new = (update.message for update in await bot.get_updates())
    assert moved.value.new_chat_id == old.migrate_to_chat_id == new.chat_id == supergroup.id
    assert new.migrate_from_chat_id == group.id


async def test_files(bot, member):
    member.send_document("rows.csv", b"text,label")
    member.send_document("big.csv", bytes(20 * 2**20 + 1))
    small, big = (update.message.document for update in await bot.get_updates())
    assert await (await small.get_file()).download_as_bytearray() == b"text,label"
    with pytest.raises(BadRequest, match="too big"):
        await big.get_file()
    await bot.send_document(member.id, b"a,b", filename="导出.csv")
    await bot.send_photo(member.id, png(30, 40), "1")
    document, photo = member.chat.sent
    assert (document.document, document.file_name, photo.photo, photo.text) == (b"a,b", "导出.csv", png(30, 40), "1")
    with pytest.raises(NetworkError, match="Too Large"):
        await bot.send_document(member.id, bytes(50 * 2**20 + 1))


async def test_updates_come_again_until_confirmed(bot, member):
    member.say("one")
    member.say("two")
    first, second = await bot.get_updates()
    assert await bot.get_updates(limit=1) == (first,)
    assert await bot.get_updates(second.update_id) == (second,)
    assert await bot.get_updates(second.update_id + 1) == ()


async def test_a_quickly_repeated_offset_gets_one_update(telegram, bot, member):
    member.say("one")
    member.say("two")
    assert [len(await bot.get_updates(offset=1)) for _ in range(2)] == [2, 1]
    telegram.updates.skip_ahead()
    assert len(await bot.get_updates(offset=1)) == 2


async def test_a_press_that_waits_too_long_is_dropped(telegram, monkeypatch):
    telegram.updates.add("callback_query", {"id": "1"})
    kept = telegram.updates.add("message", {"message_id": 1})
    monkeypatch.setattr(updates, "PRESS_SECONDS", 0)
    assert telegram.take_updates() == [kept]


async def test_conflicts_and_bad_tokens(telegram, bot):
    first_poller = asyncio.create_task(bot.get_updates(timeout=30))
    await telegram.polled()
    async with Bot(telegram.token, telegram.base_url) as second:
        await second.get_updates()
    with pytest.raises(Conflict, match="other getUpdates"):
        await first_poller
    await bot.set_webhook("https://127.0.0.1/hook")
    assert (await bot.get_webhook_info()).url == "https://127.0.0.1/hook"
    with pytest.raises(Conflict, match="webhook is active"):
        await bot.get_updates()
    telegram.token = "1:another"
    with pytest.raises(InvalidToken):
        await bot.get_me()


async def test_privacy_mode(telegram, bot, member, forum):
    def heard(*texts, **where):
        return [bool(member.say(text, to=forum, **where).update) for text in texts]

    assert heard("hello", "/stats", "/stats@other_bot", f"/stats@{telegram.username}") == [False, False, False, True]
    await bot.send_message(forum.id, "verdict")
    assert heard("/stats") + heard("wrong", reply_to=forum.sent[0]) == [True, True]
    forum.another_bot_posts()
    assert heard("/stats") == [False]
    forum.promote_bot()
    assert heard("hello") == [True]
    assert not (await bot.get_me()).can_read_all_group_messages


async def test_only_an_admin_bot_that_asks_hears_of_promotions(telegram, bot, member, forum):
    forum.promote_bot()
    forum.promote(member)
    assert kinds(telegram) == ["my_chat_member"]
    await bot.get_updates(allowed_updates=Update.ALL_TYPES)
    forum.demote(member)
    forum.demote_bot()
    forum.promote(member)
    assert kinds(telegram) == ["chat_member", "my_chat_member"]
    assert [admin.user.id for admin in await bot.get_chat_administrators(forum.id)] == [forum.owner.id, member.id]


async def test_replies_topics_senders_and_dates(telegram, bot, member, forum):
    telegram.privacy_mode = False
    monday = datetime(2026, 3, 2, tzinfo=UTC)
    first = member.say("😀 /stats", to=forum.topic("Support"), date=monday)
    forum.promote(member, anonymous=True)
    member.say("reply", reply_to=first)
    telegram.channel(forum).say("as a channel")
    telegram.channel(forum, linked=True).say("a post")
    _, plain, reply, as_channel, post = (update.message for update in await bot.get_updates())
    assert (plain.date, plain.reply_to_message.forum_topic_created.name) == (monday, "Support")
    assert plain.parse_entity(plain.entities[0]) == "/stats"
    assert (reply.sender_chat.id, reply.reply_to_message.reply_to_message) == (forum.id, None)
    assert [message.from_user.id for message in (reply, as_channel, post)] == [1087968824, 136817688, 777000]


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_faults(telegram, bot, member, forum):
    telegram.fail("sendMessage", retry_after=3, chat=forum)
    await bot.send_message(member.id, "unaffected")
    with pytest.raises(RetryAfter, match="3"):
        await bot.send_message(forum.id, "a")
    telegram.fail("sendMessage")
    with pytest.raises(NetworkError, match="Bad Gateway"):
        await bot.send_message(forum.id, "a")
    hang = telegram.hang("sendMessage", times=2)
    with pytest.raises(TimedOut):
        await bot.send_message(forum.id, "lost", read_timeout=0.05)
    held = asyncio.create_task(bot.send_message(forum.id, "held"))
    await telegram.until(lambda: hang.hits == 2)
    hang.end()
    await held
    telegram.revoke_token()
    with pytest.raises(InvalidToken):
        await bot.get_me()
    assert ([message.text for message in forum.sent], telegram.rejections) == (["held"], [])


@needs_specification
async def test_requests_are_checked_against_the_specification(bot, member):
    with pytest.raises(BadRequest, match="no field colour"):
        await bot.send_message(member.id, "a", api_kwargs={"colour": "red"})


@needs_specification
async def test_the_stand_in_speaks_as_specified(telegram, bot, member, forum):
    await bot.get_updates(allowed_updates=Update.ALL_TYPES)
    forum.promote_bot()
    forum.promote(member, anonymous=True)
    await bot.send_photo(forum.id, png(9, 9), "<i>a</i>", parse_mode="HTML", reply_markup=keyboard("a", "a"))
    member.tap(forum.sent[0], "a")
    member.edit(member.forward(member.say("see https://example.org", to=forum.topic("Support"))), "/edited")
    member.forward("words")
    member.send_sticker("😀")
    member.send_document("rows.csv", b"a", "/import")
    for kind in ["photo", "video", "animation", "audio", "voice", "video_note"]:
        member.send_media(kind)
    telegram.channel(forum, linked=True).say("a post")
    forum.leave(member)
    await bot.get_chat(forum.id)
    await bot.get_chat_member(forum.id, member.id)
    forum.remove_bot()
    await bot.get_updates()
    returns = {"getMe": "User", "getUpdates": "Array of Update", "sendPhoto": "Message"}
    returns |= {"getChat": "ChatFullInfo", "getChatMember": "ChatMember"}
    assert {schema.type_problem(call.result, returns[call.method]) for call in telegram.calls} == {None}
