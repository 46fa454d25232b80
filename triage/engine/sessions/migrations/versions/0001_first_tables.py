"""Sessions, their turns, locks and memories."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "sessions",
        Column("id", Text, primary_key=True),
        Column("desk", Text, nullable=False),
        Column("language", Text),
        Column("last_agent", Text),
        Column("state", JSON, nullable=False),
        Column("transcript", JSON, nullable=False),
        Column("previous_response_id", Text),
        Column("seen", Integer, nullable=False),
        Column("memory_id", Text),
        Column("message_count", Integer, nullable=False),
        Column("updated_at", Double, nullable=False, index=True),
    )
    op.create_table(
        "turns",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("session_id", Text, nullable=False, index=True),
        Column("desk", Text, nullable=False),
        Column("at", Double, nullable=False, index=True),
        Column("flagged", Boolean, nullable=False),
        Column("request_key", Text, unique=True),
        Column("message", Text, nullable=False),
        Column("reply", JSON(none_as_null=True)),
        Column("trace", JSON, nullable=False),
    )
    op.create_table(
        "locks",
        Column("name", Text, primary_key=True),
        Column("holder", Text, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "memories",
        Column("id", Text, primary_key=True),
        Column("desk", Text, nullable=False),
        Column("content", JSON, nullable=False),
    )
