"""Messages that a chat lets the bot keep, who its admins are, and the settings for both."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for column in (
        sa.Column("insight_days", sa.Integer, nullable=False, server_default="0"),
        sa.Column("insight_account", sa.BigInteger),
        sa.Column("reminder_minutes", sa.Integer, nullable=False, server_default="0"),
        sa.Column("reminded_at", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("burst_at", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("mood_is_private", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("staff_chat_id", sa.BigInteger),
        sa.Column("console_chat_id", sa.BigInteger),
        sa.Column("greeted", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("spot_check", sa.JSON(none_as_null=True)),
    ):
        op.add_column("chats", column)
    op.create_table(
        "kept_messages",
        sa.Column("chat_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("message_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("sent_at", sa.BigInteger, nullable=False),
        sa.Column("topic_id", sa.BigInteger, nullable=False),
        sa.Column("sender_id", sa.BigInteger, nullable=False),
        sa.Column("author_id", sa.BigInteger),
        sa.Column("byte_count", sa.Integer, nullable=False),
        sa.Column("urgency", sa.Float, nullable=False),
        sa.Column("answered_at", sa.BigInteger),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("done", "reminded", "alerted")),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_index("ix_kept_messages_time", "kept_messages", ["chat_id", "sent_at"])
    op.create_index("ix_kept_messages_sender", "kept_messages", ["sender_id", "chat_id", "sent_at"])
    op.create_table(
        "group_admins",
        sa.Column("person_key", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("chat_id", sa.BigInteger, primary_key=True, autoincrement=False, index=True),
    )
