"""The tables, the same on SQLite and PostgreSQL. Changing one takes a migration and a new `REVISION`."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text

REVISION = "0001"
metadata = MetaData()

sessions = Table(
    "sessions",
    metadata,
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

# A failed turn has a trace but no reply, and a failed first turn has no session.
turns = Table(
    "turns",
    metadata,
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

locks = Table(
    "locks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

memories = Table(
    "memories",
    metadata,
    Column("id", Text, primary_key=True),
    Column("desk", Text, nullable=False),
    Column("content", JSON, nullable=False),
)
