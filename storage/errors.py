"""What can go wrong with a database, in words that say what to do."""

from sqlalchemy.exc import DBAPIError


class StorageError(Exception):
    """The database could not be used. Nothing of the failed transaction was saved."""


class AlreadyAppliedError(Exception):
    """The update behind this write was applied when it was first delivered."""


_ADVICE = {
    "SQLITE_BUSY": "is locked by another program; try again when that has finished",
    "SQLITE_CANTOPEN": "cannot be opened; check that its folder exists and is writable",
    "SQLITE_CORRUPT": "is damaged; put a backup in its place with `moodbayes restore`",
    "SQLITE_FULL": "cannot grow because the disk is full; free some space",
    "SQLITE_IOERR": "cannot be read or written; check the disk and its free space",
    "SQLITE_NOTADB": "is damaged or not a database; check the path, or use `moodbayes restore`",
    "SQLITE_READONLY": "is read-only; check its owner and permissions",
}


def explain(error: DBAPIError, where: str) -> StorageError:
    code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
    # Only the driver's first line: PostgreSQL quotes row values, and so people's text, in the later ones.
    advice = _ADVICE.get(code) or "failed: " + str(error.orig).partition("\n")[0]
    return StorageError(f"The database {where} {advice}.")
