"""The tables. Times are Unix seconds. A scope is a chat id, or one of the two constants below."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
)
from sqlalchemy.engine import Dialect

SHARED = 0
STARTER = 1 << 62  # Telegram's ids have at most 52 bits.


class UserText(TypeDecorator[str]):
    """Any string, as UTF-8 bytes: PostgreSQL's text type refuses NUL, which people's files do contain."""

    impl = LargeBinary
    cache_ok = True

    @staticmethod
    def encoded(value: str) -> bytes:
        return value.encode(errors="surrogatepass")

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else self.encoded(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else value.decode(errors="surrogatepass")


# SQLite numbers rows by itself only in a column of this exact type, which is 64 bits wide there anyway.
Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

# One row. Every write that a cache could miss raises its revision.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("recipe", JSON, nullable=False),
    Column("recipe_version", Integer, nullable=False),
    Column("wants_starter", Boolean, nullable=False),
    Column("starter_id", String),
    Column("starter_card", JSON),
    Column("salt", LargeBinary, nullable=False),
    Column("needs_scrub", Boolean, nullable=False),
)

# A scope's counts are the sum of its few segments. The blobs are little-endian arrays; see docs/architecture.md.
# A large segment takes several rows, whose blobs are joined in the order of `part`.
segments = Table(
    "segments",
    metadata,
    Column("scope", BigInteger, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("example_counts", LargeBinary, nullable=False),
    Column("feature_ids", LargeBinary, nullable=False),
    Column("feature_counts", LargeBinary, nullable=False),
    Column("term_ids", LargeBinary, nullable=False),
    Column("term_counts", LargeBinary, nullable=False),
    Column("term_names", LargeBinary, nullable=False),
    Column("pin_ids", LargeBinary, nullable=False),
    Column("pin_counts", LargeBinary, nullable=False),
)

# One act of teaching: a correction or an import. Ids are never reused, because buttons carry them.
lessons = Table(
    "lessons",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("scope", BigInteger, nullable=False, index=True),
    Column("created_at", BigInteger, nullable=False),
    Column("teacher_id", BigInteger, index=True),
    Column("teacher_name", UserText),
    Column("author_id", BigInteger, index=True),
    Column("source", UserText),  # The file's name; null for a correction.
    # For a correction: the verdicts before it was learned.
    Column("predicted", String),
    Column("predicted_unsure", Boolean),
    Column("starter_predicted", String),
    sqlite_autoincrement=True,
)

# The truth from which counts derive. A relabelled example stays, inactive, so that undo can bring it back.
examples = Table(
    "examples",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("lesson_id", ForeignKey("lessons.id"), nullable=False, index=True),
    Column("scope", BigInteger, nullable=False),
    Column("fingerprint", BigInteger, nullable=False),
    Column("label", String, nullable=False),
    Column("weight", Integer, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("text", UserText, nullable=False),
    Index("ix_examples_scope_fingerprint", "scope", "fingerprint"),
)

held_out = Table(
    "held_out",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("scope", BigInteger, nullable=False, index=True),
    Column("fingerprint", BigInteger, nullable=False),
    Column("label", String, nullable=False),
    Column("text", UserText, nullable=False),
)

chats = Table(
    "chats",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("mode", String, nullable=False),
    Column("language", String),
    Column("timezone", String, nullable=False),
    Column("alerts", Boolean, nullable=False),
    Column("digest", String, nullable=False),
    Column("own_only", Boolean, nullable=False),
    Column("alerted_at", BigInteger, nullable=False),
    Column("digest_at", BigInteger, index=True),
    Column("removed_at", BigInteger),
)

topics = Table(
    "topics",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("topic_id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", UserText, nullable=False),
)

# All that is kept of watched messages: no text and no people.
tallies = Table(
    "tallies",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("slot", BigInteger, primary_key=True, autoincrement=False),
    Column("topic_id", BigInteger, primary_key=True, autoincrement=False),
    Column("negative", Integer, nullable=False),
    Column("neutral", Integer, nullable=False),
    Column("positive", Integer, nullable=False),
    Column("unsure", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Texts sent for a verdict, kept briefly so that they can be corrected and reviewed.
submissions = Table(
    "submissions",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("message_id", BigInteger, primary_key=True, autoincrement=False),
    Column("verdict_message_id", BigInteger, nullable=False),
    Column("created_at", BigInteger, nullable=False, index=True),
    Column("asker_id", BigInteger),
    Column("author_id", BigInteger),
    Column("fingerprint", BigInteger, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("text", UserText, nullable=False),
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("chat_id", BigInteger, nullable=False, index=True),
    Column("created_at", BigInteger, nullable=False),
    Column("suggester_id", BigInteger, nullable=False),
    Column("author_id", BigInteger),
    Column("fingerprint", BigInteger, nullable=False),
    Column("label", String, nullable=False),
    Column("text", UserText, nullable=False),
    sqlite_autoincrement=True,
)

# Keyed hashes, so that an opt-out outlives /forgetme without keeping the person's id.
opt_outs = Table("opt_outs", metadata, Column("key", BigInteger, primary_key=True, autoincrement=False))

# Hashes of the updates that have changed something, so that one delivered twice is applied once.
receipts = Table(
    "receipts",
    metadata,
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("created_at", BigInteger, nullable=False),
)

# Requests that the standalone bot has confirmed to Telegram but not finished. Never watched text.
inbox = Table(
    "inbox",
    metadata,
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("arrived_ns", BigInteger, nullable=False),
    Column("sender_id", BigInteger),
    Column("author_id", BigInteger),  # Of the message that it replies to or forwards.
    Column("payload", UserText, nullable=False),
    Column("worker", String, nullable=False),
    Column("leased_until", BigInteger, nullable=False),
    Column("attempts", Integer, nullable=False),  # Begun, and not ended by an orderly stop.
)
