"""What can go wrong with a database, in words that say what to do."""


class StorageError(Exception):
    """The database could not be used. Nothing of the failed transaction was saved."""


class NoDatabaseError(StorageError):
    def __str__(self) -> str:
        return f"There is no moodbayes database at {self.args[0]}."


class AlreadyAppliedError(Exception):
    """The update behind this write was applied when it was first delivered."""


DAMAGED = "is damaged; put a backup in its place with `moodbayes restore`"
_FULL = "cannot grow because the disk is full; free some space"
_LOCKED = "is locked by another program; try again when that has finished"
# By SQLite's name for the error, or PostgreSQL's SQLSTATE.
_ADVICE = {
    "SQLITE_BUSY": _LOCKED,
    "SQLITE_CANTOPEN": "cannot be opened; check that it is a file, in a folder that you may write to",
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_FULL": _FULL,
    "SQLITE_IOERR": "cannot be read or written; check the disk and its free space",
    "SQLITE_NOTADB": "is damaged or not a database; check the path, or use `moodbayes restore`",
    "SQLITE_READONLY": "is read-only; check its owner and permissions",
    "53100": _FULL,
    "55P03": _LOCKED,
    "XX001": DAMAGED,
}


def explain(error: BaseException | None, where: str) -> StorageError:
    """`error` is the driver's own."""
    code = getattr(error, "sqlstate", None) or "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    # Only the driver's first line: PostgreSQL quotes row values, and so people's text, in the later ones.
    advice = _ADVICE.get(code) or "failed: " + str(error).partition("\n")[0]
    return StorageError(f"The database {where} {advice}.")
