"""The queue of updates that the bot has not yet confirmed."""

import asyncio
import contextlib
import time
from collections import deque
from itertools import count, islice

from tests.stand_in.refusals import RefusalError

_ONLY_ON_REQUEST = {"chat_member", "message_reaction", "message_reaction_count"}
PRESS_SECONDS = 150
_SECOND_POLLER = "terminated by other getUpdates request; make sure that only one bot instance is running"


class Updates:
    def __init__(self):
        self.pending = deque()
        self.allowed = []
        self.ids = count(700_000_001)  # Replace it to script the restart that follows a silent week.
        self._poll = None
        self._handed_out = 0
        self._last_call = None, 0  # Its offset, and when it was made.
        self._pressed_at = {}

    def add(self, kind, content):
        """Queue an update and return it, or None if the bot has not asked for its kind."""
        if kind not in self.allowed if self.allowed else kind in _ONLY_ON_REQUEST:
            return None
        return self.repeat({"update_id": next(self.ids), kind: content})

    def repeat(self, update):
        self.pending.append(update)
        if "callback_query" in update:
            self._pressed_at[update["update_id"]] = time.monotonic()
        if self.is_polled:
            self._poll.set_result(None)
        return update

    def take(self):
        self._drop_old_presses()
        taken = list(self.pending)
        self.pending.clear()
        self._handed_out = 0
        return taken

    @property
    def is_polled(self):
        return self._poll is not None and not self._poll.done()

    def end_poll(self, refusal):
        if self.is_polled:
            self._poll.set_result(refusal)

    def skip_ahead(self):
        """As if the last call for updates had been long ago."""
        self._last_call = None, 0

    def confirm(self, offset):
        # Only what was handed out can be confirmed, so that a repeated update survives its old, low id.
        while self._handed_out and self.pending[0]["update_id"] < offset:
            self.pending.popleft()
            self._handed_out -= 1
        while offset < 0 and len(self.pending) > -offset:
            self.pending.popleft()
            self._handed_out = 0

    def _drop_old_presses(self):
        for update_id, pressed_at in list(self._pressed_at.items()):
            if pressed_at > time.monotonic() - PRESS_SECONDS:
                break
            del self._pressed_at[update_id]
            for place, update in reversed(list(enumerate(self.pending))):
                if update["update_id"] == update_id and "callback_query" in update:
                    del self.pending[place]
                    self._handed_out -= place < self._handed_out

    async def fetch(self, offset, limit, timeout):
        # Telegram slows down a bot that keeps asking from the same offset.
        (last_offset, last_time), self._last_call = self._last_call, (offset, time.monotonic())
        if offset == last_offset and time.monotonic() < last_time + 3:
            timeout = max(timeout, 3)
            limit = 1 if time.monotonic() < last_time + 0.5 else limit
        self._drop_old_presses()
        self.end_poll(RefusalError(_SECOND_POLLER, 409))
        if timeout and not self.pending:
            self._poll = asyncio.get_running_loop().create_future()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    if refusal := await self._poll:
                        raise refusal
        batch = list(islice(self.pending, min(max(limit, 1), 100)))
        self._handed_out = max(self._handed_out, len(batch))
        return batch
