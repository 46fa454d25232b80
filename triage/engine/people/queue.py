"""Who is in the inbox, and for how long. Each function runs inside one transaction."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from triage.engine.sessions.handles import handle_of, without_secret
from triage.engine.sessions.history import korean_time
from triage.engine.sessions.schema import log, sessions

MAX_QUOTED = 200
OVERDUE_BATCH = 50

_REASONS = {
    "asked": "The user asked for a person",
    "not_understood": "Three messages in a row weren't understood",
    "agent": "An agent handed it over",
    "stepped_in": "An operator stepped in",
}

_IS_HERE: ColumnElement[bool] = sessions.c.waiting_since.is_not(None)
_LAST_MESSAGE = (
    select(func.substr(log.c.text, 1, MAX_QUOTED))
    .where(log.c.session_id == sessions.c.id, log.c.role == "user")
    .order_by(log.c.n.desc())
    .limit(1)
    .scalar_subquery()
)
_ENTRIES = select(
    *sessions.c["id", "desk", "language", "waiting_since", "waiting_reason", "unanswered_since", "operator"],
    _LAST_MESSAGE.label("last_message"),
)
_LONGEST_WAIT_FIRST = (sessions.c.unanswered_since.nulls_last(), sessions.c.waiting_since.desc())


def listing(connection: Connection, limit: int, offset: int) -> dict[str, Any]:
    counts = select(func.count(), func.count(sessions.c.unanswered_since)).where(_IS_HERE)
    total, waiting = connection.execute(counts).one()
    chosen = select(sessions.c.id).where(_IS_HERE).order_by(*_LONGEST_WAIT_FIRST).limit(limit).offset(offset)
    rows = connection.execute(_ENTRIES.where(sessions.c.id.in_(chosen)).order_by(*_LONGEST_WAIT_FIRST))
    return {"sessions": [_described(row) for row in rows], "total": total, "waiting": waiting}


def entry(connection: Connection, session_id: str) -> dict[str, Any] | None:
    row = connection.execute(_ENTRIES.where(_IS_HERE, sessions.c.id == session_id)).first()
    return _described(row) if row else None


def overdue(connection: Connection, before: float) -> list[str]:
    query = select(sessions.c.id).where(_IS_HERE, sessions.c.unanswered_since < before)
    return list(connection.scalars(query.limit(OVERDUE_BATCH)))


def _described(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    kind, _, detail = row.waiting_reason.partition(": ")
    waited = None if row.unanswered_since is None else max(0, round(time.time() - row.unanswered_since))
    described = {
        "id": handle_of(row.id),
        "desk": row.desk,
        "language": row.language,
        "since": korean_time(row.waiting_since),
        "waited_seconds": waited,
        "reason": f"{_REASONS[kind]}: {detail}" if detail else _REASONS[kind],
        "operator": row.operator,
        "last_message": row.last_message,
    }
    return without_secret(described, row.id)
