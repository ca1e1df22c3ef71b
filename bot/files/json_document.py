"""One JSON object of any size, whose lists of objects are read as a stream."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import ijson

from moodbayes.files import limits
from moodbayes.files.errors import ContentError
from moodbayes.files.source import Lines

_MAX_KEY_LENGTH = 1000
# Telegram Desktop writes control characters as \xNN, which JSON does not have.
_ESCAPE = re.compile(r"\\(?:\\|(x))")


@dataclass
class ObjectList:
    path: tuple[str, ...]
    """Keys, with "item" for a step into a list."""
    beside: dict[str, object]
    """The plain values in the object that holds it."""
    size: int = 0


class Document:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.keys: set[str] = set()
        self.lists: list[ObjectList] = []
        """Those at the top, and the `messages` further down."""
        with _damage_reported():
            self._outline(ijson.basic_parse(_Bytes(lines), use_float=True))

    def objects(self, chosen: ObjectList) -> Iterator[dict[str, Any]]:
        earlier = self.lists[: next(at for at, each in enumerate(self.lists) if each is chosen)]
        start = sum(each.size for each in earlier if each.path == chosen.path)
        with _damage_reported():
            items = ijson.items(_Bytes(self._lines), ".".join((*chosen.path, "item")), use_float=True)
            yield from islice((item for item in items if isinstance(item, dict)), start, start + chosen.size)

    def _outline(self, events: Iterator[tuple[str, Any]]) -> None:
        path: list[str] = []
        values: list[dict[str, object]] = []
        for event, value in events:
            if event == "map_key":
                path[-1] = _checked_key(value)
                if len(path) == 1:
                    self.keys.add(value)
            elif event == "start_array" and path and (len(path) == 1 or path[-1] == "messages"):
                self._count(ObjectList(tuple(path), values[-1]), events, len(path))
            elif event in ("start_map", "start_array"):
                path.append("item")
                values.append({})
                _check_depth(len(path))
            elif event in ("end_map", "end_array"):
                del path[-1], values[-1]
            elif path and path[-1] in ("name", "type", "id"):
                values[-1][path[-1]] = value

    def _count(self, found: ObjectList, events: Iterator[tuple[str, Any]], outer_depth: int) -> None:
        depth = 0
        for event, value in events:
            if event == "map_key":
                if len(value) > _MAX_KEY_LENGTH:
                    _checked_key(value)
            elif event == "start_map" or event == "start_array":
                found.size += depth == 0 and event == "start_map"
                depth += 1
                _check_depth(outer_depth + depth)
            elif event == "end_map" or event == "end_array":
                if not depth:
                    break
                depth -= 1
        self.lists.append(found)
        if len(self.lists) > limits.MAX_MEMBERS:
            raise ContentError("it has more than the limit of {most:,} parts", most=limits.MAX_MEMBERS)


class _Bytes:
    """The text as the file of UTF-8 that the parser reads."""

    def __init__(self, lines: Lines) -> None:
        self._blocks = lines.blocks()
        self._unfinished = ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        text = self._unfinished + next(self._blocks, "")
        ends_in_escape = len(text) > 1 and (len(text) - len(text.rstrip("\\"))) % 2
        text, self._unfinished = (text[:-1], "\\") if ends_in_escape else (text, "")
        if "\\x" in text:
            text = _ESCAPE.sub(lambda found: "\\u00" if found[1] else found[0], text)
        return text.encode()


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (ijson.JSONError, UnicodeError):  # Its message would quote the file.
        raise ContentError("it is cut short or is not valid JSON; export it again") from None


def _checked_key(key: str) -> str:
    if len(key) > _MAX_KEY_LENGTH:
        raise ContentError("it has a key longer than {most:,} characters", most=_MAX_KEY_LENGTH)
    return key


def _check_depth(depth: int) -> None:
    if depth > limits.MAX_JSON_DEPTH:
        raise ContentError("it nests deeper than the limit of {most} levels", most=limits.MAX_JSON_DEPTH)
