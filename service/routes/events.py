"""A session's messages as server-sent events."""

import asyncio
import json
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Header, Query, Request
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event

from service.routes.needs import engine
from triage.engine.people.watch import Event

LAST_N = 2**31 - 1


@asynccontextmanager
async def _ending_streams_at_shutdown(app: FastAPI) -> AsyncIterator[None]:
    """The server waits for open responses before it tells the application, so the signal must end them."""
    loop = asyncio.get_running_loop()
    is_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    servers = {
        number: handler for number, handler in handlers.items() if callable(handler) and is_main_thread
    }

    def end_streams(number: Any, frame: Any) -> None:
        loop.call_soon_threadsafe(app.state.engine.watch.end_all)
        servers[number](number, frame)

    for number in servers:
        signal.signal(number, end_streams)
    try:
        yield
    finally:
        for number, handler in servers.items():
            signal.signal(number, handler)


router = APIRouter(prefix="/api", lifespan=_ending_streams_at_shutdown)


@router.get(
    "/sessions/{session_id}/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def events(
    session_id: str,
    request: Request,
    after: Annotated[int, Query(ge=0, le=LAST_N)] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=LAST_N)] = 0,
) -> EventSourceResponse:
    """`message` for each message past `after`, then as they come; `status`; and `gone` after a reset."""
    followed = await engine(request).watch.follow(session_id, max(after, last_event_id))

    async def stream() -> AsyncIterator[bytes]:
        async with aclosing(followed):
            async for event in followed:
                yield _encoded(event)

    return EventSourceResponse(stream(), headers={"X-Accel-Buffering": "no"})


def _encoded(event: Event | None) -> bytes:
    if event is None:
        return format_sse_event(comment="still here")
    name, data = event
    number = str(data["n"]) if name == "message" else None
    # Escaped to ASCII, since some readers take U+2028 for the end of a line.
    return format_sse_event(event=name, data_str=json.dumps(data), id=number)
