import asyncio
import json
import re
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from telegram.ext import Defaults, InlineQueryHandler, MessageHandler, filters

from moodbayes import SentimentPlugin, commands
from moodbayes.errors import MoodbayesError
from moodbayes.services import digests
from tests.conversations.harness import ANGRY, HAPPY, Bot, WatchedPlugin, builder


@asynccontextmanager
async def hosted(telegram, db, application=None, **options):
    application = application or builder(telegram).build()
    plugin = WatchedPlugin(db, **options).mount(application)
    async with telegram.polling(application):
        yield Bot(telegram, application, plugin)


async def test_inside_a_host_whose_file_is_bot_py(telegram, db, tmp_path, member):
    shutil.copy(Path(__file__).with_name("host.py"), tmp_path / "bot.py")
    db.rename(tmp_path / "sentiment.db")
    arguments = "bot.py", telegram.token, telegram.base_url, telegram.base_file_url
    host = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, cwd=tmp_path, stderr=asyncio.subprocess.PIPE
    )
    try:
        await telegram.polled()
        verdict = await member.ask(HAPPY)
        assert "Learned" in (await member.tap(verdict, "Neutral").reply()).text
        assert "Learned as negative" in (await member.ask("/feedback neg", reply_to=verdict)).text
        own_help = await member.ask("/help")
        assert own_help.text == "<u>host help</u>"
        assert (await member.press(own_help, "Host button")).toast == "object"

        member.say("/stats")
        accuracy = member.say("/accuracy")
        await telegram.until(lambda: any(answer.photo for answer in accuracy.answers))
        assert (await member.ask("/export")).document
        assert not telegram.calls_to("sendDocument")[0].parameters.get("protect_content")
        assert len(member.chat.sent) == 7 and telegram.commands == {}
    finally:
        host.terminate()
        _, errors = await asyncio.wait_for(host.communicate(), 60)
    assert (host.returncode, errors.decode()) == (0, "")
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    assert events == [
        ["started"],
        ["post_init"],
        ["error", "the host's own"],
        ["post_shutdown", True, {"host": "mine"}, 1],
    ]
    assert HAPPY.encode() not in (tmp_path / "host.pickle").read_bytes()


async def test_the_hosts_handlers_still_run_and_its_defaults_do_no_harm(telegram, db, member):
    application, seen = builder(telegram).defaults(Defaults(parse_mode="MarkdownV2", block=True)).build(), []

    async def see(update, _context):
        seen.append(update.effective_message.text if update.effective_message else "inline")

    application.add_handlers([MessageHandler(filters.ALL, see), InlineQueryHandler(see)])
    async with hosted(telegram, db, application) as bot:
        assert "Positive" in (await bot.ask(member, HAPPY)).text
        assert await bot.answers(member.say("/hosts_own")) == []
        telegram.updates.add("inline_query", {"id": "1", "from": member.user, "query": HAPPY, "offset": ""})
        await bot.idle()
    assert seen == [HAPPY, "/hosts_own", "inline"] and not telegram.calls_to("answerInlineQuery")
    assert (application.error_handlers, application.bot_data, application.post_init) == ({}, {}, None)


async def test_commands_can_be_renamed_or_left_out(telegram, db, member):
    async with hosted(telegram, db, commands={"feedback": "/Fix", "mood": None}, private_messages=False) as bot:
        assert await bot.answers(member.say(HAPPY)) == []
        assert "/fix negative" in (await bot.ask(member, "/fix")).text
        await bot.ask(member, f"/fix neutral {ANGRY}")
        await bot.ask(member, f"/feedback neutral {HAPPY}")
        assert bot.taught(member.chat) == {ANGRY: "neutral"}
        listed = (await bot.ask(member, "/help")).text
        assert "/fix – " in listed and "/feedback" not in listed and "/mood" not in listed


async def test_a_command_that_is_left_out_takes_its_buttons_uploads_and_mentions_along(telegram, db, member):
    async with hosted(telegram, db, commands={"file": None, "feedback": None}) as bot:
        verdict = await bot.ask(member, HAPPY)
        assert verdict.buttons == []
        assert "no longer works" in (await bot.press(member, verdict, data=f"mb:label:{verdict.id - 1}:neutral")).toast
        assert await bot.answers(member.send_document("rows.csv", b"text,label\ngood,pos\n")) == []
        assert "no longer works" in (await bot.press(member, verdict, data="mb:file:train")).toast
        for command in ("/start", "/help", "/why zorblat", "/stats"):
            assert not re.search("/feedback|/file", (await bot.ask(member, command)).text)
        assert bot.taught(member.chat) == {}


async def test_a_new_module_of_commands_is_found_by_itself(telegram, db, member, tmp_path, monkeypatch):
    (tmp_path / "ping.py").write_text(
        "from moodbayes.chat.declarations import Command\n"
        "async def ping(request): await request.say('pong')\n"
        "PING = Command(name='ping', handle=ping, description='answer pong')\n"
    )
    monkeypatch.setattr(commands, "__path__", [*commands.__path__, str(tmp_path)])
    monkeypatch.setattr("moodbayes.plugin.declarations", commands.declarations.__wrapped__)
    async with hosted(telegram, db) as bot:
        assert (await bot.ask(member, "/ping")).text == "pong"
        assert "/ping – answer pong" in (await bot.ask(member, "/help")).text


async def test_started_from_post_init_it_runs_its_jobs_before_any_update(telegram, db, monkeypatch):
    looked = asyncio.Event()
    loop = asyncio.get_running_loop()
    monkeypatch.setattr(digests, "claim_digest", lambda *_: loop.call_soon_threadsafe(looked.set) and None)
    plugin = SentimentPlugin(db)
    application = builder(telegram).post_init(lambda _: plugin.start()).build()
    plugin.mount(application)
    async with telegram.polling(application), asyncio.timeout(telegram.patience):
        assert await looked.wait()


def test_words_that_a_host_gives_jieba_do_not_change_the_plugins_tokens():
    script = """
import jieba
from moodbayes.classifier.choice import RecipeChoice
jieba.dt.FREQ = dict.fromkeys(["手", "手机", "手机很", "手机很好"], 0) | {"手机很好": 9}
jieba.dt.total, jieba.dt.initialized = 9, True
assert jieba.lcut("手机很好") == ["手机很好"]
assert RecipeChoice("textbook").build().words(["手机很好"])[0][0] == "手机"
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("names", [{"nothing": "x"}, {"why": "stats"}, {"why": "为什么"}])
def test_bad_command_names_are_refused(db, names):
    with pytest.raises(MoodbayesError):
        SentimentPlugin(db, commands=names)


async def test_a_handler_group_in_use_is_refused(telegram, db):
    application = builder(telegram).build()
    SentimentPlugin(db).mount(application)
    with pytest.raises(MoodbayesError, match="group="):
        SentimentPlugin(db).mount(application)
