"""Managing a group in private, staff chats, and who may see the mood."""

import time
from datetime import UTC, datetime

import pytest

from moodbayes.commands.digests import DIGESTS
from moodbayes.commands.queue import REMINDERS
from tests.conversations.harness import ANGRY, HAPPY

NOT_YOURS = "for the admins of a group"


async def choose(bot, person, group):
    await bot.ask(person, "/groups", to=group)
    await bot.press(person, await bot.ask(person, "/groups"), group.identity["title"])


@pytest.fixture
async def staff(bot, telegram, admin, member, insightful):
    """A staff chat, linked to the group."""
    chat = telegram.group(admin, member, title="Staff", bot="administrator")
    await bot.ask(admin, "/groups", to=chat)
    await choose(bot, admin, insightful)
    panel = await bot.ask(admin, "/settings")
    await bot.press(admin, panel, "Staff chat")
    await bot.press(admin, panel, "Staff")
    return chat


async def test_commands_in_private_are_about_the_chosen_group_and_members_see_nothing(bot, admin, member, insightful):
    await bot.ask(admin, f"/feedback neutral {HAPPY}", to=insightful)
    await bot.ask(member, "/sentiment zorblat", to=insightful)
    member.say(ANGRY, to=insightful)
    await choose(bot, admin, insightful)
    sent = len(insightful.sent)
    expected = {
        "/mood": "Messages: 1 ",
        "/themes": "Negative: 1",
        "/report": "1 complaint got no answer",
        "/queue": ANGRY,
        "/review": "zorblat",
        "/history": HAPPY,
        "/stats": "Taught in this chat: 1",
        "/settings alerts on": "Mode: Watch",
    }
    for command, words in expected.items():
        answer = await bot.ask(admin, command)
        assert answer.text.startswith("📍 Community\n") and words in answer.text
    assert len(insightful.sent) == sent and (await bot.runtime.chat(insightful.id)).alerts
    await bot.press(admin, await bot.ask(admin, "/groups"), "None")
    assert "Nothing has been taught" in (await bot.ask(admin, "/history")).text


async def test_an_old_button_stays_with_its_own_group(bot, telegram, admin, group):
    other = telegram.group(admin, title="Other", bot="administrator")
    await choose(bot, admin, group)
    panel = await bot.ask(admin, "/settings")
    await choose(bot, admin, other)
    await bot.press(admin, panel, "Alerts")
    assert bot.rows("SELECT id FROM chats WHERE alerts") == [(group.id,)]


async def test_rights_are_checked_at_each_use_and_cannot_be_forged(bot, telegram, admin, member, insightful):
    member.say(ANGRY, to=insightful)
    insightful.promote(helper := telegram.person())
    await choose(bot, helper, insightful)
    shown = await bot.ask(helper, "/queue")
    insightful.demote(helper)
    assert NOT_YOURS in (await bot.ask(helper, "/mood")).text
    assert NOT_YOURS in (await bot.press(helper, shown, "Done")).toast

    theirs = telegram.group(member, title="Theirs", bot="administrator")
    await bot.ask(member, "/groups", to=theirs)
    listed = await bot.ask(member, "/groups")
    assert listed.buttons == ["Theirs", "✓ None: this private chat"]
    for data in (f"mb:group:{-insightful.id}", shown.button_data("Done"), f"mb:@{-insightful.id:x}:set:insights:off"):
        assert NOT_YOURS in (await bot.press(member, listed, data=data)).toast
    assert NOT_YOURS in (await bot.ask(member, f"/start group{-insightful.id}")).text
    # Even an admin cannot have one group's messages shown in another.
    assert "no longer works" in (await bot.press(admin, theirs.sent[0], data=f"mb:@{-insightful.id:x}:queue:0")).toast
    assert not any(ANGRY in sent.text for sent in (*member.chat.sent, *theirs.sent))


async def test_a_staff_chat_gets_reminders_and_digests_until_its_admin_stops_that(
    bot, admin, member, insightful, staff
):
    notice = staff.sent[-1]
    for setting in ("reminder 15", "digest weekly"):
        await bot.ask(admin, f"/settings {setting}")
    await bot.answers(member.say(ANGRY, to=insightful))
    await bot.run_job(REMINDERS, time.time() + 1000)
    assert NOT_YOURS in (await bot.press(member, staff.sent[-1], "Done")).toast
    await bot.press(admin, staff.sent[-1], "Done")
    assert "Nobody is waiting" in staff.sent[-1].text

    [(due,)] = bot.rows("SELECT digest_at FROM chats WHERE digest_at")
    member.say(HAPPY, to=insightful, date=datetime.fromtimestamp(due - 86400, UTC))
    await bot.idle()
    await bot.run_job(DIGESTS, due)
    assert staff.sent[-1].file_name == "report.html" and not any(sent.photo for sent in insightful.sent)
    await bot.press(admin, notice, "Stop")
    assert bot.rows("SELECT id FROM chats WHERE staff_chat_id") == []


async def test_only_an_admin_of_both_links_a_staff_chat(bot, telegram, admin, member, insightful):
    theirs = telegram.group(member, admin, title="Theirs", bot="administrator")
    await choose(bot, admin, insightful)
    panel = await bot.ask(admin, "/settings")
    assert "admin of both" in (await bot.press(admin, panel, data=f"mb:@{-insightful.id:x}:staff:{-theirs.id}")).toast
    assert theirs.sent == [] and bot.rows("SELECT id FROM chats WHERE staff_chat_id") == []


async def test_removing_the_bot_from_the_staff_chat_ends_the_link(bot, staff):
    assert bot.rows("SELECT staff_chat_id FROM chats WHERE staff_chat_id") == [(staff.id,)]
    staff.remove_bot()
    await bot.idle()
    assert bot.rows("SELECT id FROM chats WHERE staff_chat_id") == []


async def test_where_members_may_not_see_the_mood_admins_are_answered_in_private(bot, admin, member, insightful):
    member.say(ANGRY, to=insightful)
    assert "/mood" in (listed := await bot.ask(member, "/help", to=insightful)).text and "/queue" not in listed.text
    await bot.ask(admin, "/settings public off", to=insightful)
    assert "only admins" in (await bot.ask(member, "/mood", to=insightful)).text
    assert "/mood" not in (await bot.ask(member, "/help", to=insightful)).text
    for command in ("/mood", "/queue"):
        assert [each.text for each in await bot.answers(admin.say(command, to=insightful))] == [
            "I have answered you in private."
        ]
    assert ANGRY in admin.chat.sent[-1].text and admin.chat.sent[-2].photo
