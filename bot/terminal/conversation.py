"""Turns typed lines into Telegram updates."""

import asyncio
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import click
from telegram import Update
from telegram.ext import ApplicationBuilder

from moodbayes.errors import MoodbayesError
from moodbayes.plugin import SentimentPlugin
from moodbayes.settings import Settings
from moodbayes.terminal.screen import Json, Screen

_GREETING = """Type a text in Chinese or English. /feedback LABEL corrects me, and /help lists the commands.
Here, /1, /2... press a button, /file PATH sends a file, and /quit leaves.
"""


def converse(settings: Settings, chat_id: int, language: str) -> None:
    user = {"id": chat_id, "is_bot": False, "first_name": "operator", "language_code": language}
    screen = Screen({"id": chat_id, "type": "private"})
    application = (
        ApplicationBuilder().token("2:terminal").request(screen).get_updates_request(screen).updater(None).build()
    )
    plugin = SentimentPlugin(config=settings, admins=[chat_id]).mount(application, block=True)
    # The loop runs only while a line is handled, so that reading the next one can simply block.
    with asyncio.Runner() as runner:
        runner.run(plugin.start())
        runner.run(application.initialize())
        try:
            for line in _typed_lines():
                try:
                    update = Update.de_json({"update_id": 0, **_update(screen, user, line)}, application.bot)
                except MoodbayesError as error:
                    click.echo(f"{error}\n")
                else:
                    runner.run(application.process_update(update))
        finally:
            runner.run(plugin.stop())
            runner.run(application.shutdown())


def _typed_lines() -> Iterator[str]:
    is_interactive = sys.stdin.isatty()
    if is_interactive:
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives input() line editing)
        click.echo(_GREETING)
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("> " if is_interactive else "").strip().removeprefix("\ufeff")) not in ("/quit", "/exit"):
            if line:
                yield line


def _update(screen: Screen, user: Json, line: str) -> Json:
    if pressed := re.fullmatch(r"/([0-9]{1,3})", line):
        if not 1 <= int(pressed[1]) <= len(screen.buttons):
            raise MoodbayesError("There is no such button.")
        data = screen.buttons[int(pressed[1]) - 1]["callback_data"]
        press = {"id": uuid4().hex, "from": user, "chat_instance": "", "data": data}
        return {"callback_query": press | {"message": screen.message_with_buttons}}
    if sent := re.fullmatch(r'/file\s+(?:"([^"]+)"|(\S+))(.*)', line):
        path, file_id = Path(sent[1] or sent[2]).expanduser(), uuid4().hex
        if not path.is_file():
            raise MoodbayesError(f"There is no file {path}.")
        screen.files[file_id] = path
        document = {
            "file_id": file_id,
            "file_unique_id": file_id,
            "file_name": path.name,
            "file_size": path.stat().st_size,
        }
        caption = "/file" + sent[3]
        return {
            "message": screen.new_message(user, document=document, caption=caption, caption_entities=_entities(caption))
        }
    return {"message": screen.new_message(user, text=line, entities=_entities(line))}


def _entities(text: str) -> list[Json]:
    command = re.match(r"/\w+(@\w+)?(?![\w/])", text, re.ASCII)
    return [{"type": "bot_command", "offset": 0, "length": command.end()}] if command else []
