"""The versions of what cuts a text into words. Undo cuts the text again, and must find the words that were counted."""

import unicodedata
from functools import cache
from importlib.metadata import version


@cache
def tokenizer_version(library: str) -> str:
    return f"{library} {version(library)}, Unicode {unicodedata.unidata_version}"
