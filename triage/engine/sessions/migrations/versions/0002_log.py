"""The log, known users, open questions, paused runs, effects, people and visits."""

import time

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Text, column, select, table, text

from triage.engine.sessions import visits

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _widen_sessions()
    _make_the_log()
    _make_the_visits()
    _recall_the_visits()
    _make_the_webhook_calls()
    op.add_column("memories", Column("user_id", Text))
    op.add_column("memories", Column("used_at", Double, nullable=False, server_default="0"))
    op.create_index("ix_memories_user_id", "memories", ["user_id"])
    op.execute(f"UPDATE memories SET used_at = {time.time()}")


def _widen_sessions() -> None:
    # A released transcript stands in for all the log so far, so its provider's chain goes on as it was.
    op.alter_column("sessions", "transcript", new_column_name="prelude")
    for added in (
        Column("prelude_covers", Integer, nullable=False, server_default="0"),
        Column("question", JSON),
        Column("suggestions", JSON, nullable=False, server_default="[]"),
        Column("paused", JSON),
        Column("user_id", Text),
        Column("user_data", JSON),
        Column("effect_key", Text),
        Column("unsettled_effect", Text),
        Column("misses", Integer, nullable=False, server_default="0"),
        Column("waiting_since", Double),
        Column("waiting_reason", Text),
        Column("unanswered_since", Double),
        Column("operator", Text),
    ):
        op.add_column("sessions", added)
    op.create_index("ix_sessions_user_id", "sessions", ["user_id"])
    in_the_inbox = text("waiting_since IS NOT NULL")
    op.create_index(
        "ix_sessions_inbox",
        "sessions",
        ["unanswered_since", "waiting_since", "id"],
        sqlite_where=in_the_inbox,
        postgresql_where=in_the_inbox,
    )
    op.execute(
        f"""UPDATE sessions SET prelude_covers = message_count, question = (
            SELECT {_field("question", as_text=False)} FROM turns
            WHERE turns.session_id = sessions.id AND reply IS NOT NULL ORDER BY turns.id DESC LIMIT 1)"""
    )


def _make_the_log() -> None:
    op.create_table(
        "log",
        Column("session_id", Text, primary_key=True),
        Column("n", Integer, primary_key=True),
        Column("at", Double, nullable=False),
        Column("role", Text, nullable=False),
        Column("author", Text),
        Column("text", Text, nullable=False),
        Column("history", JSON, nullable=False),
    )
    count = f"CAST({_field('message_count')} AS integer)"
    for values in (
        f"{count} - 1, 'user', NULL, message",
        f"{count}, 'assistant', {_field('agent')}, {_field('answer')}",
    ):
        op.execute(
            f"""INSERT INTO log (session_id, at, history, n, role, author, text)
            SELECT session_id, at, '[]', {values} FROM turns WHERE reply IS NOT NULL"""
        )


def _make_the_visits() -> None:
    op.create_table(
        "visits",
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


def _recall_the_visits() -> None:
    """Only the fields that a visit needs are read: a state or a step may be nested too deeply to parse."""
    names = ("id", "session_id", "desk", "at", "message")
    turns = table("turns", *map(column, names), column("reply", JSON), column("trace", JSON))
    query = select(
        *turns.c[names],
        *(turns.c.trace[name].label(name) for name in ("agent", "flags", "handoffs")),
        *(turns.c.reply[name].label(name) for name in ("answer", "question", "ai_generated")),
        turns.c.reply["data"].as_string().label("data"),
    )
    query, connection, last = query.order_by(turns.c.id).limit(1_000), op.get_bind(), 0
    while rows := connection.execute(query.where(turns.c.id > last)).mappings().all():
        visits.record(
            connection,
            [{**row, "trace": row, "reply": None if row["answer"] is None else row} for row in rows],
        )
        last = rows[-1]["id"]


def _make_the_webhook_calls() -> None:
    op.create_table(
        "webhook_calls",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("handle", Text, nullable=False),
        Column("desk", Text, nullable=False),
        Column("since", Double, nullable=False),
        Column("due_at", Double, nullable=False),
        Column("tries", Integer, nullable=False),
    )


def _field(name: str, as_text: bool = True) -> str:
    if op.get_bind().dialect.name == "sqlite":
        return f"json_extract(reply, '$.{name}')"
    return f"(reply ->> '{name}')" if as_text else f"(reply -> '{name}')"
