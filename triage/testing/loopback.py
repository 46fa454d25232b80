"""A strict stand-in for the Responses API on 127.0.0.1, for trying desks without a key.

It keeps chains as the real API does, and rejects what the real API is reported to reject.
"""

import asyncio
import itertools
import json
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from triage.engine.desk import Call, HandOff, Say, Step
from triage.engine.models.items import Item, tokens
from triage.engine.models.steps import step_item


@dataclass(frozen=True)
class Seen:
    """One request, as the provider sees it."""

    body: dict[str, Any]
    history: list[Item]
    """The whole chain, then the request's input."""

    @property
    def tools(self) -> list[str]:
        return [tool.get("name", tool["type"]) for tool in self.body.get("tools", [])]

    @property
    def user_messages(self) -> list[str]:
        return [item["content"] for item in self.history if item.get("role") == "user"]


@dataclass
class Refusal(Exception):
    status: int
    code: str | None = None
    param: str | None = None
    message: str = "Refused."
    retry_after: float | None = None
    in_stream: bool = False
    """Send it as an event after a 200, if the request streams."""

    def body(self) -> dict[str, Any]:
        error = {"message": self.message, "type": "invalid_request_error"}
        return {"error": error | {"param": self.param, "code": self.code}}


Scripted = Step | Sequence[Step | Item] | Refusal
Script = Callable[[Seen], Scripted]


@dataclass
class Loopback:
    """`with Loopback(script) as server:` serves at `server.url`. The `queue` comes before the script."""

    script: Script = lambda seen: Say("OK.")
    queue: list[Scripted] = field(default_factory=list)
    delay: float = 0.0
    can_chain: bool = True
    context_tokens: int | None = None
    requests: list[Seen] = field(default_factory=list)
    rejected: list[Refusal] = field(default_factory=list)
    """Requests that broke the API's rules; scripted refusals aren't listed."""
    chains: dict[str, list[Item]] = field(default_factory=dict)
    url: str = ""

    def __enter__(self) -> Self:
        routes = [Route("/v1/responses", self._responses, methods=["POST"])]
        routes.append(Route("/v1/chat/completions", self._chat, methods=["POST"]))
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        self._ids = itertools.count(1)
        config = uvicorn.Config(Starlette(routes=routes), log_config=None, access_log=False, lifespan="off")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.delay = 0.0
        self._server.should_exit = True
        self._thread.join()

    async def _responses(self, request: Request) -> Response:
        body = await request.json()
        try:
            seen = self._accept(body, body["input"])
            output = await self._reply(seen)
        except Refusal as refusal:
            return _refuse(refusal, body.get("stream", False))
        response = _response(f"resp_{time.time_ns():x}{next(self._ids)}", body["model"], seen, output)
        self.chains[response["id"]] = seen.history + output
        return _stream(_events(response)) if body.get("stream") else JSONResponse(response)

    async def _chat(self, request: Request) -> Response:
        body = await request.json()
        body["tools"] = [{"type": "function", **tool["function"]} for tool in body.get("tools", [])]
        try:
            output = await self._reply(self._accept(body, [*_from_chat(body["messages"])]))
        except Refusal as refusal:
            return _refuse(refusal, body.get("stream", False))
        choice = {
            "index": 0,
            "finish_reason": "stop",
            "delta" if body.get("stream") else "message": _to_chat(output),
        }
        completion = {"id": "chat", "created": 0, "model": body["model"], "choices": [choice]}
        return _stream(iter([completion])) if body.get("stream") else JSONResponse(completion)

    def _accept(self, body: dict[str, Any], given: str | list[Item]) -> Seen:
        previous = body.get("previous_response_id")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        seen = Seen(body, self.chains.get(previous or "", []) + items)
        self.requests.append(seen)
        if previous and not self.can_chain:
            refusal = Refusal(400, "unsupported_parameter", "previous_response_id")
        elif previous and previous not in self.chains:
            refusal = Refusal(400, "previous_response_not_found", "previous_response_id")
        elif self.context_tokens and tokens(seen.history) > self.context_tokens:
            refusal = Refusal(400, "context_length_exceeded", "input")
        elif broken := _broken_rule(seen, items):
            refusal = broken
        else:
            return seen
        self.rejected.append(refusal)
        raise refusal

    async def _reply(self, seen: Seen) -> list[Item]:
        scripted = self.queue.pop(0) if self.queue else self.script(seen)
        started = time.monotonic()
        while (left := started + self.delay - time.monotonic()) > 0:  # noqa: ASYNC110 - `delay` may drop
            await asyncio.sleep(min(left, 0.2))
        if isinstance(scripted, Refusal):
            raise scripted
        steps = [scripted] if isinstance(scripted, Say | Call | HandOff) else scripted
        items = [step if isinstance(step, dict) else step_item(step) for step in steps]
        return [{"id": f"item_{next(self._ids)}", **item} for item in items]


def _broken_rule(seen: Seen, items: list[Item]) -> Refusal | None:
    def values(kind: str) -> list[str]:
        return sorted(item["call_id"] for item in seen.history if item.get("type") == kind)

    ids = [item["id"] for item in seen.history if item.get("id")]
    if values("function_call") != values("function_call_output"):
        return Refusal(400, None, "input", "Each function call needs its output, and each output its call.")
    if len(ids) != len(set(ids)):
        return Refusal(400, None, "input", "Duplicate item id.")
    if any(item.get("type") == "reasoning" for item in items):
        return Refusal(404, None, "input", "The reasoning item was not stored.")
    if len(set(seen.tools)) != len(seen.tools) or not all(
        re.fullmatch(r"[\w-]{1,64}", n, re.A) for n in seen.tools
    ):
        return Refusal(400, "invalid_value", "tools", "Tool names must be unique, short and ASCII.")
    return None


def _refuse(refusal: Refusal, streams: bool) -> Response:
    if streams and refusal.in_stream:
        return _stream(iter([{"type": "error", **refusal.body()}]))
    headers = {} if refusal.retry_after is None else {"retry-after": str(refusal.retry_after)}
    return JSONResponse(refusal.body(), refusal.status, headers)


def _response(response_id: str, model: str, seen: Seen, output: list[Item]) -> dict[str, Any]:
    def wire(item: Item) -> Item:
        if "role" not in item:
            return item
        content = [{"type": "output_text", "text": item["content"], "annotations": []}]
        return item | {"type": "message", "status": "completed", "content": content}

    # As on the real API, every request is billed for its whole chain.
    read = tokens([seen.body.get("instructions"), seen.body.get("tools"), seen.history])
    usage = {"input_tokens": read, "output_tokens": tokens(output), "total_tokens": read + tokens(output)}
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    head = {"id": response_id, "object": "response", "created_at": 0, "model": model, "status": "completed"}
    head["previous_response_id"] = seen.body.get("previous_response_id")
    return head | {"output": [wire(item) for item in output], "usage": usage | details}


def _events(response: dict[str, Any]) -> Iterator[Item]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    for item in response["output"]:
        text = item["content"][0]["text"] if item["type"] == "message" else ""
        for start in range(0, len(text), 3):
            yield {
                "type": "response.output_text.delta",
                "item_id": item["id"],
                "delta": text[start : start + 3],
            }
    yield {"type": "response.completed", "response": response}


def _stream(events: Iterator[Item]) -> Response:
    return StreamingResponse(
        (f"data: {json.dumps(event)}\n\n" for event in events), media_type="text/event-stream"
    )


def _from_chat(messages: list[Item]) -> Iterator[Item]:
    for message in messages:
        if message["role"] == "tool":
            yield {
                "type": "function_call_output",
                "call_id": message["tool_call_id"],
                "output": message["content"],
            }
        elif message.get("content"):
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls") or []:
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _to_chat(output: list[Item]) -> Item:
    calls = [
        {
            "index": n,
            "id": c["call_id"],
            "type": "function",
            "function": {k: c[k] for k in ("name", "arguments")},
        }
        for n, c in enumerate(item for item in output if "call_id" in item)
    ]
    text = "".join(item["content"] for item in output if "role" in item)
    return {"role": "assistant", "content": text or None, "tool_calls": calls or None}
