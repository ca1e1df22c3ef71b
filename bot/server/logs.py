"""The standalone bot's log, which holds neither the token nor anyone's text."""

import asyncio
import logging
import traceback
from typing import Any
from urllib.parse import quote

logger = logging.getLogger("moodbayes")
# Below warnings, these log addresses with the token in them, whole updates, or SQL.
_VERBOSE_LOGGERS = ("telegram", "httpx", "httpcore", "aiohttp", "asyncio", "sqlalchemy", "alembic")


class RedactingFormatter(logging.Formatter):
    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._spellings = {token, quote(token)}

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another formatter may have left its own there.
        line = super().format(record)
        for spelling in self._spellings:
            line = line.replace(spelling, "<token>")
        return line

    def formatException(self, ei: Any) -> str:  # noqa: N802
        """Where it happened and its kind. An exception's message can quote anything."""
        kind, _, frames = ei
        return "".join(["Traceback (most recent call last):\n", *traceback.format_tb(frames), kind.__name__])


def set_up(token: str, *, verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(token))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    for name in _VERBOSE_LOGGERS:
        logging.getLogger(name).setLevel(logging.WARNING)


def log_loop_error(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """In place of asyncio's own report, which prints the exception's arguments."""
    logger.error("A background task failed.", exc_info=context.get("exception"))
