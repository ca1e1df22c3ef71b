"""The bundled fonts, and any text made drawable with them in the room it has."""

import unicodedata
from bisect import bisect_right
from functools import cache
from importlib.resources import files
from pathlib import Path

import emoji
import matplotlib
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.textpath import text_to_path

_FONT_FILES = (
    str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")),
    # Every regional build of Noto Sans CJK holds all the glyphs; the text's language picks their forms.
    str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"),
)
_MAX_CHARACTERS = 200  # More than fits in any label, and bounds the work.
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs")


@cache
def font_families() -> list[str]:
    for path in _FONT_FILES:
        fontManager.addfont(path)
    return [get_font(path).family_name for path in _FONT_FILES]


@cache
def _drawable() -> frozenset[int]:
    return frozenset(code for path in _FONT_FILES for code in get_font(path).get_charmap())


def _spelled_out(character: str) -> str:
    category = unicodedata.category(character)
    if category in _INVISIBLE_CATEGORIES:
        return ""
    if ord(character) in _drawable():
        return character
    return f"[U+{ord(character):04X}]"


def legible(text: str) -> str:
    """One line with a glyph for every character: emoji go by name, and what no font has by code point.

    >>> legible("好👍🏽\\nก")
    '好[thumbs up medium skin tone] [U+0E01]'
    """
    line = " ".join(text[:_MAX_CHARACTERS].split())
    named = emoji.replace_emoji(line, lambda _, data: f"[{data['en'].strip(':').replace('_', ' ')}]")
    return "".join(map(_spelled_out, named))[:_MAX_CHARACTERS]


def text_width(line: str, size: float) -> float:
    """In points."""
    font = FontProperties(family=font_families(), size=size)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] if line else 0


def fit(text: str, width: float, size: float, lines: int = 1) -> str:
    """`legible` text in lines of `width` points, with an ellipsis where it is cut short."""
    text = legible(text)
    if text_width(text, size) <= width:
        return text
    end = bisect_right(range(1, len(text)), width, key=lambda length: text_width(text[:length] + "…", size))
    if lines == 1:
        return text[:end].rstrip() + "…"
    if (space := text.rfind(" ", end // 2, end + 1)) > 0:
        end = space
    return text[:end] + "\n" + fit(text[end:], width, size, lines - 1)
