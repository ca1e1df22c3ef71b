import asyncio
import os
import sys
import threading
from pathlib import Path

import pytest
from telegram.ext import MessageHandler

from moodbayes import Analyzer, MoodbayesError
from moodbayes.chat import callbacks
from moodbayes.classifier.tuned.scoring import TunedScorer
from tests.conversations.harness import ANGRY, HAPPY, NONSENSE, PLAIN


async def heard(bot):
    await bot.idle()
    await asyncio.gather(*(callback.finish() for _, callback in bot.runtime.callbacks))


def catch(bot, wanted):
    caught = []

    async def note(update, _context):
        caught.append(bot.plugin.filters.verdict_of(update.effective_message))

    bot.application.add_handler(MessageHandler(wanted, note), len(bot.application.handlers))
    return caught


async def test_verdicts_reach_the_host_unless_their_author_opted_out(bot, admin, member, group):
    events = []
    bot.plugin.on_verdict(events.append)
    await bot.ask(admin, "/settings mode watch", to=group)
    await bot.ask(member, HAPPY)
    angry = member.say(ANGRY, to=group)
    await bot.press(member, await bot.ask(member, "/privacy"), "Opt out")
    member.say(ANGRY, to=group)
    await bot.ask(member, HAPPY)
    await bot.ask(admin, "/sentiment", to=group, reply_to=angry)
    await heard(bot)
    assert [(e.text, e.verdict.label, e.asked) for e in events] == [
        (HAPPY, "positive", True),
        (ANGRY, "negative", False),
    ]
    assert events[1].message.chat.id == group.id and ANGRY not in repr(events)


async def test_corrections_reach_the_host_once_learned(bot, admin, member, group):
    events = []
    bot.plugin.on_correction(events.append)
    await bot.ask(member, f"/feedback negative {HAPPY}", to=group)
    await heard(bot)
    assert events == []
    await bot.press(admin, await bot.ask(admin, "/review", to=group), "Accept")
    await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)
    await bot.ask(admin, "/tag billing charged twice", to=group)
    await heard(bot)
    assert [(e.chat_id, e.label, e.is_tag) for e in events] == [
        (group.id, "negative", False),
        (group.id, "billing", True),
    ]
    assert (events[0].text, events[0].before.label) == (HAPPY, "positive")


async def test_slow_and_failing_callbacks_harm_nothing(bot, member, caplog, monkeypatch):
    monkeypatch.setattr(callbacks, "MOST_PENDING", 3)
    release, events = threading.Event(), []

    @bot.plugin.on_verdict
    async def fails(event):
        raise ValueError(event.text)

    bot.plugin.on_verdict(lambda _event: release.wait(60))
    bot.plugin.on_verdict(events.append)
    try:
        for _ in range(6):
            assert "Positive" in (await bot.ask(member, HAPPY)).text
    finally:
        release.set()
    await heard(bot)
    ours = [record.getMessage() for record in caplog.records if record.name == "moodbayes"]
    assert len(events) == 6 and HAPPY not in "".join(ours)
    assert (sum("raised ValueError" in each for each in ours), sum("events behind" in each for each in ours)) == (6, 1)


async def test_filters_use_the_chats_own_model_and_skip_who_opted_out(bot, admin, member, group):
    angry, billing = catch(bot, bot.plugin.filters.negative(0.8)), catch(bot, bot.plugin.filters.tag("#Billing"))
    await bot.ask(admin, f"/feedback negative {NONSENSE}", to=group)
    await bot.ask(admin, "/tag billing a question on my invoice", to=group)
    for text in (ANGRY, HAPPY, PLAIN, NONSENSE, "a question on my invoice"):
        member.say(text, to=group)
    await bot.ask(member, NONSENSE)
    await bot.press(member, await bot.ask(member, "/privacy"), "Opt out")
    await bot.answers(member.say(ANGRY, to=group))
    assert [event.text for event in angry] == [ANGRY, NONSENSE]
    assert [(event.text, event.tag) for event in billing] == [("a question on my invoice", "billing")]
    with pytest.raises(MoodbayesError, match="from 0 to 1"):
        bot.plugin.filters.negative(80)


@pytest.mark.parametrize("mode", ["watch", "reply"])
async def test_a_message_is_scored_once_and_off_the_event_loop(bot, admin, member, group, monkeypatch, mode):
    await bot.ask(admin, f"/settings mode {mode}", to=group)
    caught, threads = catch(bot, bot.plugin.filters.negative() & ~bot.plugin.filters.positive()), []

    def counted(method):
        return lambda *arguments: threads.append(threading.current_thread()) or method(*arguments)

    for name in ("score", "explain"):
        monkeypatch.setattr(TunedScorer, name, counted(getattr(TunedScorer, name)))
    await bot.answers(member.say(ANGRY, to=group))
    await bot.ask(member, ANGRY)
    assert (len(caught), len(threads), bot.tallied(group)) == (2, 2, 1) and threading.main_thread() not in threads


async def test_a_verdict_made_for_the_filters_never_hides_a_correction_just_before_it(bot, member):
    catch(bot, bot.plugin.filters.negative())
    member.say(f"/feedback negative {HAPPY}")
    [verdict] = await bot.answers(member.say(HAPPY))
    assert "Negative" in verdict.text


async def test_the_example_bot(telegram, db, tmp_path, admin, member, group):
    staff, example = telegram.group(admin), Path(__file__).parents[2] / "docs/examples/escalate.py"
    with Analyzer(db.rename(tmp_path / "sentiment.db")) as analyzer:
        analyzer.train([("a question on my invoice", "billing")], chat=group.id, tags=True)
    settings = {"TELEGRAM_BOT_TOKEN": telegram.token, "MOODBAYES_TELEGRAM_BASE_URL": telegram.base_url}
    environment = os.environ | settings | {"STAFF_CHAT": str(staff.id)}
    host = await asyncio.create_subprocess_exec(sys.executable, example, cwd=tmp_path, env=environment)
    try:
        await telegram.polled()
        for text in (HAPPY, ANGRY, "a question on my invoice"):
            member.say(text, to=group)
        await admin.ask(f"/feedback neutral {HAPPY}", to=group)
        await telegram.until(lambda: len(staff.sent) >= 3)
    finally:
        host.terminate()
        assert await host.wait() == 0
    assert {each.text for each in staff.sent} == {
        ANGRY,
        "a question on my invoice",
        "Corrected from positive to neutral.",
    }
