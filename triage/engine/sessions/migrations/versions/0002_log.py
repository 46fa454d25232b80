"""The log, known users, open questions, paused runs, effects and people."""

import time

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _widen_sessions()
    _make_the_log()
    op.add_column("memories", Column("user_id", Text))
    op.add_column("memories", Column("used_at", Double, nullable=False, server_default="0"))
    op.create_index("ix_memories_user_id", "memories", ["user_id"])
    op.execute(f"UPDATE memories SET used_at = {time.time()}")


def _widen_sessions() -> None:
    # A released transcript stands in for all the log so far, so its provider's chain goes on as it was.
    op.alter_column("sessions", "transcript", new_column_name="prelude")
    for column in (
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
    ):
        op.add_column("sessions", column)
    op.create_index("ix_sessions_user_id", "sessions", ["user_id"])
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


def _field(name: str, as_text: bool = True) -> str:
    if op.get_bind().dialect.name == "sqlite":
        return f"json_extract(reply, '$.{name}')"
    return f"(reply ->> '{name}')" if as_text else f"(reply -> '{name}')"
