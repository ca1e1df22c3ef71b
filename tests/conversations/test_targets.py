"""Which text a correction teaches, wherever Telegram leaves that in doubt."""

import pytest

from tests.conversations.harness import ANGRY, HAPPY, PLAIN


async def test_a_reply_from_another_topic_teaches_nothing_but_a_chosen_quote(bot, telegram, admin, member):
    forum = telegram.group(admin, member, forum=True, bot="administrator")
    support, staff = forum.topic("Support"), forum.topic("Staff")
    await bot.ask(admin, f"/sentiment {HAPPY}", to=staff)
    complaint = member.say("thanks a lot, the heater is cold again", to=support)
    for command in ("/feedback negative", "/why", "/sentiment"):
        assert "another topic" in (await bot.ask(admin, command, to=staff, reply_to=complaint)).text
    assert bot.taught(forum) == {}
    await bot.ask(admin, "/feedback negative", to=staff, reply_to=complaint, quote="the heater is cold again")
    assert bot.taught(forum) == {"the heater is cold again": "negative"}
    await bot.ask(member, "/forgetme confirm")
    assert bot.taught(forum) == {}


async def test_a_quote_from_another_chat_teaches_nothing(bot, admin, member, group):
    await bot.ask(admin, HAPPY)
    answer = await bot.ask(
        admin, "/feedback negative", to=admin.chat, reply_to=member.say(ANGRY, to=group), quote="worst"
    )
    assert "another topic or chat" in answer.text
    assert bot.taught(admin.chat) == {}


async def test_a_reply_whose_target_is_withheld_teaches_nothing_until_a_tap(bot, telegram, admin, member):
    basic, name = telegram.group(admin, member, kind="group"), telegram.username
    await bot.ask(admin, f"/sentiment@{name} {HAPPY}", to=basic)
    unseen = member.say(ANGRY, to=basic)
    question = await bot.ask(admin, f"/feedback@{name} negative", reply_to=unseen)
    assert "Telegram hides" in question.text and HAPPY in question.text
    assert "Telegram hides" in (await bot.ask(admin, f"/sentiment@{name}", reply_to=unseen)).text
    assert bot.taught(basic) == {}
    await bot.press(admin, question, "Negative: that text")
    assert bot.taught(basic) == {HAPPY: "negative"}
    basic.promote_bot()
    await bot.ask(admin, "/feedback neutral", to=basic)
    assert bot.taught(basic) == {HAPPY: "neutral"}


async def test_a_reply_to_a_deleted_message_does_not_fall_on_the_last_verdict(bot, admin, member, group):
    await bot.ask(admin, f"/sentiment {HAPPY}", to=group)
    gone = member.say(ANGRY, to=group)
    gone.delete()
    assert "can't see the message" in (await bot.ask(admin, "/feedback negative", reply_to=gone)).text
    assert bot.taught(group) == {}


async def test_a_bare_feedback_under_a_channels_post_asks_which_text(bot, telegram, admin, member, group):
    post = telegram.channel(group, linked=True).say("Version 2 is out")
    assert (await bot.ask(admin, "/feedback negative", in_thread=post)).buttons == ["Negative: the first message"]
    await bot.ask(admin, "/sentiment", reply_to=member.say(PLAIN, in_thread=post))
    question = await bot.ask(admin, "/feedback negative", in_thread=post)
    assert "In a thread" in question.text and bot.taught(group) == {}
    assert PLAIN in (await bot.ask(admin, "/why", in_thread=post)).text
    await bot.press(admin, question, "that text")
    assert bot.taught(group) == {PLAIN: "negative"}
    await bot.press(admin, question, "the first message")
    assert bot.taught(group) == {PLAIN: "negative", "Version 2 is out": "negative"}


async def test_any_thread_is_doubted_once_the_sender_has_had_a_verdict_in_it(bot, admin, member, group):
    first = member.say(HAPPY, to=group)
    await bot.ask(admin, "/sentiment", reply_to=first)
    await bot.ask(admin, "/feedback neutral", reply_to=first)
    assert bot.taught(group) == {HAPPY: "neutral"}
    await bot.ask(admin, f"/sentiment {PLAIN}", in_thread=first)
    assert len((await bot.ask(admin, "/feedback negative", in_thread=first)).buttons) == 2
    assert bot.taught(group) == {HAPPY: "neutral"}


async def test_a_quote_is_all_that_is_judged_and_taught(bot, admin, member, group):
    mixed = member.say("The food was lovely. The courier was rude.", to=group)
    assert "Positive" in (await bot.ask(admin, "/sentiment", reply_to=mixed, quote="The food was lovely.")).text
    await bot.ask(admin, "/feedback negative", reply_to=mixed, quote="The courier was rude.")
    verdict = await bot.ask(admin, f"/sentiment {HAPPY}", to=group)
    assert "not part of that text" in (await bot.ask(admin, "/feedback neg", reply_to=verdict, quote="Positive")).text
    assert bot.taught(group) == {"The courier was rude.": "negative"}


@pytest.mark.parametrize(
    ("typed", "choice", "taught"),
    [
        ("good job on the release", "Positive · good job", {"good job on the release": "positive"}),
        ("good job on the release", "Positive · job", {"job on the release": "positive"}),
        ("Bad, bad news", "Neutral · Bad", {"Bad, bad news": "neutral"}),
        ("好，我知道了", "Neutral · 好", {"好，我知道了": "neutral"}),
        ("一般 般吧", "Neutral · 般吧", {"般吧": "neutral"}),
    ],
)
async def test_an_everyday_word_could_be_label_or_text_and_one_tap_settles_it(bot, member, typed, choice, taught):
    question = await bot.ask(member, f"/feedback {typed}")
    assert "the label, or part of the text" in question.text and bot.taught(member.chat) == {}
    await bot.press(member, question, choice)
    assert bot.taught(member.chat) == taught
    assert question.buttons == ["Undo"]


async def test_an_everyday_word_alone_or_before_a_colon_is_a_label(bot, member):
    await bot.ask(member, PLAIN)
    for typed in ("bad", "good: the release", "好：发货快"):
        await bot.ask(member, f"/feedback {typed}")
    assert bot.taught(member.chat) == {PLAIN: "negative", "the release": "positive", "发货快": "positive"}


async def test_only_its_sender_settles_a_commands_reading_and_only_with_their_rights(
    bot, operator, admin, member, group
):
    question = await bot.ask(member, "/feedback good job", to=group)
    assert "whoever sent" in (await bot.press(admin, question, "Positive · good")).toast
    assert "suggestion" in (await bot.press(member, question, "Positive · good")).toast
    own = await bot.ask(member, "/feedback good job")
    assert "operators" in (await bot.press(member, own, data="mb:reading:shared:positive:all")).toast
    assert bot.taught(group) == bot.taught() == {}
    await bot.press(operator, await bot.ask(operator, "/teach good job"), "Positive · good")
    assert bot.taught() == {"good job": "positive"}


async def test_in_reply_mode_a_verdict_can_be_replied_to_though_its_text_is_not_kept(start, admin, member, group):
    async with start() as bot:
        await bot.ask(admin, "/settings mode reply", to=group)
        verdict, edited = await bot.ask(member, HAPPY, to=group), await bot.ask(member, PLAIN, to=group)
        assert bot.rows("SELECT * FROM submissions") == []
    async with start() as bot:
        for label in ("neutral", "negative"):
            await bot.ask(admin, f"/feedback {label}", reply_to=verdict)
            assert bot.taught(group) == {HAPPY: label}
        await bot.press(admin, verdict, "Positive")
        member.edit(edited.reply_to, ANGRY)
        assert "don't have that text" in (await bot.ask(admin, "/feedback neutral", reply_to=edited)).text
        assert bot.taught(group) == {HAPPY: "positive"}


async def test_in_reply_mode_a_bare_feedback_means_ones_own_sentiment_until_a_later_verdict(
    start, admin, member, group
):
    async with start() as bot:
        await bot.ask(admin, "/settings mode reply", to=group)
        await bot.ask(admin, f"/sentiment {HAPPY}", to=group)
        await bot.ask(member, ANGRY, to=group)
        await bot.ask(admin, "/feedback neutral", to=group)
        await bot.ask(admin, PLAIN, to=group)
    async with start() as bot:
        assert "don't have that text" in (await bot.ask(admin, "/feedback negative", to=group)).text
        assert bot.taught(group) == {HAPPY: "neutral"}
