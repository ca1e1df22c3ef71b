import pytest

from moodbayes import Analyzer
from tests.conversations.harness import ANGRY, HAPPY, NONSENSE, PLAIN, headline


@pytest.mark.parametrize("place", ["private", "group"])
async def test_every_way_to_point_at_a_text(bot, admin, group, place):
    chat = group if place == "group" else admin.chat

    def judged(text):
        return bot.ask(admin, f"/sentiment {text}" if chat is group else text, to=chat)

    first, second, third = await judged("first"), await judged("second"), await judged("third")
    await judged("last")
    await bot.ask(admin, "/feedback negative", reply_to=first.reply_to)
    await bot.ask(admin, "/feedback neutral", reply_to=second)
    await bot.press(admin, third, "Positive")
    await bot.ask(admin, "/feedback positive", to=chat)
    await bot.ask(admin, "/feedback negative two\nlines", to=chat)
    await bot.answers(admin.send_media("photo", "/feedback neutral a caption", to=chat))
    assert bot.taught(chat) == {
        "first": "negative",
        "second": "neutral",
        "third": "positive",
        "last": "positive",
        "two\nlines": "negative",
        "a caption": "neutral",
    }


async def test_labels_as_people_type_them(bot, member):
    spellings = {
        "positive": [
            "pos ",
            "Positive ",
            "POSITIVE: ",
            "+ ",
            "👍 ",
            "👍🏽 ",
            "正面 ",
            "好评 ",
            "积极 ",
            "正面：",
            "好評，",
        ],
        "negative": ["neg ", "- ", "👎 ", "负面 ", "差评 ", "消极 ", "負面\n"],
        "neutral": ["neu ", "😐 ", "中性 ", "中评 "],
    }
    expected = {}
    for label, typed in spellings.items():
        for number, spelling in enumerate(typed):
            member.say(f"/feedback {spelling}{label} text {number}")
            expected[f"{label} text {number}"] = label
    await bot.idle()
    assert bot.taught(member.chat) == expected


async def test_without_a_label_or_a_text_nothing_is_learned(bot, member):
    assert "don't have that text" in (await bot.ask(member, "/feedback positive")).text
    await bot.ask(member, HAPPY)
    for typed in ("/feedback", "/feedback maybe", "/feedback 1 some text"):
        assert "Name a label first" in (await bot.ask(member, typed)).text
    assert bot.taught(member.chat) == {}


async def test_the_reply_shows_the_old_verdict_the_words_that_count_and_that_the_text_is_stored(bot, member):
    learned = (await bot.ask(member, f"/feedback negative {NONSENSE}")).text
    for part in ("Learned as negative", NONSENSE, "I had said: unsure", "now point to negative: zorblat"):
        assert part in learned
    assert "now stored, for this chat only" in learned
    assert headline(await bot.ask(member, "Zorblat  QUUXLE")) == "😞 Negative · as I was taught"
    assert "zorblat" in (await bot.ask(member, "zorblat again")).text


async def test_repeat_changes_nothing_relabel_replaces_and_undo_restores_exactly(bot, member, db):
    def state():
        with Analyzer(db) as analyzer:
            chat = member.id
            return analyzer.classify(f"{PLAIN}, I think", chat=chat), analyzer.features(30, chat=chat)

    untaught = state()
    await bot.ask(member, f"/feedback negative {PLAIN}")
    taught = state()
    assert taught != untaught
    assert "nothing changed" in (await bot.ask(member, f"/feedback negative {PLAIN}")).text
    assert state() == taught

    await bot.ask(member, f"/feedback positive {PLAIN}")
    assert bot.taught(member.chat) == {PLAIN: "positive"}
    assert PLAIN in (await bot.ask(member, "/undo")).text
    assert state() == taught
    await bot.ask(member, "/undo")
    assert state() == untaught
    assert "nothing to undo" in (await bot.ask(member, "/undo")).text


async def test_the_ticked_button_confirms_and_the_undo_button_takes_it_back(bot, member):
    [learned] = (await bot.press(member, await bot.ask(member, HAPPY), "✓ Positive")).sent
    assert bot.taught(member.chat) == {HAPPY: "positive"}
    await bot.press(member, learned, "Undo")
    assert "Undone" in learned.text and learned.buttons == []
    assert bot.taught(member.chat) == {}


async def test_a_bare_feedback_means_the_senders_own_last_verdict(bot, admin, member, group):
    await bot.ask(admin, f"/sentiment {HAPPY}", to=group)
    await bot.ask(member, f"/sentiment {ANGRY}", to=group)
    await bot.ask(admin, PLAIN)
    await bot.ask(admin, "/feedback neutral", to=group)
    assert bot.taught(group) == {HAPPY: "neutral"}


async def test_feedback_after_why_means_the_text_explained(bot, member):
    await bot.ask(member, HAPPY)
    explained = await bot.ask(member, f"/why {NONSENSE}")
    await bot.ask(member, "/feedback negative")
    assert bot.taught(member.chat) == {NONSENSE: "negative"}
    await bot.ask(member, ANGRY)
    await bot.ask(member, "/feedback neutral", reply_to=explained)
    assert bot.taught(member.chat) == {NONSENSE: "neutral"}


async def test_a_lesson_stays_in_its_chat(bot, admin, member, group):
    await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)
    assert "Negative" in headline(await bot.ask(member, f"/sentiment {HAPPY}", to=group))
    assert "Positive" in headline(await bot.ask(admin, HAPPY))
    assert "Positive" in (await admin.inline(HAPPY)).texts[0]


async def test_lessons_of_one_label_do_not_turn_a_chats_other_verdicts(bot, member):
    for number in range(20):
        member.say(f"/feedback neutral this is the one that I saw in room {number}, and it is for you")
    assert "Negative" in headline(await bot.ask(member, ANGRY))
    assert "Positive" in headline(await bot.ask(member, HAPPY))


async def test_only_an_operator_in_private_teaches_every_chat(bot, operator, member, group):
    assert "operators" in (await bot.ask(member, f"/teach negative {HAPPY}")).text
    assert "private chat" in (await bot.ask(operator, f"/teach negative {HAPPY}", to=group)).text
    forwarded = operator.forward(member.say(ANGRY, to=group))
    assert "Someone else's message" in (await bot.ask(operator, "/teach positive", reply_to=forwarded)).text
    await bot.ask(operator, f"/feedback negative {PLAIN}")
    assert bot.taught() == {}

    assert "shared model" in (await bot.ask(operator, f"/teach negative {HAPPY}")).text
    assert "Negative" in headline(await bot.ask(member, HAPPY))
    await bot.ask(member, "/feedback positive")
    assert "Positive" in headline(await bot.ask(member, HAPPY))
    await bot.ask(operator, "/undo")
    assert bot.taught() == {}


async def test_an_edit_or_a_forward_does_not_run_a_command(bot, member):
    command = member.say(f"/feedback negative {HAPPY}")
    await bot.ask(member, "/undo")
    member.edit(command)
    member.edit(command, f"/feedback neutral {HAPPY}")
    member.forward(command)
    await bot.idle()
    assert bot.taught(member.chat) == {}


async def test_the_same_update_twice_is_applied_once(bot, telegram, member):
    first = member.say("/feedback negative first")
    member.say("/feedback positive first")
    member.say("/feedback negative second")
    press = await bot.press(member, await bot.ask(member, "third"), "Neutral")
    undo = member.say("/undo")
    await bot.idle()
    press.answered = False
    for event in (first, press, undo):
        telegram.redeliver(event)
    await bot.idle()
    assert bot.taught(member.chat) == {"first": "positive", "second": "negative"}


async def test_a_low_update_id_after_a_silent_week_still_counts(bot, telegram, member):
    await bot.ask(member, "/feedback negative before")
    telegram.updates.ids = iter(range(5, 99))
    await bot.ask(member, "/feedback negative after")
    assert bot.taught(member.chat).keys() == {"before", "after"}


async def test_a_correction_is_on_disk_before_it_is_acknowledged(bot, telegram, member):
    held = telegram.hang("sendMessage")
    member.say(f"/feedback negative {HAPPY}")
    await telegram.until(lambda: held.hits)
    assert bot.taught(member.chat) == {HAPPY: "negative"}
    held.end()


async def test_a_verdict_can_be_corrected_after_a_restart(start, member):
    async with start() as bot:
        verdict = await bot.ask(member, HAPPY)
    async with start() as bot:
        await bot.ask(member, "/feedback neutral", reply_to=verdict)
        assert bot.taught(member.chat) == {HAPPY: "neutral"}


async def test_a_running_bot_sees_what_the_command_line_trains(bot, cli, member, tmp_path):
    assert "Unsure" in (await bot.ask(member, NONSENSE)).text
    (tmp_path / "slang.txt").write_text(f"{NONSENSE}\n")
    cli("train", "slang.txt", "--label", "positive", "--chat", member.id)
    assert "Positive" in headline(await bot.ask(member, NONSENSE))
    assert "the command line" in (await bot.ask(member, "/history")).text


async def test_a_refused_feedback_delivered_again_does_not_reach_a_later_text(bot, telegram, member):
    too_early = member.say("/feedback negative")
    await bot.ask(member, HAPPY)
    telegram.redeliver(too_early)
    await bot.idle()
    assert bot.taught(member.chat) == {}
