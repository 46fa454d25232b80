"""Reading back what was said and traced. Each function runs inside one transaction."""

import datetime as dt
from typing import Any

from sqlalchemy import Connection, Row, select

from triage.sessions import store
from triage.sessions.schema import turns
from triage.settings import KOREAN_TIME


def conversation(connection: Connection, session_id: str) -> dict[str, Any]:
    session = store.load(connection, session_id)
    query = select(turns.c.message, turns.c.reply).where(turns.c.session_id == session_id)
    answered = connection.execute(query.where(turns.c.reply.is_not(None)).order_by(turns.c.id)).all()
    messages = [
        message
        for said, reply in answered
        for message in ({"role": "user", "text": said}, {"role": "assistant", "text": reply["answer"]})
    ]
    return {
        "desk": session.desk,
        "last_agent": session.last_agent,
        "previous_response_id": session.previous_response_id,
        "message_count": session.message_count,
        "messages": messages,
        "state": session.state,
        "last_reply": answered[-1].reply if answered else None,
    }


def traced_turns(connection: Connection, session_id: str) -> list[dict[str, Any]]:
    rows = connection.execute(select(turns).where(turns.c.session_id == session_id).order_by(turns.c.id))
    return [traced_turn(row) for row in rows]


def traced_turn(row: Row[Any]) -> dict[str, Any]:
    at = dt.datetime.fromtimestamp(row.at, KOREAN_TIME).isoformat(timespec="seconds")
    return {"at": at, "message": row.message, "answer": row.reply and row.reply["answer"], **row.trace}
