"""Chat and its sessions."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel, ConfigDict

from service.problems import log_fields, problem_for
from service.routes.needs import engine, is_operator, operator
from triage.engine.messages import Id, Listener, Message, Reply
from triage.errors import TriageError

logger = logging.getLogger(__name__)
router = APIRouter(prefix="/api")

Event = tuple[str, dict[str, Any]]

_PUBLIC_OF_A_TURN = ("at", "message", "answer", "agent", "handoffs", "flags")
_PUBLIC_OF_A_STEP = ("kind", "name", "ms")


class Reset(BaseModel):
    # A misspelt or null session_id must never turn into "erase everything".
    model_config = ConfigDict(extra="forbid")
    session_id: Id = ""


@router.post("/chat")
@router.post("/", include_in_schema=False)
async def chat(message: Message, request: Request) -> Reply:
    return await _take_turn(message, request)


# Not `response_class=EventSourceResponse`: that wants a generator, whose errors come after the 200.
@router.post(
    "/chat/stream", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}}
)
async def chat_stream(message: Message, request: Request) -> EventSourceResponse:
    """Events `handoff`, `tool` and `delta`, then `done` or `error`. An earlier error has its status."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    # In its own task, the turn finishes and is stored even if the client leaves.
    turn = asyncio.create_task(_take_turn(message, request, lambda *event: events.put_nowait(event)))
    turn.add_done_callback(lambda _: events.put_nowait(None))
    first = await events.get()
    if first is None:
        turn.result()
    turn.add_done_callback(_log_failure)

    async def stream(event: Event | None) -> AsyncIterator[bytes]:
        while event:
            yield _encoded(event)
            event = await events.get()
        yield _encoded(_last_event(turn))

    return EventSourceResponse(stream(first), headers={"X-Accel-Buffering": "no"})


@router.post("/reset")
async def reset(body: Reset, request: Request) -> dict[str, Any]:
    """Erases a session. With `{}` and the operator token, erases all."""
    if body.session_id:
        return await engine(request).reset(body.session_id)
    await operator(request)
    return await engine(request).reset_all()


@router.get("/sessions/{session_id}")
async def session(session_id: str, request: Request) -> dict[str, Any]:
    return await engine(request).session(session_id)


@router.get("/sessions/{session_id}/trace")
async def trace(session_id: str, request: Request) -> JSONResponse:
    """Tools' arguments, results and errors are shown only to the operator."""
    traced = await engine(request).trace(session_id)
    if is_operator(request):
        return JSONResponse(traced)  # Pydantic refuses the deepest values that old memories may hold.
    return JSONResponse({"turns": [_public(turn) for turn in traced["turns"]]})


@router.get("/desks")
async def desks(request: Request) -> dict[str, Any]:
    settings = engine(request).settings
    return {
        "desks": [desk.describe() for desk in engine(request).desks.values()],
        "model": engine(request).model_name,
        "today": settings.date(),
        "staffed": settings.staffed,
    }


def _public(turn: dict[str, Any]) -> dict[str, Any]:
    steps = [{key: step[key] for key in _PUBLIC_OF_A_STEP} for step in turn["steps"]]
    return {key: turn.get(key) for key in _PUBLIC_OF_A_TURN} | {"steps": steps}


async def _take_turn(message: Message, request: Request, listener: Listener | None = None) -> Reply:
    reply = await engine(request).chat(message, listener=listener)
    request.app.state.metrics.count(reply)
    request.scope["log_fields"] = {"session": reply.session_id[:8], "agent": reply.agent}
    return reply


def _last_event(turn: asyncio.Task[Reply]) -> Event:
    error = turn.exception()
    if error is None:
        return "done", turn.result().model_dump(mode="json")
    return "error", problem_for(error).model_dump()


def _log_failure(turn: asyncio.Task[Reply]) -> None:
    """Also when the client has left: asyncio's own report would quote the error's text."""
    error = None if turn.cancelled() else turn.exception()
    if isinstance(error, TriageError):
        logger.warning("A streamed turn failed", extra={"fields": log_fields(problem_for(error))})
    elif error:
        logger.error("A streamed turn failed", exc_info=error)


def _encoded(event: Event) -> bytes:
    return format_sse_event(event=event[0], data_str=json.dumps(event[1], ensure_ascii=False))
