"""The tables, the same on SQLite and PostgreSQL. Changing one takes a migration and a new `REVISION`."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text

REVISION = "0002"
metadata = MetaData()

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("desk", Text, nullable=False),
    Column("language", Text),
    Column("last_agent", Text),
    Column("state", JSON, nullable=False),
    Column("prelude", JSON, nullable=False),
    Column("prelude_covers", Integer, nullable=False, server_default="0"),
    Column("question", JSON(none_as_null=True)),
    Column("suggestions", JSON, nullable=False, server_default="[]"),
    Column("paused", JSON(none_as_null=True)),
    Column("user_id", Text, index=True),
    Column("user_data", JSON(none_as_null=True)),
    Column("effect_key", Text),
    Column("unsettled_effect", Text),
    Column("misses", Integer, nullable=False, server_default="0"),
    Column("waiting_since", Double),
    Column("waiting_reason", Text),
    Column("unanswered_since", Double),
    Column("operator", Text),
    Column("previous_response_id", Text),
    Column("seen", Integer, nullable=False),
    Column("memory_id", Text),
    Column("message_count", Integer, nullable=False),
    Column("updated_at", Double, nullable=False, index=True),
)
# Only the inbox's rows are in it, so other turns pay nothing for it, and it answers the inbox's counts alone.
_in_the_inbox = sessions.c.waiting_since.is_not(None)
Index(
    "ix_sessions_inbox",
    *sessions.c["unanswered_since", "waiting_since", "id"],
    sqlite_where=_in_the_inbox,
    postgresql_where=_in_the_inbox,
)

log = Table(
    "log",
    metadata,
    Column("session_id", Text, primary_key=True),
    Column("n", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("role", Text, nullable=False),
    Column("author", Text),
    Column("text", Text, nullable=False),
    Column("history", JSON, nullable=False),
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

# One row a session. `flags`, `agents`, `handoffs` and `words` gain lines with each turn.
visits = Table(
    "visits",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("session_id", Text, unique=True),
    Column("desk", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("turns", Integer, nullable=False),
    Column("helpful", Integer, nullable=False),
    Column("unhelpful", Integer, nullable=False),
    Column("ending", Text, nullable=False),
    Column("last_agent", Text, nullable=False),
    Column("question", Text),
    Column("flags", Text, nullable=False),
    Column("agents", Text, nullable=False),
    Column("handoffs", Text, nullable=False),
    Column("question_text", Text),
    Column("first_message", Text, nullable=False),
    Column("words", Text, nullable=False),
)

webhook_calls = Table(
    "webhook_calls",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("handle", Text, nullable=False),
    Column("desk", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("tries", Integer, nullable=False),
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
    Column("user_id", Text, index=True),
    Column("used_at", Double, nullable=False, server_default="0"),
)
