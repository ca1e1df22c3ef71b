"""python-telegram-bot's own transport, once for each connection.

httpx looks through its whole pool, once for each idle connection, whenever a request begins or ends. With a hundred
chats waiting that took most of the bot's time.
"""

import asyncio
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from telegram.request import BaseRequest, HTTPXRequest


class Connections(BaseRequest):
    def __init__(self, new_connection: Callable[[], HTTPXRequest], most: int) -> None:
        # httpcore tries to import this optional module at every step. Marked as absent, it is not searched for again.
        if "sniffio" not in sys.modules and not find_spec("sniffio"):
            sys.modules["sniffio"] = None  # type: ignore[assignment]
        self._new_connection = new_connection
        self._all = [new_connection()]
        self._idle = list(self._all)
        self._places = asyncio.Semaphore(most)

    @property
    def read_timeout(self) -> float | None:
        return self._all[0].read_timeout

    async def initialize(self) -> None:
        for connection in self._all:
            await connection.initialize()

    async def shutdown(self) -> None:
        for connection in self._all:
            await connection.shutdown()

    async def do_request(self, *arguments: Any, **options: Any) -> tuple[int, bytes]:
        async with self._places:
            if not self._idle:
                self._all.append(self._new_connection())
                self._idle.append(self._all[-1])
            connection = self._idle.pop()  # The one used last is the likeliest to be open still.
            try:
                return await connection.do_request(*arguments, **options)
            finally:
                self._idle.append(connection)

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        answer = BaseRequest.parse_json_payload(payload)
        if isinstance(sent := answer.get("result"), dict) and "message_id" in sent and "edit_date" not in sent:
            # The bot needs only the id of what it has sent, and the rest is slow to parse.
            answer["result"] = {name: sent[name] for name in ("message_id", "date", "chat")}
        return answer
