"""The files in a folder, a zip or a gzip file. Nothing is unpacked to disk."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, cast

from moodbayes.files import limits
from moodbayes.files.errors import ContentError
from moodbayes.files.source import opened

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)
_HAS_UTF8_NAME, _IS_ENCRYPTED = 0x800, 0x1


class Member(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], AbstractContextManager[BinaryIO]]


def in_folder(folder: Path) -> list[Member]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return _visible(
        Member(PurePosixPath(*path.relative_to(folder).parts), path.stat().st_size, partial(opened, path))
        for path in paths
        if path.is_file()
    )


def in_zip(archive: zipfile.ZipFile) -> list[Member]:
    @contextmanager
    def unpacked(part: zipfile.ZipInfo) -> Iterator[BinaryIO]:
        if part.flag_bits & _IS_ENCRYPTED:
            raise ContentError("it has a password; unpack it first")
        check_packing([part])
        with damage_reported(), archive.open(part) as file:
            yield cast(BinaryIO, io.BufferedReader(cast(io.RawIOBase, file)))

    return _visible(
        Member(PurePosixPath(_name(part).replace("\\", "/")), part.file_size, partial(unpacked, part))
        for part in archive.infolist()
        if not part.is_dir()
    )


@contextmanager
def gunzipped(file: BinaryIO) -> Iterator[BinaryIO]:
    most = min(limits.HARMLESS_BYTES + file.seek(0, io.SEEK_END) * limits.MAX_PACKING_RATIO, limits.MAX_UNPACKED_BYTES)
    file.seek(0)
    with damage_reported(), gzip.GzipFile(fileobj=file) as unpacked:
        if unpacked.seek(most + 1) > most:
            raise _too_packed()
        unpacked.seek(0)
        yield cast(BinaryIO, unpacked)


def check_packing(parts: list[zipfile.ZipInfo]) -> None:
    """zipfile never unpacks more than a part declares."""
    overpacked = sum(part.file_size for part in parts if part.file_size > part.compress_size * limits.MAX_PACKING_RATIO)
    if sum(part.file_size for part in parts) > limits.MAX_UNPACKED_BYTES or overpacked > limits.HARMLESS_BYTES:
        raise _too_packed()


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise ContentError("it is damaged, or packed in an unusual way; save or pack it again") from None


def _too_packed() -> ContentError:
    return ContentError(
        "it unpacks to more than the limit of {most} MB or {ratio} times its size; save it as plain CSV",
        most=limits.MAX_UNPACKED_BYTES >> 20,
        ratio=limits.MAX_PACKING_RATIO,
    )


def _name(part: zipfile.ZipInfo) -> str:
    """Chinese Windows writes names in GBK without saying so, and macOS in UTF-8."""
    if part.flag_bits & _HAS_UTF8_NAME:
        return part.filename
    raw = part.filename.encode("cp437", "replace")
    return raw.decode("gb18030", "replace") if "\ufffd" in (name := raw.decode(errors="replace")) else name


def _visible(members: Iterator[Member]) -> list[Member]:
    found = list(islice(members, limits.MAX_MEMBERS + 1))
    if len(found) > limits.MAX_MEMBERS:
        raise ContentError("it has more than the limit of {most:,} parts", most=limits.MAX_MEMBERS)
    shown = (each for each in found if not any(part.startswith((".", "__MACOSX", "~$")) for part in each.path.parts))
    return sorted(shown, key=lambda each: each.path.parts)
