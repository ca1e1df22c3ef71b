"""/queue and its reminders."""

import time
from datetime import UTC, datetime, timedelta

from moodbayes.commands.queue import REMINDERS
from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, PLAIN

URGENT = "This is terrible, my money is gone, I want a refund"
QUESTION = "How do I change my address?"


def ago(**length):
    return datetime.now(UTC) - timedelta(**length)


async def test_complaints_and_questions_wait_by_urgency_until_someone_else_replies(
    bot, telegram, admin, member, insightful
):
    asked = telegram.person().say(QUESTION, to=insightful, date=ago(hours=3))
    angry, urgent = member.say(ANGRY, to=insightful), telegram.person().say(URGENT, to=insightful)
    for text in (HAPPY, PLAIN):
        telegram.person().say(text, to=insightful)
    admin.say("Is everyone fine?", to=insightful)
    member.say("hello", reply_to=angry)
    await bot.ask(admin, "/sentiment", reply_to=urgent)
    shown = await bot.ask(admin, "/queue", to=insightful)
    assert "answer: 3" in shown.text and "3 h ago" in shown.text
    assert shown.text.index(URGENT) < shown.text.index(ANGRY) < shown.text.index(QUESTION)
    assert f'href="https://t.me/c/{-insightful.id - 10**12}/{asked.id}"' in shown.html

    admin.send_media("photo", reply_to=asked)
    admin.say("Sorry, on it", reply_to=member.say("and that is all", to=insightful))
    shown = await bot.ask(admin, "/queue", to=insightful)
    assert "answer: 1" in shown.text and URGENT in shown.text
    assert ADMINS_ONLY in (await bot.press(member, shown, "Done")).toast
    await bot.press(admin, shown, "Done")
    assert "Nobody is waiting" in shown.text


async def test_a_tap_corrects_the_verdict_and_undo_brings_the_message_back(bot, admin, member, insightful):
    member.say(ANGRY, to=insightful)
    shown = await bot.ask(admin, "/queue", to=insightful)
    [notice] = (await bot.press(admin, shown, "Neutral")).sent
    assert "Nobody is waiting" in shown.text and "/forgetme" in notice.text and ANGRY not in notice.text
    assert bot.taught(insightful) == {ANGRY: "neutral"}
    assert bot.rows("SELECT author_id FROM lessons") == [(member.id,)]
    await bot.ask(admin, "/undo", to=insightful)
    assert ANGRY in (await bot.ask(admin, "/queue", to=insightful)).text


async def test_a_long_queue_has_pages(bot, telegram, admin, insightful):
    for number in range(6):
        telegram.person().say(f"{ANGRY} {number}", to=insightful)
    shown = await bot.ask(admin, "/queue", to=insightful)
    await bot.press(admin, shown, "More")
    assert shown.text.count(ANGRY) == 1
    await bot.press(admin, shown, "6 ✓ Done")
    assert shown.text.count(ANGRY) == 5


async def test_a_reminder_comes_once_after_the_chosen_wait_and_its_buttons_work(bot, admin, member, insightful):
    await bot.ask(admin, "/settings reminder 60", to=insightful)
    await bot.answers(member.say(ANGRY, to=insightful))
    for minutes, expected in ((50, 0), (61, 1), (200, 1)):
        await bot.run_job(REMINDERS, time.time() + 60 * minutes)
        assert len(admin.chat.sent[1:]) == expected
    reminder = admin.chat.sent[-1]
    assert reminder.text.startswith("📍 Community") and ANGRY in reminder.text
    await bot.press(admin, reminder, "Done")
    assert "Nobody is waiting" in reminder.text
