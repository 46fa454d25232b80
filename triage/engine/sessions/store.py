"""Sessions and their turns: load, commit once, erase. Each function runs inside one transaction."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exc,
    exists,
    func,
    insert,
    select,
    true,
    update,
)

from triage.engine.messages import Message, Reply
from triage.engine.sessions import visits
from triage.engine.sessions.locks import Lease
from triage.engine.sessions.schema import locks, log, sessions, turns
from triage.errors import Busy, InvalidInput, NotFound
from triage.language.masking import mask

EXPIRY_BATCH = 200

_LOAD = select(sessions).where(sessions.c.id == bindparam("key"))
_UPDATE = update(sessions).where(sessions.c.id == bindparam("key"))
_ANSWERED = select(*turns.c["desk", "message", "reply"]).where(turns.c.request_key == bindparam("key"))
_INSERT, _INSERT_TURN = insert(sessions), insert(turns)


@dataclass
class Session:
    desk: str
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    language: Any = None
    last_agent: str | None = None
    state: dict[str, Any] = field(default_factory=dict)
    question: dict[str, Any] | None = None
    suggestions: list[str] = field(default_factory=list)
    paused: dict[str, Any] | None = None
    """A run that waits for the user to approve a tool."""
    prelude: list[dict[str, Any]] = field(default_factory=list)
    """What an LLM is given in place of the log's first `prelude_covers` entries, once they were too long."""
    prelude_covers: int = 0
    previous_response_id: str | None = None
    seen: int = 0
    memory_id: str | None = None
    message_count: int = 0
    """The number of the log's last entry."""
    user_id: str | None = None
    user_data: dict[str, Any] | None = None
    effect_key: str | None = None
    unsettled_effect: str | None = None
    misses: int = 0
    """How many messages in a row weren't understood."""
    waiting_since: float | None = None
    """When it was handed to a person. None while the agents have it."""
    waiting_reason: str | None = None
    unanswered_since: float | None = None
    """Since when its user has been waiting for the person's next message."""
    operator: str | None = None
    """Who has taken it."""
    updated_at: float | None = None
    """None until it is stored."""


def load(connection: Connection, session_id: str) -> Session:
    row = connection.execute(_LOAD, {"key": session_id}).mappings().first()
    if row is None:
        raise no_session()
    return Session(**row)


def save(connection: Connection, session: Session) -> None:
    row = vars(session) | {"updated_at": time.time()}
    if session.updated_at is None:
        connection.execute(_INSERT, row)
    elif connection.execute(_UPDATE, {"key": row.pop("id"), **row}).rowcount == 0:
        raise no_session()


def begin_effect(connection: Connection, session: Session, name: str) -> None:
    connection.execute(update(sessions).where(sessions.c.id == session.id).values(unsettled_effect=name))


def of_user(connection: Connection, user_id: str) -> list[str]:
    return list(connection.scalars(select(sessions.c.id).where(sessions.c.user_id == user_id)))


def release_or_fail(connection: Connection, lease: Lease, session: Session) -> None:
    if not lease.release(connection):
        if session.updated_at is not None:
            load(connection, session.id)  # Says so if the lock went with a reset.
        raise Busy("This turn lost the session's lock and was not stored. Send it again.", code="lock_lost")


def add_turn(
    connection: Connection,
    session: Session,
    message: str,
    trace: dict[str, Any],
    reply: Reply | None = None,
    request_key: str | None = None,
) -> None:
    row = {"session_id": session.id, "desk": session.desk, "at": time.time(), "flagged": bool(trace["flags"])}
    row |= {"request_key": request_key, "message": message, "reply": reply, "trace": trace}
    try:
        connection.execute(_INSERT_TURN, row)
    except exc.IntegrityError as error:
        raise _request_id_reused() from error
    visits.record(
        connection, [row | {"reply": reply.model_dump(include=visits.OF_A_REPLY) if reply else None}]
    )


def stored_reply(connection: Connection, request_key: str, message: Message) -> Reply | None:
    row = connection.execute(_ANSWERED, {"key": request_key}).first()
    if row is None:
        return None
    reply = Reply.model_validate(row.reply)
    same_session = reply.session_id == message.session_id if message.session_id else reply.message_count == 2
    is_same_text = mask(row.message) == mask(message.message)  # Its desk may have masked less than this.
    if not is_same_text or message.desk not in (None, row.desk) or not same_session:
        raise _request_id_reused()
    return reply


def erase(connection: Connection, session_id: str | None) -> tuple[int, int]:
    """Erase one session, or all. Its lock goes first, so that a turn still running can't commit."""

    def chosen(column: Column[str]) -> ColumnElement[bool]:
        return true() if session_id is None else column == session_id

    connection.execute(delete(locks).where(chosen(locks.c.name)))
    erased = totals(connection, chosen(sessions.c.id))
    connection.execute(delete(sessions).where(chosen(sessions.c.id)))
    if session_id is None:
        visits.erase_all(connection)
    else:
        visits.anonymize(connection, [session_id])
    for table in (log, turns):
        connection.execute(delete(table).where(chosen(table.c.session_id)))
    return erased


def totals(connection: Connection, *conditions: Any) -> tuple[int, int]:
    """How many sessions have messages, and how many messages they have."""
    count = sessions.c.message_count
    query = select(func.count(), func.coalesce(func.sum(count), 0)).where(count > 0, *conditions)
    found = connection.execute(query).one()
    return int(found[0]), int(found[1])


def expire(connection: Connection, before: float) -> int:
    """Erase a batch of idle sessions with their turns, and what failures and crashes left behind."""
    idle = select(sessions.c.id).where(sessions.c.updated_at < before).limit(EXPIRY_BATCH)
    gone = delete(sessions).where(sessions.c.id.in_(idle), sessions.c.updated_at < before)
    ids = connection.scalars(gone.returning(sessions.c.id)).all()
    visits.anonymize(connection, ids)
    for table in (log, turns):
        connection.execute(delete(table).where(table.c.session_id.in_(ids)))
    if len(ids) < EXPIRY_BATCH:
        failed_long_ago = (turns.c.at < before, turns.c.reply.is_(None))
        has_a_session = exists().where(sessions.c.id == turns.c.session_id)
        visits.anonymize(connection, select(turns.c.session_id).where(*failed_long_ago, ~has_a_session))
        connection.execute(delete(turns).where(*failed_long_ago))
        visits.expire(connection)
        connection.execute(delete(locks).where(locks.c.expires_at < time.time() - 3600))
    return len(ids)


def no_session() -> NotFound:
    return NotFound("No such session: it was reset, has expired or never existed.", code="unknown_session")


def _request_id_reused() -> InvalidInput:
    return InvalidInput("request_id: it was already used for another message.", code="request_id_reused")
