"""Which encoding a text file is in. chardet decides; a guess that would garble the text is refused, never replaced."""

import codecs
import re
from contextlib import suppress
from typing import BinaryIO

from moodbayes.files.errors import Choice, ContentError

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "cp950", "cp1252", "cp1251", "cp1256", "cp932", "cp949"),
)
_BLOCK = 2**16
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_GBK_PUNCTUATION = re.compile(rb"[\xa1\xa3\xa8][\xa2-\xfe]")


def detect_encoding(file: BinaryIO) -> str:
    import chardet

    # Plain ASCII lines say nothing about the encoding, and there may be a million before the first that does.
    sample = bytearray(file.readline(_BLOCK))
    while len(sample) < 2 * _BLOCK and (line := file.readline(_BLOCK)):
        if not line.isascii() or 0 in line:
            sample += line
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None)["encoding"]
    if not (found or "").startswith(("utf", "ascii")):
        _refuse_garbling(file, bytes(sample), found or "")
    if found is None:
        raise ContentError(
            "it is neither xlsx nor text in one known encoding; save it as xlsx or UTF-8, or use --encoding"
        )
    return found


def undecodable(file: BinaryIO, encoding: str) -> ContentError:
    """The error for a file with bytes that `encoding` does not allow."""
    file.seek(0)
    number, decoder = 1, codecs.getincrementaldecoder(encoding)()
    with suppress(UnicodeError):
        while line := file.readline(_BLOCK):
            number += decoder.decode(line).count("\n")
    return ContentError(
        "line {number} has a byte that is not valid {encoding}; retype that line, save the file again as UTF-8, "
        "or name its encoding with --encoding",
        number=number,
        encoding=encoding,
    )


def _refuse_garbling(file: BinaryIO, sample: bytes, encoding: str) -> None:
    """A Windows code page accepts any bytes, so it is also what chardet says of two kinds of file that are in none."""
    is_code_page, as_utf8 = encoding.startswith("cp125"), sample.decode(errors="replace")
    stray = as_utf8.count("\ufffd")
    # Text in a two-byte encoding forms a valid UTF-8 character now and then by chance.
    if len(_BEYOND_ASCII.findall(as_utf8)) - stray >= max(stray, 1) * (1 if is_code_page else 4):
        raise undecodable(file, "utf-8")
    if is_code_page and 4 * len(_GBK_PUNCTUATION.findall(sample)) > sum(byte > 0x7F for byte in sample):
        error = ContentError("its punctuation looks like GBK; save it as UTF-8, or use --encoding gb18030")
        raise error.settled_by([Choice("encoding", "gb18030", "GBK"), Choice("encoding", encoding, encoding)])
