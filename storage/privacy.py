"""Opt-outs, expiry and erasure of what is kept for a short while."""

from sqlalchemy import Connection, delete, select, update

from moodbayes.storage import kept_messages
from moodbayes.storage.schema import opt_outs, receipts, submissions, suggestions
from moodbayes.storage.statements import insert_new


def opt_out_keys(connection: Connection) -> frozenset[int]:
    return frozenset(connection.scalars(select(opt_outs.c.key)))


def set_opt_out(connection: Connection, key: int, opted_out: bool) -> None:
    if opted_out:
        insert_new(connection, opt_outs, {"key": key})
    else:
        connection.execute(delete(opt_outs).filter_by(key=key))


def erase_pending(connection: Connection, person_id: int) -> int:
    """Erase a person's submissions, suggestions and kept messages; say how many there were."""
    theirs = (submissions.c.asker_id, suggestions.c.author_id, suggestions.c.suggester_id)
    erased = sum(connection.execute(delete(column.table).where(column == person_id)).rowcount for column in theirs)
    erased += kept_messages.erase_person(connection, person_id)
    # Someone else asked about these, and their next /feedback must not fall on an older text.
    blank = update(submissions).filter_by(author_id=person_id)
    return erased + connection.execute(blank.values(text="", fingerprint=0, author_id=None, reviewed=True)).rowcount


def erase_pending_in_chat(connection: Connection, chat_id: int) -> None:
    for table in (submissions, suggestions):
        connection.execute(delete(table).filter_by(chat_id=chat_id))


def expire(connection: Connection, texts_before: int, receipts_before: int) -> None:
    for table, moment in ((submissions, texts_before), (suggestions, texts_before), (receipts, receipts_before)):
        connection.execute(delete(table).where(table.c.created_at < moment))
