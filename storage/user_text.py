"""People's text in a plain text column.

PostgreSQL refuses NUL, and no database takes half of a surrogate pair, yet files and programs do bring them. Those are
stored as U+FFFF, a code point that Unicode reserves for such use, and four hex digits. All else is stored as it is.
"""

import re

from sqlalchemy import Text, TypeDecorator
from sqlalchemy.engine import Dialect

_ESCAPE = "\uffff"
_UNSTORABLE = re.compile(f"[\0\ud800-\udfff{_ESCAPE}]")
_ESCAPED = re.compile(f"{_ESCAPE}([0-9a-f]{{4}})")


def escaped(text: str) -> str:
    r"""
    >>> escaped("a\0b"), unescaped(escaped("a\0b"))
    ('a\uffff0000b', 'a\x00b')
    """
    return _UNSTORABLE.sub(lambda found: f"{_ESCAPE}{ord(found[0]):04x}", text)


def unescaped(stored: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), stored) if _ESCAPE in stored else stored


class UserText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else escaped(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else unescaped(value)
