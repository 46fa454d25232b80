"""What is added to a turn's trace afterwards: its rating, and what people did before the next turn.

Each function runs inside one transaction.
"""

import time
from typing import Any, Literal

from sqlalchemy import Connection, Row, select, update

from triage.engine.sessions import store, visits
from triage.engine.sessions.history import korean_time
from triage.engine.sessions.schema import turns
from triage.engine.sessions.schema import visits as table
from triage.errors import InvalidInput, NotFound

Kind = Literal["take", "reply", "release", "timeout"]


def rate(connection: Connection, session_id: str, message_count: int, helpful: bool) -> None:
    store.load(connection, session_id)
    _wait_for_other_remarks(connection, session_id)
    is_the_one = turns.c.reply["message_count"].as_integer() == message_count
    query = select(*turns.c["id", "trace", "reply"]).where(turns.c.session_id == session_id, is_the_one)
    turn = connection.execute(query).first()
    if turn is None or not turn.reply["answer"]:
        raise NotFound(f"message_count: message {message_count} is no answer.", code="unknown_answer")
    flags = [flag for flag in turn.trace["flags"] if flag != "unhelpful"]
    _rewrite(connection, turn, helpful=helpful, flags=flags if helpful else [*flags, "unhelpful"])

    marks = select(turns.c.trace["flags"], turns.c.trace["helpful"]).where(turns.c.session_id == session_id)
    every_turn = connection.execute(marks.order_by(turns.c.id)).all()
    ratings = [rating for _, rating in every_turn]
    lines = visits.as_lines(flag for flags, _ in every_turn for flag in flags)
    visits.amend(
        connection, session_id, flags=lines, helpful=ratings.count(True), unhelpful=ratings.count(False)
    )


def add_event(connection: Connection, session_id: str, kind: Kind, **details: Any) -> None:
    _wait_for_other_remarks(connection, session_id)
    query = select(*turns.c["id", "trace"]).where(turns.c.session_id == session_id)
    turn = connection.execute(query.order_by(turns.c.id.desc()).limit(1)).first()
    if turn is None:
        raise NotFound("Its user hasn't written anything yet.", code="unknown_session")
    now, flags = time.time(), turn.trace["flags"]
    changes: dict[str, Any] = {"at": now, "ending": "person"}
    if kind == "timeout":
        flags = [*dict.fromkeys([*flags, "person_timed_out"])]
        changes |= {"ending": "stuck", "flags": table.c.flags + visits.as_lines(["person_timed_out"])}
    if kind == "reply":
        changes["words"] = table.c.words + visits.as_lines([visits.searchable(details["text"])])
    event = {"kind": kind, "at": korean_time(now), **details}
    _rewrite(connection, turn, flags=flags, then=[*turn.trace.get("then", []), event])
    visits.amend(connection, session_id, question=None, question_text=None, **changes)


def sent_before(connection: Connection, session_id: str, request_id: str, text: str) -> int:
    """The number of the person's message that came with this request id, or 0."""
    for events in connection.scalars(select(turns.c.trace["then"]).where(turns.c.session_id == session_id)):
        for event in events or []:
            if event.get("request_id") == request_id:
                if event["text"] != text:
                    raise InvalidInput("request_id: it was used for another reply.", code="request_id_reused")
                return int(event["n"])
    return 0


def _wait_for_other_remarks(connection: Connection, session_id: str) -> None:
    """A rating takes no session lock, so that it needn't wait for a turn. The visit's row keeps the order."""
    connection.execute(select(table.c.id).where(table.c.session_id == session_id).with_for_update())


def _rewrite(connection: Connection, turn: Row[Any], **changes: Any) -> None:
    trace = turn.trace | changes
    connection.execute(
        update(turns).where(turns.c.id == turn.id).values(trace=trace, flagged=bool(trace["flags"]))
    )
