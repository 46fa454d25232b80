"""One turn: lock the session, load it, run its last agent, commit once."""

import asyncio
import time
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from agents import custom_span, trace
from sqlalchemy import Connection

from triage.engine import loading, states
from triage.engine.desk import HandOff
from triage.engine.graph import Graph
from triage.engine.messages import MAX_SUGGESTIONS, Listener, Message, Reply
from triage.engine.models.items import Item, from_user
from triage.engine.parts import Parts
from triage.engine.people import handover, webhook
from triage.engine.run import Run
from triage.engine.sessions import log, memories, store
from triage.engine.sessions.locks import Lease
from triage.engine.sessions.store import Session
from triage.engine.tracing.record import Recording
from triage.errors import TriageError, Unavailable

STUCK_TOOL_GRACE = 5.0


async def take_turn(parts: Parts, message: Message, listener: Listener | None) -> Reply:
    request_key = loading.digest(message.request_id) if message.request_id else None
    lock = message.session_id or request_key

    async with parts.locks.hold(lock, lambda c: loading.load(c, parts, message, request_key)) as (
        lease,
        loaded,
    ):
        if isinstance(loaded, Reply):
            if listener:
                listener("delta", {"text": loaded.answer})
            return loaded
        session = loaded.session
        graph = await parts.refreshed_graph(session.desk)
        run = loading.begin(parts, graph, loaded, message, listener)
        recording = Recording(run)
        try:
            answer, facts = await _answer(graph, run, session)
            entries = _log_entries(run, session, answer)
            reply = _reply(run, session, answer, facts)
        except Exception as error:
            await _keep_the_trace(parts, lease, session, run, recording.failed(error))
            if run.turn.has_begun_effect:
                detail = "The turn failed after an action was begun, so it may have been carried out."
                raise Unavailable(detail, code="outcome_unknown") from error
            raise
        record = recording.answered(reply.state)
        if message.set is not None:
            record["set"] = message.set
        await parts.database.write(
            lambda c: _commit(c, lease, session, run, entries, record, reply, request_key)
        )
        lease.spent = True

    run.show(reply.answer)
    return reply


async def _answer(graph: Graph, run: Run, session: Session) -> tuple[str, list[str]]:
    """The answer, and the facts to show beside it. Both are empty while a person has the conversation."""
    turn = run.turn
    if session.waiting_since:
        run.items = [from_user(turn.message)]
        session.unanswered_since = session.unanswered_since or time.time()
        if session.operator or not any(agent.urgent for agent in turn.desk.agents):
            return "", []
    try:
        async with asyncio.timeout_at(run.deadline + STUCK_TOOL_GRACE):
            with run.as_current(), trace(turn.desk.key, group_id=turn.session_label):
                if turn.memory.id:
                    with custom_span("load_memory", turn.memory.values):
                        pass
                if session.waiting_since:
                    answer = await _only_an_emergency(graph, run)
                    return answer, turn.desk.facts(turn) if answer else []
                await turn.desk.begin(turn)
                return await _who_answers(graph, run, session), turn.desk.facts(turn)
    except TimeoutError as error:
        raise Unavailable("The turn took longer than TRIAGE_TURN_TIMEOUT.", code="turn_timeout") from error


async def _only_an_emergency(graph: Graph, run: Run) -> str:
    """Nobody is reading yet, so an urgent specialist is the one agent that may break the silence."""
    turn, desk = run.turn, graph.desk
    state, memory = deepcopy(turn.state), deepcopy(turn.memory)
    await desk.begin(turn)
    step, answer = desk.intercept(turn), ""
    speaker = step.to if isinstance(step, HandOff) else turn.agent
    if step and any(agent.urgent and agent.key == speaker for agent in desk.agents):
        answer = desk.finish(turn, await graph.answer(run))
    else:
        turn.state, turn.memory, turn.flags, turn.data = state, memory, [], None
    turn.question, turn.suggestions, turn.unused = None, [], []
    return answer


async def _who_answers(graph: Graph, run: Run, session: Session) -> str:
    turn, desk = run.turn, graph.desk
    wants_person = handover.is_asked_for(turn)
    if wants_person and desk.intercept(turn) is None:  # An emergency is answered first.
        turn.state, turn.question = states.restore(desk.state, session.state), turn.asked
        run.items = [] if run.paused and not turn.settings.staffed else [from_user(turn.message)]
        answer = handover.hand_over(run, session, "asked")
        return answer if desk.stream_text else desk.finish(turn, answer)
    answer = desk.finish(turn, await graph.answer(run))
    if wants_person:
        return f"{answer}\n\n{handover.hand_over(run, session, 'asked')}"
    return handover.after_the_agents(run, session, answer)


def _log_entries(run: Run, session: Session, answer: str) -> list[log.Entry]:
    """A paused run keeps its own history, and a refused message has none."""
    items: list[Item] = []
    run.chain.fit(run.turn.settings.context_tokens)
    if run.items:
        items = run.chain.settle([*(run.notes or []), *run.items], answer)
    said = log.Entry(role="user", author=session.user_id, text=run.turn.message)
    if not answer and session.waiting_since:
        return [replace(said, items=items)]
    return [said, log.Entry(role="assistant", author=run.turn.agent, text=answer, items=items)]


def _reply(run: Run, session: Session, answer: str, facts: list[str]) -> Reply:
    turn, with_person = run.turn, session.waiting_since is not None
    return Reply(
        answer=answer,
        session_id=session.id,
        memory_id=turn.memory.id,
        message_count=session.message_count + (1 if with_person and not answer else 2),
        agent=turn.agent,
        handoffs=[{"from": handoff["from"], "to": handoff["to"]} for handoff in turn.handoffs],
        question=turn.question,
        suggestions=turn.suggestions[:MAX_SUGGESTIONS],
        unused=turn.unused,
        with_person=with_person,
        state=states.dump(turn.state),
        facts=facts,
        data=turn.data,
        view=turn.view,
        usage=run.usage,
        degraded="degraded" in turn.flags,
        ai_generated=turn.ai_generated,
        language=turn.language,
        previous_response_id=run.chain.response_id,
    )


def _commit(
    connection: Connection,
    lease: Lease,
    session: Session,
    run: Run,
    entries: list[log.Entry],
    record: dict[str, Any],
    reply: Reply,
    request_key: str | None,
) -> None:
    store.release_or_fail(connection, lease, session)
    log.append(connection, session, entries)
    store.save(connection, _after(session, run, reply))
    store.add_turn(connection, session, run.turn.message, record, reply, request_key)
    memories.save(connection, session.desk, run.turn.memory, session.user_id)
    if reply.with_person and "human_requested" in run.turn.flags and run.turn.settings.webhook_url:
        webhook.queue_call(connection, session.id, session.desk)


def _after(session: Session, run: Run, reply: Reply) -> Session:
    after = replace(
        session,
        language=reply.language,
        last_agent=reply.agent,
        state=reply.state,
        question=reply.question.model_dump() if reply.question else None,
        suggestions=reply.suggestions,
        paused=run.paused,
        previous_response_id=run.chain.response_id,
        seen=run.chain.seen,
        memory_id=reply.memory_id,
        message_count=reply.message_count,
        unsettled_effect=None if "human_requested" not in run.turn.flags else session.unsettled_effect,
    )
    if run.chain.is_rewritten:
        after.prelude, after.prelude_covers = run.chain.items, session.message_count
    is_in_doubt = run.tool_failed or "outcome_unknown" in run.turn.flags
    if run.turn._effects.key_was_read and not is_in_doubt:
        after.effect_key = loading.digest(str(session.effect_key))
    return after


async def _keep_the_trace(
    parts: Parts, lease: Lease, session: Session, run: Run, record: dict[str, Any]
) -> None:
    def add(connection: Connection) -> None:
        store.release_or_fail(connection, lease, session)
        store.add_turn(connection, session, run.turn.message, record)

    with suppress(TriageError):  # The caller needs the turn's own error, not this one.
        await parts.database.write(add)
        lease.spent = True
