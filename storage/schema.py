"""The tables. Times are Unix seconds. A scope is a chat id, or one of the two constants below."""

from typing import NamedTuple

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
    Text,
    false,
    text,
)

from moodbayes.storage.user_text import UserText

SHARED = 0
STARTER = 1 << 62  # Telegram's ids have at most 52 bits.
SENTIMENT, TAGS = "sentiment", "tags"


class ModelKey(NamedTuple):
    """One scope's part of a model."""

    scope: int
    model: str = SENTIMENT


# SQLite numbers rows by itself only in a column of this exact type, which is 64 bits wide there anyway.
Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

# One row. Every write that a cache could miss raises its revision.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("wants_starter", Boolean, nullable=False),
    Column("starter_id", String),
    Column("starter_card", JSON),
    Column("salt", LargeBinary, nullable=False),
    Column("unscrubbed_erasure", BigInteger),  # The revision of the latest erasure, until the file is rewritten.
)

# A model defined in the shared scope has a layer in every chat. One defined in a chat is that chat's alone.
model_definitions = Table(
    "model_definitions",
    metadata,
    Column("scope", BigInteger, primary_key=True, autoincrement=False),
    Column("name", String, primary_key=True),
    Column("labels", JSON, nullable=False),  # In the order of the classes in `segments`. New ones go at the end.
    Column("recipe", JSON, nullable=False),
    Column("recipe_version", Integer, nullable=False),
    Column("tokenizer", String, nullable=False),
)

# The source of the chi-square ranking and of the classic recipes' verdicts. It has no rows of zero.
word_counts = Table(
    "word_counts",
    metadata,
    Column("scope", BigInteger, primary_key=True, autoincrement=False),
    Column("model", String, primary_key=True),
    Column("word", Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True),
    Column("label", String, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("texts", Integer, nullable=False),  # How many texts held the word.
    # Empty between transactions. It finds the rows that an undo has brought to zero.
    Index("ix_word_counts_zero", "count", sqlite_where=text("count = 0"), postgresql_where=text("count = 0")),
    sqlite_with_rowid=False,
)

# The tuned recipe's hashed features, and for any recipe the fingerprints and number of the examples, as packed arrays.
# A scope's counts are the sum of its few segments. A large one takes several rows, joined in the order of `part`.
segments = Table(
    "segments",
    metadata,
    Column("scope", BigInteger, primary_key=True, autoincrement=False),
    Column("model", String, primary_key=True),
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("imported", Boolean, primary_key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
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
    Column("model", String, nullable=False, server_default=SENTIMENT),
    # Whose quota it counts against, if anyone's, and how much.
    Column("account_id", BigInteger, index=True),
    Column("example_count", Integer, nullable=False, server_default="0"),
    Column("byte_count", BigInteger, nullable=False, server_default="0"),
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
    Column("model", String, nullable=False, server_default=SENTIMENT),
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
    Column("model", String, nullable=False, server_default=SENTIMENT),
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
    Column("insight_days", Integer, nullable=False, server_default="0"),  # How long its messages are kept.
    Column("insight_account", BigInteger),  # Whose quota they count against.
    Column("reminder_minutes", Integer, nullable=False, server_default="0"),
    Column("reminded_at", BigInteger, nullable=False, server_default="0"),
    Column("burst_at", BigInteger, nullable=False, server_default="0"),
    Column("mood_is_private", Boolean, nullable=False, server_default=false()),
    Column("staff_chat_id", BigInteger),
    Column("console_chat_id", BigInteger),  # Of a private chat: the group that its commands are about.
    Column("greeted", Boolean, nullable=False, server_default=false()),
    Column("spot_check", JSON(none_as_null=True)),  # The counts of the latest quick check.
)

# Only of chats that have turned insights on.
kept_messages = Table(
    "kept_messages",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("message_id", BigInteger, primary_key=True, autoincrement=False),
    Column("sent_at", BigInteger, nullable=False),
    Column("topic_id", BigInteger, nullable=False),
    Column("sender_id", BigInteger, nullable=False),
    Column("author_id", BigInteger),
    Column("byte_count", Integer, nullable=False),
    Column("urgency", Float, nullable=False),
    Column("answered_at", BigInteger),
    Column("done", Boolean, nullable=False),
    Column("reminded", Boolean, nullable=False),
    Column("alerted", Boolean, nullable=False),
    Column("text", UserText, nullable=False),
    Index("ix_kept_messages_time", "chat_id", "sent_at"),
    Index("ix_kept_messages_sender", "sender_id", "chat_id", "sent_at"),
)

# By keyed hashes of the admins' ids.
group_admins = Table(
    "group_admins",
    metadata,
    Column("person_key", BigInteger, primary_key=True, autoincrement=False),
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False, index=True),
)

topics = Table(
    "topics",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("topic_id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", UserText, nullable=False),
)

# What is kept of every watched message: no text and no people.
tallies = Table(
    "tallies",
    metadata,
    Column("chat_id", BigInteger, primary_key=True, autoincrement=False),
    Column("model", String, primary_key=True),
    Column("slot", BigInteger, primary_key=True, autoincrement=False),
    Column("topic_id", BigInteger, primary_key=True, autoincrement=False),
    Column("label", String, primary_key=True),  # Or "unsure".
    Column("count", Integer, nullable=False),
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
    Column("asker_id", BigInteger, index=True),
    Column("author_id", BigInteger),
    Column("fingerprint", BigInteger, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("text", UserText, nullable=False),
    Column("thread_id", BigInteger),
    Column("superseded", Boolean, nullable=False, server_default=false()),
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
# On SQLite they are in the same table of another file; see inbox.py.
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
