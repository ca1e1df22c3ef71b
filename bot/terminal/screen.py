"""Answers the bot's API calls locally, by printing them."""

import html
import json
import re
import time
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import click
from telegram.request import BaseRequest, RequestData

Json = dict[str, Any]
BOT_USER = {"id": 2, "is_bot": True, "first_name": "moodbayes", "username": "moodbayes_bot"}
_STYLES = {"<b>": "\x1b[1m", "</b>": "\x1b[22m", "<u>": "\x1b[4m", "</u>": "\x1b[24m"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2060]")


class Screen(BaseRequest):
    read_timeout = None

    def __init__(self, chat: Json) -> None:
        self.chat = chat
        self.buttons: list[Json] = []
        self.message_with_buttons: Json = {}
        self.files: dict[str, Path] = {}
        self._messages: dict[int, Json] = {}
        # From the clock, because a later conversation's messages must count as newer.
        self._message_ids = count(time.time_ns() // 1000)
        self._folder: Path | None = None

    def new_message(self, sender: Json, **content: Any) -> Json:
        message_id = next(self._message_ids)
        message = {"message_id": message_id, "date": int(time.time()), "chat": self.chat, "from": sender, **content}
        if "document" in content:  # Its preview's buttons will need it.
            self._messages[message_id] = message
        return message

    async def initialize(self) -> None:
        pass

    async def shutdown(self) -> None:
        pass

    async def do_request(
        self, url: str, method: str, request_data: RequestData | None = None, *_timeouts: Any, **_named: Any
    ) -> tuple[int, bytes]:
        name = url.rpartition("/")[2]
        if name in self.files:
            return 200, self.files[name].read_bytes()
        return 200, json.dumps({"ok": True, "result": self._answer(name, request_data or RequestData())}).encode()

    def _answer(self, method: str, request: RequestData) -> object:
        given: Json = request.parameters
        if method == "getMe":
            return BOT_USER
        if method == "getFile":
            return {"file_id": given["file_id"], "file_unique_id": given["file_id"], "file_path": given["file_id"]}
        if text := given.get("text") or given.get("caption"):
            click.echo(_rendered(text) if "parse_mode" in given else text)
        for name, content, _ in request.multipart_data.values():
            content = content if isinstance(content, bytes) else content.read()
            click.echo(f"📎 {self._save('chart.png' if method == 'sendPhoto' else name, content)}")
        if method == "answerCallbackQuery":
            return True
        answered = self._messages.get(given.get("reply_parameters", {}).get("message_id"))
        message = self.new_message(BOT_USER, **({"reply_to_message": answered} if answered else {}))
        if rows := given.get("reply_markup", {}).get("inline_keyboard"):
            self.buttons, self.message_with_buttons, numbers = [b for row in rows for b in row], message, count(1)
            for row in rows:
                click.secho("  ".join(f"[/{next(numbers)} {_CONTROL.sub('', b['text'])}]" for b in row), dim=True)
        click.echo()
        return message

    def _save(self, name: str, content: bytes) -> Path:
        self._folder = self._folder or Path(mkdtemp(prefix="moodbayes-"))
        path = self._folder / f"{len(list(self._folder.iterdir())) + 1}-{name}"
        path.write_bytes(content)
        return path


def _rendered(markup: str) -> str:
    """Telegram's HTML as terminal styles, which click drops when the output is not a terminal."""
    quotes_marked = _CONTROL.sub("", markup).replace("<blockquote>", "│ ")
    return html.unescape(re.sub(r"<[^>]+>", lambda tag: _STYLES.get(tag[0], ""), quotes_marked))
