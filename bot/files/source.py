"""A file's bytes and lines, readable more than once even when it is a pipe."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from moodbayes.files import limits
from moodbayes.files.encoding import undecodable
from moodbayes.files.errors import ContentError, quoted

STANDARD_INPUT = Path("-")
_BLOCK = 2**16


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
        if path != STANDARD_INPUT and path.is_file():
            check_size(path.stat().st_size)
            yield file
            return
        import tempfile

        with tempfile.TemporaryFile() as copy:
            while block := file.read(_BLOCK):
                check_size(copy.tell() + len(block))
                copy.write(block)
            copy.seek(0)
            yield copy


def check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise ContentError("it is larger than the limit of {most} MB; split it", most=limits.MAX_FILE_BYTES >> 20)


class Lines:
    """Decoded lines with their endings. Each loop starts again from the top."""

    def __init__(self, file: BinaryIO, encoding: str) -> None:
        self._file = file
        try:
            self._text = io.TextIOWrapper(file, encoding, newline="")
        except (LookupError, ValueError):
            raise ContentError(
                "--encoding {name} is unknown; try utf-8, gb18030 or big5", name=quoted(encoding)
            ) from None

    def __iter__(self) -> Iterator[str]:
        with self._from_the_top():
            for number, line in enumerate(iter(partial(self._text.readline, limits.MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > limits.MAX_LINE_LENGTH:
                    raise ContentError(
                        "line {number} is longer than {most:,} characters", number=number, most=limits.MAX_LINE_LENGTH
                    )
                yield line if number > 1 else line.lstrip("\ufeff")

    def start(self, length: int) -> str:
        with self._from_the_top():
            return self._text.read(length).lstrip("\ufeff")

    def blocks(self) -> Iterator[str]:
        """For a format whose lines may be of any length."""
        with self._from_the_top():
            yield self._text.read(_BLOCK).lstrip("\ufeff")
            yield from iter(partial(self._text.read, _BLOCK), "")

    def first_beyond_ascii(self) -> str:
        """A few characters that show at a glance whether the encoding is right."""
        line = next((line for block in self.blocks() for line in block.splitlines() if not line.isascii()), "")
        at = next((index for index, character in enumerate(line) if not character.isascii()), 0)
        return line[max(0, at - 8) : at + 16].strip()

    @contextmanager
    def _from_the_top(self) -> Iterator[None]:
        self._text.seek(0)
        try:
            yield
        except UnicodeError:
            raise undecodable(self._file, self._text.encoding) from None
