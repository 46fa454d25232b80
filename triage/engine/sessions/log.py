"""A session's log: what the user, the agents and any person said, exactly as it was shown. Append-only."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, insert, select

from triage.engine.sessions import store
from triage.engine.sessions.schema import log, turns
from triage.engine.sessions.store import Session

_INSERT = insert(log)
_AFTER = (log.c.session_id == bindparam("key"), log.c.n > bindparam("after"))
_HISTORY = select(log.c.history).where(*_AFTER).order_by(log.c.n)
_MESSAGES = select(*log.c["n", "role", "author", "text"]).where(*_AFTER).order_by(log.c.n)
_CARD = ("data", "view", "unused", "ai_generated", "language")


@dataclass(frozen=True, kw_only=True)
class Entry:
    role: Literal["user", "assistant", "person"]
    author: str | None
    text: str
    items: list[dict[str, Any]] = field(default_factory=list)
    """What an LLM is given for it. An answer's are its whole turn's: the message, the calls, the answer."""


def append(connection: Connection, session: Session, entries: list[Entry]) -> None:
    """Numbers them after `session.message_count`, which the caller raises and saves in this transaction."""
    rows = [
        {"session_id": session.id, "n": n, "at": time.time(), "role": entry.role, "author": entry.author}
        | {"text": entry.text, "history": entry.items}
        for n, entry in enumerate(entries, session.message_count + 1)
    ]
    connection.execute(_INSERT, rows)


def history(connection: Connection, session: Session) -> list[dict[str, Any]]:
    """What an LLM is given: the prelude, then the entries that it doesn't cover."""
    entries = connection.scalars(_HISTORY, {"key": session.id, "after": session.prelude_covers})
    return session.prelude + [item for items in entries for item in items]


def messages(connection: Connection, session_id: str, after: int = 0) -> list[dict[str, Any]]:
    return [
        dict(row) for row in connection.execute(_MESSAGES, {"key": session_id, "after": after}).mappings()
    ]


def conversation(connection: Connection, session_id: str) -> dict[str, Any]:
    """`messages` is the log in short. `log` is all of it, each answer with what a page needs to draw it."""
    session = store.load(connection, session_id)
    answered = select(turns.c.reply).where(turns.c.session_id == session_id, turns.c.reply.is_not(None))
    replies = connection.scalars(answered.order_by(turns.c.id)).all()
    cards = {reply["message_count"]: {name: reply.get(name) for name in _CARD} for reply in replies}
    said = messages(connection, session_id)
    return {
        "desk": session.desk,
        "last_agent": session.last_agent,
        "previous_response_id": session.previous_response_id,
        "message_count": session.message_count,
        "with_person": session.waiting_since is not None,
        "messages": [{"role": each["role"], "text": each["text"]} for each in said],
        "log": [each | cards.get(each["n"], {}) if each["role"] == "assistant" else each for each in said],
        "state": session.state,
        "last_reply": replies[-1] | {"question": session.question} if replies else None,
    }
