"""One turn: lock the session, load it, run its last agent, commit once."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agents import MaxTurnsExceeded, custom_span, trace
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from triage.engine.context import Turn, current_turn
from triage.engine.graph import Team
from triage.engine.memory import Memory
from triage.engine.messages import Listener, Message, Reply
from triage.engine.models.chain import Chain, plain
from triage.engine.sessions import memories, store
from triage.engine.sessions.locks import Lease
from triage.engine.sessions.store import Session
from triage.engine.tracing.record import Recording
from triage.errors import InvalidInput, TriageError, Unavailable
from triage.language.detect import detect_language
from triage.language.masking import mask

if TYPE_CHECKING:
    from triage.engine.engine import Engine

logger = logging.getLogger(__name__)

STUCK_TOOL_GRACE = 5.0


async def take_turn(engine: Engine, message: Message, listener: Listener | None) -> Reply:
    message = message.model_copy(update={"message": mask(message.message)})
    request_key = _digest(message.request_id) if message.request_id else None
    lock = message.session_id or request_key

    async with engine.locks.hold(lock, lambda c: _load(c, engine, message, request_key)) as (lease, loaded):
        if isinstance(loaded, Reply):
            if listener:
                listener("delta", {"text": loaded.answer})
            return loaded
        session, memory = loaded
        team = engine.team(session.desk)
        turn = _begin(engine, team, session, memory, message, listener)
        recording = Recording(turn)
        try:
            reply = _reply(turn, session, await _answer(team, turn))
        except Exception as error:
            await _keep_the_trace(engine, lease, session, turn, recording.close(error))
            raise
        record = recording.close(reply.answer)
        await engine.database.write(lambda c: _commit(c, lease, session, turn, record, reply, request_key))
        lease.spent = True

    turn.show(reply.answer)
    return reply


def _load(
    connection: Connection, engine: Engine, message: Message, request_key: str | None
) -> Reply | tuple[Session, Memory]:
    """The stored reply if this request was already answered, else the session and its user's memory."""
    if request_key and (reply := store.stored_reply(connection, request_key, message)):
        return reply
    session = (
        store.load(connection, message.session_id) if message.session_id else Session(engine.default_desk)
    )
    if message.desk and message.desk != session.desk:
        engine.team(message.desk)
        if session.message_count:
            raise InvalidInput(f"desk: this session belongs to {session.desk}.", code="wrong_desk")
        session.desk = message.desk
    if session.message_count >= 2 * engine.settings.max_turns:
        limit = engine.settings.max_turns
        raise InvalidInput(f"This session has had its {limit} turns: start a new one.", code="session_full")
    return session, _load_memory(connection, engine, session, message.memory_id)


def _load_memory(connection: Connection, engine: Engine, session: Session, named_id: str | None) -> Memory:
    schema, memory_id = engine.team(session.desk).desk.memory, named_id or session.memory_id
    # A memory that the caller names must exist; the session's own may have been erased since.
    found = (memories.load if named_id else memories.find)(connection, memory_id) if memory_id else None
    if found and found[0] != session.desk:
        raise InvalidInput(f"memory_id: it belongs to the {found[0]} desk.", code="wrong_desk")
    return Memory(schema, memory_id, found[1]) if found else Memory(schema)


def _begin(
    engine: Engine, team: Team, session: Session, memory: Memory, message: Message, listener: Listener | None
) -> Turn[Any]:
    timeout = engine.settings.turn_timeout
    return Turn(
        desk=team.desk,
        settings=engine.settings,
        today=engine.settings.date(),
        message=message.message,
        language=detect_language(message.message) or session.language or message.language or "ko",
        state=_restored(team.desk.state, session.state),
        memory=memory,
        agent=team.resume_at(session.last_agent),
        is_first=session.message_count == 0,
        label=session.id[:8],
        chain=Chain(session.transcript, session.previous_response_id, session.seen),
        llm=engine.llm,
        # The LLM's time ends early enough for the built-in model to finish the turn.
        deadline=asyncio.get_running_loop().time() + timeout - min(3.0, timeout / 4),
        listener=listener,
    )


def _restored(kind: type[BaseModel], stored: dict[str, Any]) -> BaseModel:
    """A desk's state type may have changed since the last turn: what no longer fits is dropped."""
    try:
        return kind.model_validate(stored)
    except ValidationError as error:
        unfit = {problem["loc"][0] for problem in error.errors() if problem["loc"]} & stored.keys()
        logger.warning("A stored state no longer fits its desk. Dropped: %s", sorted(unfit or stored))
        return _restored(kind, {key: stored[key] for key in stored.keys() - unfit}) if unfit else kind()


async def _answer(team: Team, turn: Turn[Any]) -> str:
    outer = current_turn.set(turn)
    try:
        async with asyncio.timeout_at(turn.deadline + STUCK_TOOL_GRACE):
            with trace(turn.desk.key, group_id=turn.label):
                if turn.memory.id:
                    with custom_span("load_memory", turn.memory.values):
                        pass
                await turn.desk.begin(turn)
                return turn.desk.finish(turn, await _run_agents(team, turn))
    except TimeoutError as error:
        raise Unavailable("The turn took longer than TRIAGE_TURN_TIMEOUT.", code="turn_timeout") from error
    finally:
        current_turn.reset(outer)


async def _run_agents(team: Team, turn: Turn[Any]) -> str:
    agent, state, memory = turn.agent, turn.state.model_copy(deep=True), replace(turn.memory, changes={})
    try:
        items = plain((await team.run(turn)).to_input_list())
    except MaxTurnsExceeded:
        # Half-done work is dropped, and so is the provider's chain, which ends in an unanswered call.
        turn.flag("step_limit")
        turn.agent, turn.state, turn.memory = agent, state, memory
        turn.data, turn.view, turn.ai_generated = None, None, False
        turn.chain.restart()
        items = [
            {"role": "user", "content": turn.message},
            {"role": "assistant", "content": turn.stock_text("step_limit")},
        ]
    turn.chain.items += items
    turn.chain.fit(turn.settings.context_tokens)
    return str(items[-1]["content"])


def _reply(turn: Turn[Any], session: Session, answer: str) -> Reply:
    return Reply(
        answer=answer,
        session_id=session.id,
        memory_id=turn.memory.id,
        message_count=session.message_count + 2,
        agent=turn.agent,
        handoffs=[{"from": handoff["from"], "to": handoff["to"]} for handoff in turn.handoffs],
        question=turn.question,
        state=turn.state.model_dump(mode="json"),
        facts=turn.desk.facts(turn),
        data=turn.data,
        view=turn.view,
        usage=turn.usage,
        degraded="degraded" in turn.flags,
        ai_generated=turn.ai_generated,
        language=turn.language,
        previous_response_id=turn.chain.response_id,
    )


def _commit(
    connection: Connection,
    lease: Lease,
    session: Session,
    turn: Turn[Any],
    record: dict[str, Any],
    reply: Reply,
    request_key: str | None,
) -> None:
    after = replace(
        session,
        language=turn.language,
        last_agent=turn.agent,
        state=reply.state,
        transcript=turn.chain.items,
        previous_response_id=turn.chain.response_id,
        seen=turn.chain.seen,
        memory_id=turn.memory.id,
        message_count=reply.message_count,
    )
    store.release_or_fail(connection, lease, session)
    store.save(connection, after)
    store.add_turn(connection, session, turn.message, record, reply, request_key)
    memories.save(connection, session.desk, turn.memory)


async def _keep_the_trace(
    engine: Engine, lease: Lease, session: Session, turn: Turn[Any], record: dict[str, Any]
) -> None:
    def add(connection: Connection) -> None:
        store.release_or_fail(connection, lease, session)
        store.add_turn(connection, session, turn.message, record)

    with suppress(TriageError):  # The caller needs the turn's own error, not this one.
        await engine.database.write(add)
        lease.spent = True


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
