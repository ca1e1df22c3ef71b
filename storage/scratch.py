"""The one private place for files that hold people's text for a moment: uploads, exports, drafts of backups.

Each job has a folder there, and holds a lock that the system releases if its process dies. A sweep deletes the folders
whose lock is free, so nothing outlives a crash for longer than until the next start.
"""

import errno
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from moodbayes.storage.errors import StorageError

_NAME = ".moodbayes-scratch"
_POINTER = ".copy-in-progress"
_LOCK_GRACE_SECONDS = 60
_TRIES = 5


class Scratch:
    def __init__(self, parent: Path | None) -> None:
        """Without a `parent`, it is in the system's temporary folder."""
        self.root = parent / _NAME if parent else Path(tempfile.gettempdir(), f"{_NAME}-{_user_id()}")
        self._is_in_public_folder = parent is None

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A new folder, deleted with all in it when the block ends."""
        from filelock import FileLock

        self.sweep()
        folder = self.root / secrets.token_hex(8)
        with ExitStack() as ending:
            ending.callback(self._remove_root_if_empty)
            try:
                self._touch(_lock_of(folder))
                ending.callback(_lock_of(folder).unlink, missing_ok=True)
                ending.enter_context(FileLock(_lock_of(folder), thread_local=False))
                folder.mkdir(0o700)
            except OSError as error:
                raise StorageError(f"The scratch folder {self.root} cannot be used: {error.strerror}.") from None
            ending.callback(_remove, folder)
            yield folder

    def sweep(self) -> None:
        """Delete what dead processes have left."""
        with suppress(OSError):
            if not self._is_ours():
                return
            from filelock import FileLock

            for folder in {path.with_suffix("") for path in self.root.iterdir()}:
                lock = _lock_of(folder)
                with suppress(OSError):  # A lock in use raises TimeoutError.
                    # A new lock with no folder yet may be just about to be taken.
                    if folder.exists() or lock.stat().st_mtime < time.time() - _LOCK_GRACE_SECONDS:
                        with FileLock(lock, timeout=0):
                            _remove(folder)
                        lock.unlink()
            self._remove_root_if_empty()

    def _touch(self, path: Path) -> None:
        for tries_left in reversed(range(_TRIES)):
            try:
                with suppress(FileExistsError):
                    self.root.mkdir(0o700, parents=True)
                    if not self._is_in_public_folder:
                        give_owner(self.root.parent.stat(), self.root)
                if not self._is_ours():
                    raise PermissionError(errno.EACCES, "it belongs to another user")
                path.touch(0o600)
                return
            except FileNotFoundError:  # Another job has just ended and removed the empty root.
                if not tries_left:
                    raise

    def _is_ours(self) -> bool:
        status = self.root.lstat()
        return not self._is_in_public_folder or (status.st_uid == _user_id() and not self.root.is_symlink())

    def _remove_root_if_empty(self) -> None:
        with suppress(OSError):
            self.root.rmdir()


@contextmanager
def as_temporary_folder(folder: Path) -> Iterator[None]:
    """Have libraries put their temporary files in `folder`. It affects the whole process, so never a host's."""
    earlier, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = earlier


def put_in_place(draft: Path, path: Path) -> None:
    """Move a finished file out of its job's folder, so that it appears whole or not at all."""
    _sync(draft)
    try:
        draft.replace(path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # On another disk it takes a copy. The pointer lets a sweep find that, should it be left unfinished.
        copy = path.absolute().with_name(f"{_NAME}-{draft.parent.name}")
        draft.with_name(_POINTER).write_bytes(os.fsencode(copy))
        copy.touch(0o600)
        shutil.copyfile(draft, copy)
        _sync(copy)
        copy.replace(path)


def give_owner(like: os.stat_result, path: Path) -> None:
    """What is made under sudo must stay usable by the bot's own user."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.chown(path, like.st_uid, like.st_gid)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _remove(folder: Path) -> None:
    with suppress(OSError):
        copy = Path(os.fsdecode((folder / _POINTER).read_bytes()))
        copy.with_name(f"{_NAME}-{folder.name}").unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _user_id() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0
