"""Texts as text, a table of word counts, any labels, and several models in a scope.

Counts derive from the examples, so the old ones are dropped here and the next start counts them again.
"""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_TEXT_COLUMNS = {
    "examples": ["text"],
    "held_out": ["text"],
    "inbox": ["payload"],
    "lessons": ["teacher_name", "source"],
    "submissions": ["text"],
    "suggestions": ["text"],
    "topics": ["name"],
}
_NEVER_REUSE_IDS = ("lessons", "suggestions")
_UNSTORABLE = re.compile("[\0\ud800-\udfff\uffff]")
_SENTIMENTS = ["negative", "neutral", "positive"]
# What a byte of text came to, with its counts, in the quota's terms.
_BYTES_PER_BYTE_OF_TEXT = 6


def upgrade() -> None:
    connection = op.get_bind()
    is_sqlite = connection.dialect.name == "sqlite"
    # Altering a SQLite table copies it, which would let it give out the ids of deleted rows again.
    counters = (
        connection.execute(sa.text("SELECT name, seq FROM sqlite_sequence")).mappings().all() if is_sqlite else []
    )
    _add_columns()
    _estimate_quota_use()
    for table, columns in _TEXT_COLUMNS.items():
        _store_as_text(table, columns)
    if counters:
        op.execute("DELETE FROM sqlite_sequence")
        connection.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), [*map(dict, counters)])
    _define_sentiment_model()
    _replace_counts()
    _turn_tallies_into_rows()


def _add_columns() -> None:
    for table in ("lessons", "examples", "held_out"):
        op.add_column(table, sa.Column("model", sa.String(), nullable=False, server_default="sentiment"))
    op.add_column("lessons", sa.Column("account_id", sa.BigInteger(), nullable=True))
    op.add_column("lessons", sa.Column("example_count", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("lessons", sa.Column("byte_count", sa.BigInteger(), nullable=False, server_default="0"))
    op.create_index("ix_lessons_account_id", "lessons", ["account_id"])
    op.add_column("submissions", sa.Column("thread_id", sa.BigInteger(), nullable=True))
    op.add_column("submissions", sa.Column("superseded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE submissions SET superseded = true WHERE chat_id IN (SELECT id FROM chats WHERE mode = 'reply')")
    op.create_index("ix_submissions_asker_id", "submissions", ["asker_id"])
    op.add_column("state", sa.Column("unscrubbed_erasure", sa.BigInteger(), nullable=True))
    op.execute("UPDATE state SET unscrubbed_erasure = revision WHERE needs_scrub")


def _estimate_quota_use() -> None:
    its_examples = "FROM examples WHERE lesson_id = lessons.id"
    op.execute(
        f"UPDATE lessons SET example_count = (SELECT count(*) {its_examples}),"
        f" byte_count = (SELECT {_BYTES_PER_BYTE_OF_TEXT} * coalesce(sum(length(text)), 0) {its_examples}),"
        " account_id = CASE WHEN scope <> 0 AND teacher_id > 0 THEN teacher_id END"
    )


def _store_as_text(name: str, columns: list[str]) -> None:
    connection = op.get_bind()
    table = sa.Table(name, sa.MetaData(), autoload_with=connection)
    for column in columns:
        escapes = []
        query = sa.select(table.c[column], *table.primary_key).where(table.c[column].is_not(None))
        for content, *key in connection.execute(query, execution_options={"yield_per": 2000}):
            text, number = _UNSTORABLE.subn(_escape, content.decode(errors="surrogatepass"))
            if number:
                escapes.append((dict(zip(table.primary_key.columns.keys(), key, strict=True)), text.encode()))
        for where, content in escapes:
            connection.execute(sa.update(table).filter_by(**where).values({column: content}))
    with op.batch_alter_table(name, table_kwargs={"sqlite_autoincrement": name in _NEVER_REUSE_IDS}) as batch:
        for column in columns:
            batch.alter_column(column, type_=sa.Text(), postgresql_using=f"convert_from({column}, 'UTF8')")


def _escape(found: re.Match[str]) -> str:
    return f"\uffff{ord(found[0]):04x}"


def _define_sentiment_model() -> None:
    models = op.create_table(
        "model_definitions",
        sa.Column("scope", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("recipe_version", sa.Integer(), nullable=False),
        sa.Column("tokenizer", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "name"),
    )
    for recipe, version in (
        op.get_bind().execute(sa.text("SELECT CAST(recipe AS TEXT), recipe_version FROM state")).all()
    ):
        # No tokenizer goes by the empty name, which is what makes the next start count the examples.
        sentiment = {"scope": 0, "name": "sentiment", "labels": _SENTIMENTS, "tokenizer": ""}
        op.bulk_insert(models, [sentiment | {"recipe": json.loads(recipe), "recipe_version": version}])
    with op.batch_alter_table("state") as batch:
        batch.drop_column("needs_scrub")
        batch.drop_column("recipe")
        batch.drop_column("recipe_version")


def _replace_counts() -> None:
    op.drop_table("segments")
    op.create_table(
        "segments",
        sa.Column("scope", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("revision", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("part", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "model", "revision", "imported", "part"),
    )
    op.create_table(
        "word_counts",
        sa.Column("scope", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("word", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("texts", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "model", "word", "label"),
        sqlite_with_rowid=False,
    )
    is_zero = sa.text("count = 0")
    op.create_index("ix_word_counts_zero", "word_counts", ["count"], sqlite_where=is_zero, postgresql_where=is_zero)


def _turn_tallies_into_rows() -> None:
    op.execute("CREATE TABLE old_tallies AS SELECT * FROM tallies")
    op.drop_table("tallies")
    op.create_table(
        "tallies",
        sa.Column("chat_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("slot", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("topic_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("chat_id", "model", "slot", "topic_id", "label"),
        sqlite_with_rowid=False,
    )
    for label in (*_SENTIMENTS, "unsure"):
        op.execute(
            "INSERT INTO tallies (chat_id, model, slot, topic_id, label, count)"
            f" SELECT chat_id, 'sentiment', slot, topic_id, '{label}', {label} FROM old_tallies WHERE {label} > 0"
        )
    op.drop_table("old_tallies")
