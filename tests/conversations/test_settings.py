from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, NONSENSE, PLAIN, headline


async def test_watching_is_announced_and_silent_and_so_is_its_end(bot, admin, member, group):
    panel = await bot.ask(admin, "/settings", to=group)
    assert "✓ On request" in panel.buttons
    assert ADMINS_ONLY in (await bot.press(member, panel, "Watch")).toast
    [announcement] = (await bot.press(admin, panel, "Watch")).sent
    assert "tally" in announcement.text and "/privacy" in announcement.text and "BotFather" not in announcement.text
    assert "✓ Watch" in panel.buttons

    said = [
        member.say(ANGRY, to=group),
        member.send_media("photo", HAPPY, to=group),
        member.send_sticker("😍", to=group),
    ]
    member.edit(said[0], HAPPY)
    assert await bot.answers(said[0]) == []
    assert bot.tallied(group) == 3 and not any(message.reactions for message in said)

    assert "stopped watching" in (await bot.press(admin, panel, "On request")).sent[0].text
    await bot.answers(member.say(ANGRY, to=group))
    assert bot.tallied(group) == 3


async def test_privacy_mode_is_explained_where_it_defeats_watching(bot, telegram, admin):
    group = telegram.group(admin)
    assert "/setprivacy" in (await bot.ask(admin, f"/settings@{telegram.username} mode watch", to=group)).text
    assert "/setprivacy" in (await bot.ask(admin, "/mood", to=group)).text
    telegram.privacy_mode = False
    assert "/setprivacy" not in (await bot.ask(admin, "/settings mode react", to=group)).text


async def test_a_forum_hears_in_general_or_else_in_the_topic(bot, telegram, admin):
    topic = telegram.group(admin, forum=True, bot="administrator").topic("Admins")
    assert (await bot.ask(admin, "/settings mode watch", to=topic)).thread_id is None
    telegram.fail("sendMessage", 400, reason="TOPIC_CLOSED")
    announcement = await bot.ask(admin, "/settings mode react", to=topic)
    assert announcement.thread_id == topic.id and "From now on" in announcement.text


async def test_react_mode_marks_only_confident_verdicts(bot, admin, member, group):
    await bot.ask(admin, "/settings mode react", to=group)
    said = [member.say(text, to=group) for text in (HAPPY, ANGRY, PLAIN, NONSENSE)]
    assert await bot.answers(said[0]) == []
    assert [message.reactions for message in said] == [["👍"], ["😢"], [], []]


async def test_react_mode_keeps_to_the_reactions_that_the_chat_allows(bot, admin, member, group):
    group.allowed_reactions = ["👍"]
    await bot.ask(admin, "/settings mode react", to=group)
    said = [member.say(text, to=group) for text in (HAPPY, ANGRY)]
    await bot.idle()
    assert [message.reactions for message in said] == [["👍"], []]


async def test_reply_mode_answers_and_its_buttons_teach_though_no_text_is_kept(bot, telegram, admin, member, group):
    await bot.ask(admin, "/sentiment an older text", to=group)
    await bot.ask(admin, "/settings mode reply", to=group)
    verdict = await bot.ask(admin, ANGRY, to=group)
    assert "Negative" in headline(verdict)
    assert bot.rows("SELECT text FROM submissions") == [("an older text",)]
    assert "don't have that text" in (await bot.ask(admin, "/feedback neutral", to=group)).text
    await bot.press(admin, verdict, "Neutral")
    assert bot.taught(group) == {ANGRY: "neutral"}

    edited = await bot.ask(member, HAPPY, to=group)
    member.edit(edited.reply_to, "something else entirely")
    assert "don't have that text" in (await bot.press(admin, edited, "✓ Positive")).toast

    another_bot = telegram.person()
    another_bot.user["is_bot"] = True
    assert await bot.answers(another_bot.say(HAPPY, to=group)) == []


async def test_reply_mode_sheds_replies_when_throttled_but_tallies_everything(bot, telegram, admin, member, group):
    await bot.ask(admin, "/settings mode reply", to=group)
    held = telegram.hang("sendMessage", chat=group, times=5)
    said = [member.say(HAPPY, to=group) for _ in range(20)]
    await telegram.until(lambda: held.hits == 5)
    await admin.ask("/help", to=group)
    held.end()
    await bot.idle()
    assert bot.tallied(group) == 20 and sum(sent.reply_to in said for sent in group.sent) == 5


async def test_a_watched_message_delivered_twice_is_tallied_once(bot, telegram, admin, member, group):
    await bot.ask(admin, "/settings mode watch", to=group)
    telegram.redeliver(member.say(ANGRY, to=group))
    await bot.idle()
    assert bot.tallied(group) == 1


async def test_time_zones_by_button_or_by_name(bot, admin, group):
    panel = await bot.ask(admin, "/settings", to=group)
    await bot.press(admin, panel, "Time zone")
    await bot.press(admin, panel, "Shanghai")
    assert "Time zone: Asia/Shanghai" in panel.buttons

    await bot.press(admin, panel, "Time zone")
    for typed, shown in {"new york": "America/New_York", "北京": "Asia/Shanghai", "GMT+8": "UTC+8"}.items():
        assert f"Time zone: {shown}" in (await bot.ask(admin, f"/settings timezone {typed}", to=group)).buttons
    await bot.press(admin, panel, "Back")
    assert "Time zone: UTC+8" in panel.buttons
    assert "don't know that time zone" in (await bot.ask(admin, "/settings timezone ../etc", to=group)).text


async def test_a_private_chat_has_no_modes(bot, member):
    assert "Watch" not in (await bot.ask(member, "/settings")).buttons
    assert "don't know that setting" in (await bot.ask(member, "/settings mode watch")).text


async def test_alerts_without_watching_are_pointed_out(bot, admin, group):
    assert "need Watch" in (await bot.ask(admin, "/settings alerts on", to=group)).text


async def test_pressing_the_current_choice_again_is_quiet(bot, admin, group):
    panel = await bot.ask(admin, "/settings", to=group)
    assert (await bot.press(admin, panel, "On request")).sent == []
