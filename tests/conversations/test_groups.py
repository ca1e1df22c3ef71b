import pytest

from moodbayes.chat import admins, sending
from moodbayes.services import privacy
from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, headline


async def test_a_group_is_greeted_once_and_left_alone_until_someone_asks(bot, telegram, admin, member):
    group = telegram.group(admin, member, bot="left")
    group.add_bot()
    group.promote_bot()
    await bot.idle()
    member.say(ANGRY, to=group)
    group.join(telegram.person())
    await bot.idle()
    group.remove_bot()
    group.add_bot()
    await bot.idle()
    assert ["keep nothing" in sent.text for sent in group.sent] == [True] and bot.tallied(group) == 0


async def test_in_privacy_mode_addressed_commands_and_replies_work(bot, telegram, admin, member):
    group = telegram.group(admin, member)
    verdict = await bot.ask(admin, f"/sentiment@{telegram.username.upper()}", reply_to=member.say(HAPPY, to=group))
    group.another_bot_posts()
    await bot.ask(admin, "/feedback neutral", reply_to=verdict)
    assert bot.taught(group) == {HAPPY: "neutral"}


async def test_answers_stay_in_their_topic_and_its_first_message_is_no_reply(bot, telegram, admin, member):
    forum = telegram.group(admin, member, forum=True, bot="administrator")
    support = forum.topic("Support")
    assert "Put some text" in (await bot.ask(admin, "/sentiment", to=support)).text
    verdict = await bot.ask(admin, "/sentiment", reply_to=member.say(ANGRY, to=support))
    await bot.ask(admin, "/feedback neutral", to=support)
    await bot.press(admin, verdict, "Positive")
    await bot.ask(admin, "/stats", to=support)
    assert bot.taught(forum) == {ANGRY: "positive"}
    assert {sent.thread_id for sent in forum.sent} == {support.id}


async def test_an_anonymous_admin_teaches_without_being_named(bot, telegram, member, group):
    hidden = telegram.person("Hidden Name")
    group.promote(hidden, anonymous=True)
    await bot.ask(hidden, "/feedback neutral", reply_to=member.say(ANGRY, to=group))
    await bot.press(hidden, await bot.ask(member, f"/sentiment {HAPPY}", to=group), "Neutral")
    assert bot.taught(group) == {ANGRY: "neutral", HAPPY: "neutral"}
    await bot.ask(hidden, "/history", to=group)
    await bot.ask(hidden, "/undo", to=group)
    assert bot.taught(group) == {ANGRY: "neutral"}
    assert not any(hidden.name in sent.text + "".join(sent.buttons) for sent in group.sent)


async def test_channels_are_neither_admins_nor_one_person(bot, telegram, admin, group):
    one, other, linked = telegram.channel(group), telegram.channel(group), telegram.channel(group, linked=True)
    await bot.ask(one, f"/sentiment {HAPPY}")
    assert "don't have that text" in (await bot.ask(other, "/feedback negative")).text
    assert "suggestion" in (await bot.ask(one, "/feedback negative")).text
    await bot.ask(admin, "/settings mode reply", to=group)
    assert await bot.answers(linked.say(f"/feedback negative {HAPPY}")) == []
    assert await bot.answers(linked.say(ANGRY)) == []
    assert bot.taught(group) == {} and bot.tallied(group) == 0


async def test_a_move_to_a_supergroup_keeps_lessons_settings_tallies_and_suggestions(bot, telegram, admin, member, cli):
    basic = telegram.group(admin, member, kind="group", bot="administrator")
    await bot.ask(admin, "/settings mode watch", to=basic)
    member.say(ANGRY, to=basic)
    await bot.ask(admin, f"/feedback negative {HAPPY}", to=basic)
    await bot.ask(member, "/feedback neutral still waiting", to=basic)
    moved = basic.migrate()
    member.say(ANGRY, to=moved)
    assert "as I was taught" in (await bot.ask(member, f"/sentiment {HAPPY}", to=moved)).text
    assert "still waiting" in (await bot.ask(admin, "/review", to=moved)).text
    assert (bot.tallied(basic), bot.tallied(moved), bot.taught(basic)) == (0, 2, {})
    cli("check")


async def test_a_correction_sent_just_before_the_move_is_kept(bot, telegram, admin):
    basic = telegram.group(admin, kind="group", bot="administrator")
    admin.say(f"/feedback negative {HAPPY}", to=basic)
    moved = basic.migrate()
    await bot.idle()
    assert bot.taught(moved) == {HAPPY: "negative"}
    # Telegram itself is how the bot learns that the chat has moved.
    assert all("upgraded" in call.description for call in telegram.rejections)
    telegram.rejections.clear()


async def test_removal_ends_watching_at_once_and_lessons_after_a_month(bot, telegram, admin, member, group):
    await bot.ask(admin, "/settings mode watch", to=group)
    await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)
    await bot.ask(member, f"/sentiment {ANGRY}", to=group)
    month_later = telegram.timestamp() + 31 * 86400
    group.remove_bot()
    await bot.idle()
    assert bot.rows("SELECT * FROM submissions") == []

    group.add_bot()
    group.promote_bot()
    member.say(ANGRY, to=group)
    await bot.idle()
    await bot.runtime.write(privacy.sweep, month_later)
    assert bot.taught(group) == {HAPPY: "negative"} and bot.tallied(group) == 0

    group.remove_bot()
    await bot.idle()
    await bot.runtime.write(privacy.sweep, month_later)
    assert bot.taught(group) == {} and bot.rows("SELECT * FROM chats") == []


async def test_a_demotion_that_telegram_reports_counts_at_once(bot, member, group):
    group.promote(member)
    panel = await bot.ask(member, "/settings", to=group)
    group.demote(member)
    assert ADMINS_ONLY in (await bot.press(member, panel, "Watch")).toast


async def test_an_unreported_demotion_counts_when_the_list_of_admins_lapses(bot, telegram, admin, member):
    group, command = telegram.group(admin, member), f"/history@{telegram.username}"
    group.promote(member)
    assert ADMINS_ONLY not in (await bot.ask(member, command, to=group)).text
    group.demote(member)
    known = bot.runtime.admins._known
    known.expire(known.timer() + admins.REMEMBER_SECONDS)
    assert ADMINS_ONLY in (await bot.ask(member, command, to=group)).text


async def test_a_correction_that_cannot_be_checked_is_not_dropped_in_silence(bot, telegram, admin, group, monkeypatch):
    monkeypatch.setattr(sending, "_FIRST_PAUSE_SECONDS", 0)
    telegram.fail("getChatAdministrators", times=99)
    assert "try again" in (await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)).text
    assert bot.taught(group) == {}


@pytest.mark.parametrize("trouble", ["429", "hang"])
async def test_a_throttled_chat_does_not_delay_another(bot, telegram, admin, member, group, trouble):
    if trouble == "429":
        fault = telegram.fail("sendMessage", retry_after=1, chat=group, times=4)
    else:
        fault = telegram.hang("sendMessage", chat=group)
    waiting = [member.say(f"/sentiment {text}", to=group) for text in (HAPPY, ANGRY)]
    await telegram.until(lambda: fault.hits)
    assert "Learned" in (await admin.ask(f"/feedback negative {HAPPY}")).text
    assert group.sent == []
    fault.end()
    await bot.idle()
    assert [sent.reply_to for sent in group.sent] == waiting
    assert "Positive" in headline(group.sent[0])


async def test_an_answer_still_comes_when_the_question_was_deleted(bot, member, group):
    member.say(f"/sentiment {HAPPY}", to=group).delete()
    await bot.idle()
    assert "Positive" in group.sent[0].text
