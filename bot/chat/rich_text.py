"""The plain text of a rich message, which python-telegram-bot passes on unparsed."""

from typing import Any

_NESTED_BLOCKS = ("summary", "blocks", "items", "cells", "caption")


def plain_text(block: Any) -> str:
    """A line for each block.

    >>> bold = {"type": "bold", "text": "broken"}
    >>> plain_text({"blocks": [{"type": "heading", "text": "Heater"}, {"type": "paragraph", "text": ["It is ", bold]}]})
    'Heater\\nIt is broken'
    """
    if isinstance(block, list):
        return "\n".join(filter(None, map(plain_text, block)))
    if not isinstance(block, dict):
        return _inline(block)
    return plain_text([_inline(block), *(block.get(name) for name in _NESTED_BLOCKS)])


def _inline(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if isinstance(text, dict):
        return _inline(text.get("text") or text.get("alternative_text") or text.get("expression"))
    return text if isinstance(text, str) else ""
