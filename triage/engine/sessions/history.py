"""Reading back what was traced. Each function runs inside one transaction."""

import datetime as dt
import json
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, select

from triage.engine.sessions.schema import turns
from triage.settings import KOREAN_TIME

# Read as text, since the database layer refuses JSON that is nested as deeply as a stored value may be.
_TURNS = select(*turns.c["session_id", "at", "message"], cast(turns.c.reply, Text), cast(turns.c.trace, Text))


def korean_time(timestamp: float) -> str:
    return dt.datetime.fromtimestamp(timestamp, KOREAN_TIME).isoformat(timespec="seconds")


def traced_turns(connection: Connection, session_id: str) -> list[dict[str, Any]]:
    """For the session's own user, so without what operators did and noted."""
    found = traced_sessions(connection, [session_id])[session_id]
    return [{field: value for field, value in turn.items() if field != "then"} for turn in found]


def traced_sessions(connection: Connection, session_ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each one's turns. Only turns are read, since a failed first turn leaves no session."""
    found = defaultdict(list)
    for row in connection.execute(_TURNS.where(turns.c.session_id.in_(session_ids)).order_by(turns.c.id)):
        found[row.session_id].append(_traced_turn(row))
    return found


def steps(connection: Connection, session_ids: list[str]) -> list[tuple[str, list[dict[str, Any]]]]:
    """The desk and the steps of each of their turns."""
    query = select(turns.c.desk, turns.c.trace["steps"].as_string()).where(
        turns.c.session_id.in_(session_ids)
    )
    return [(desk, json.loads(taken)) for desk, taken in connection.execute(query.order_by(turns.c.id))]


def facts(connection: Connection, session_id: str) -> list[str]:
    """What the desk knew at its last answer."""
    was_answered = turns.c.reply["answer"].as_string() != ""
    query = select(turns.c.reply["facts"]).where(turns.c.session_id == session_id, was_answered)
    return connection.scalar(query.order_by(turns.c.id.desc()).limit(1)) or []


def _traced_turn(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    reply = json.loads(row.reply or "{}")
    return {
        "at": korean_time(row.at),
        "message": row.message,
        "answer": reply.get("answer"),
        "question": (reply.get("question") or {}).get("id"),
        "with_person": reply.get("with_person", False),
        **json.loads(row.trace),
    }
