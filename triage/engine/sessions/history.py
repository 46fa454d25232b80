"""Reading back what was said and traced. Each function runs inside one transaction."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Row, or_, select

from triage.engine.sessions import store
from triage.engine.sessions.schema import turns
from triage.engine.tracing.flags import Flag
from triage.errors import InvalidInput, NotFound
from triage.settings import KOREAN_TIME

PAGE = 200


class Filter(BaseModel):
    """Chooses the sessions that have a turn with all of these."""

    flagged: bool = False
    flag: Flag | None = None
    desk: str | None = None
    agent: str | None = Field(None, description="This agent took part.")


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
    reply = row.reply or {}
    said = {"message": row.message, "answer": reply.get("answer")}
    return {"at": at, **said, "question": (reply.get("question") or {}).get("id"), **row.trace}


def traced_sessions(connection: Connection, session_ids: list[str]) -> list[dict[str, Any]]:
    """In the order given. Only turns are read, since a failed first turn leaves no session."""
    found: dict[str, dict[str, Any]] = {}
    for row in connection.execute(
        select(turns).where(turns.c.session_id.in_(session_ids)).order_by(turns.c.id)
    ):
        session = found.setdefault(row.session_id, {"session_id": row.session_id, "turns": []})
        session["desk"] = row.desk
        session["turns"].append(traced_turn(row))
    return [found[session_id] for session_id in session_ids if session_id in found]


def latest_turns(connection: Connection, wanted: Filter, before: int | None) -> list[tuple[int, str]]:
    """A page of matching turns, newest first: each one's number and session."""
    query = select(turns.c.id, turns.c.session_id).where(*_conditions(wanted))
    if before is not None:
        query = query.where(turns.c.id < before)
    return [(row[0], row[1]) for row in connection.execute(query.order_by(turns.c.id.desc()).limit(PAGE))]


def whole_id(connection: Connection, prefix: str) -> str:
    column = turns.c.session_id
    # Ids are hexadecimal, so the range holds every match, and unlike LIKE it can use the index.
    begins = column.between(prefix, prefix + "z") & column.startswith(prefix, autoescape=True)
    found = connection.scalars(select(column).where(begins).distinct().limit(2)).all()
    if not found:
        raise NotFound(f"No traced session begins with {prefix!r}.", code="unknown_session")
    if len(found) > 1:
        raise InvalidInput(f"Several sessions begin with {prefix!r}: give more of the id.", code="ambiguous")
    return str(found[0])


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    def holds(field: str, text: str) -> ColumnElement[bool]:
        # Both databases give a JSON list back as the compact text that was stored.
        found: ColumnElement[bool] = turns.c.trace[field].as_string().contains(text, autoescape=True)
        return found

    conditions: list[ColumnElement[bool]] = [turns.c.flagged] if wanted.flagged or wanted.flag else []
    if wanted.desk:
        conditions.append(turns.c.desk == wanted.desk)
    if wanted.flag:
        conditions.append(holds("flags", f'"{wanted.flag}"'))
    if wanted.agent:
        passed_on = holds("handoffs", f'"from":{to_json(wanted.agent).decode()}')
        conditions.append(or_(turns.c.trace["agent"].as_string() == wanted.agent, passed_on))
    return conditions
