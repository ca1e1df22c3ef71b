"""The stretch of time that a command or a button asks about."""

import re

from moodbayes.chat.messages import replied_to
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.errors import RefusalError
from moodbayes.services import windows
from moodbayes.services.windows import DAY, MOST_DAYS, Window


async def asked_for(request: Request, usual_days: int, typed: str | None = None) -> Window:
    """A command that replies to an announcement asks about the time since. A button's first argument is `packed`."""
    if request.update.callback_query:
        return _unpacked(request.argument(0))
    message, announced = request.message, None
    # In a thread, every message looks like a reply to the first.
    if (target := replied_to(message)) and not target.is_automatic_forward:
        announced = target.forward_origin.date if target.forward_origin and request.is_private else target.date
    elif message.external_reply:
        announced = message.external_reply.origin.date
    typed = request.arguments if typed is None else typed
    now, announced_at = message.date.timestamp(), announced.timestamp() if announced else None
    return await request.runtime.read(windows.parse, request.about_id, typed, now, announced_at, usual_days)


def packed(window: Window) -> str:
    topic = "" if window.topic_id is None else f"{window.topic_id:x}"
    return f"{window.start:x}{'s' if window.is_since else '.'}{window.end - window.start:x}.{topic}"


def _unpacked(argument: str) -> Window:
    found = re.fullmatch(r"([0-9a-f]{8})([s.])([0-9a-f]{1,6})\.([0-9a-f]{,8})", argument)
    if not found or not 0 < int(found[3], 16) <= (MOST_DAYS + 2) * DAY:
        raise RefusalError(STALE_BUTTON)
    start = int(found[1], 16)
    return Window(start, start + int(found[3], 16), found[2] == "s", int(found[4], 16) if found[4] else None)
