"""JSON objects as rows: one a line, or in an array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from moodbayes.files import limits
from moodbayes.files.errors import ContentError
from moodbayes.files.source import Lines
from moodbayes.files.table import BLANK, Table, check_width, numbered

_Objects = Callable[[], Iterable[object]]


def looks_like_json(lines: Lines, *, named_as_json: bool) -> bool:
    return bool(re.search(r"(?m)^\s*[\[{]" if named_as_json else r'\A\s*(\[\s*)?\{\s*"', lines.start(4096)))


def is_one_object(lines: Lines) -> bool:
    start = lines.start(limits.MAX_LINE_LENGTH).lstrip()
    return start.startswith("{") and not re.search(
        r"\}[ \t]*[\r\n]\s*[^\s,\]}\x1a]|\A[^\r\n]+[^\r\n\[:][\r\n]+\{", start
    )


def read_json(lines: Lines) -> Table:
    return table_of(_array(lines) if lines.start(4096).lstrip().startswith("[") else lambda: _each_line(lines))


def table_of(objects: _Objects) -> Table:
    # A key may first appear in the last object, so the header takes a pass of its own.
    keys: dict[str, None] = {}
    for _, names in numbered(list(row) for row in _checked(objects())):
        keys.update(dict.fromkeys(names))
        check_width(len(keys))
    rows = ([_cell(row.get(key), number) for key in keys] for number, row in enumerate(_checked(objects()), 1))
    return Table(numbered(rows), header=[_cell(key, 1) for key in keys])


def _array(lines: Lines) -> _Objects:
    whole = lines.start(limits.MAX_JSON_ARRAY_LENGTH + 1)
    if len(whole) > limits.MAX_JSON_ARRAY_LENGTH:
        raise ContentError(
            "a JSON array may be {most} MB at most; save it as JSON Lines", most=limits.MAX_JSON_ARRAY_LENGTH >> 20
        )
    items = _loaded(whole, 1)
    assert isinstance(items, list)
    return lambda: items


def _each_line(lines: Lines) -> Iterator[object]:
    for number, line in enumerate(lines, 1):
        yield _loaded(line.rstrip(BLANK), number) if line.strip(BLANK) else {}


def _loaded(source: str, line: int) -> object:
    try:
        return json.loads(source.lstrip("\ufeff").rstrip(BLANK))
    except RecursionError:
        raise _too_deep(line) from None
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise ContentError("line {line} is not valid JSON; each line must be one whole object", line=line) from None


def _checked(objects: Iterable[object]) -> Iterator[dict[str, object]]:
    for number, row in enumerate(objects, 1):
        if not isinstance(row, dict):
            raise ContentError(
                "row {number} is not an object such as {example}",
                number=number,
                example='{"text": "…", "label": "positive"}',
            )
        yield row


def _cell(value: object, number: int) -> str:
    if value is None:
        return ""
    if _nests_past(value, limits.MAX_JSON_DEPTH - 1):
        raise _too_deep(number)
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    try:
        cell.encode()
    except UnicodeEncodeError:
        raise ContentError(
            "row {number} has half of a character, a lone escape from D800 to DFFF", number=number
        ) from None
    return cell


def _nests_past(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_nests_past(item, depth - 1) for item in inner)


def _too_deep(number: int) -> ContentError:
    return ContentError(
        "row {number} nests deeper than the limit of {most} levels", number=number, most=limits.MAX_JSON_DEPTH
    )
