"""It keeps chains as the Responses API does, and rejects what that API is reported to reject."""

import asyncio
import itertools
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from typing import Any, Self

import uvicorn
from agents import Agent, Handoff
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from triage.engine.desk import Call, HandOff, Say, Step
from triage.engine.models.items import Item, from_user, tokens
from triage.engine.models.steps import step_item
from triage.testing.loopback import wire
from triage.testing.loopback.modes import MODES
from triage.testing.loopback.scripts import CutOff, Refusal, Script, Scripted, Seen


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
    mode: str = "openai"
    """Which provider's habits it has: a key of `MODES`."""

    def __enter__(self) -> Self:
        routes = [Route("/v1/responses", self._responses, methods=["POST"])]
        routes.append(Route("/v1/chat/completions", self._chat, methods=["POST"]))
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        self._ids = itertools.count(1)
        self._stored_reasoning: set[str] = set()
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
        previous = body.get("previous_response_id") if MODES[self.mode].remembers else None
        given = [from_user(body["input"])] if isinstance(body["input"], str) else body["input"]
        held = self.chains.get(previous or "", [])
        seen = Seen(body, held + given, dict(request.query_params))
        try:
            output, cut_off = await self._reply(seen, previous, given)
        except Refusal as refusal:
            return wire.refused(refusal, body.get("stream", False))
        ids = {"id": f"resp_{time.time_ns():x}{next(self._ids)}", "previous_response_id": previous}
        self.chains[str(ids["id"])] = seen.history + output
        if self.can_chain:
            self._stored_reasoning |= {item["id"] for item in output if item.get("type") == "reasoning"}
        whole = ids | wire.response(seen, output, tokens(held) if held else 0, cut_off)
        return wire.stream(wire.events(whole)) if body.get("stream") else JSONResponse(whole)

    async def _chat(self, request: Request) -> Response:
        body = await request.json()
        body["tools"] = [{"type": "function", **tool["function"]} for tool in body.get("tools", [])]
        seen = Seen(body, [*wire.from_chat(body["messages"])], dict(request.query_params))
        try:
            completion = wire.completion(seen, *await self._reply(seen, None, seen.history))
        except Refusal as refusal:
            return wire.refused(refusal, body.get("stream", False))
        return wire.stream([completion]) if body.get("stream") else JSONResponse(completion)

    async def _reply(
        self, seen: Seen, previous: str | None, given: list[Item]
    ) -> tuple[list[Item], str | None]:
        """The output, and why it was cut off, if it was."""
        self.requests.append(seen)
        if refusal := MODES[self.mode].refuse(seen) or self._refusal(seen, previous, given):
            self.rejected.append(refusal)
            raise refusal
        scripted = self.queue.pop(0) if self.queue else self.script(seen)
        started = time.monotonic()
        while (left := started + self.delay - time.monotonic()) > 0:  # noqa: ASYNC110 - `delay` may drop
            await asyncio.sleep(min(left, 0.2))
        if isinstance(scripted, Refusal):
            raise scripted
        if isinstance(scripted, CutOff):
            return self._output(seen, [Say(scripted.text)]), scripted.reason
        return self._output(
            seen, [scripted] if isinstance(scripted, Say | Call | HandOff) else scripted
        ), None

    def _output(self, seen: Seen, steps: Any) -> list[Item]:
        items = [step if isinstance(step, dict) else step_item(_as_offered(step, seen)) for step in steps]
        dressed = [each for item in items for each in MODES[self.mode].dress(item)]
        return [{"id": f"item_{next(self._ids)}", **item} for item in dressed]

    def _refusal(self, seen: Seen, previous: str | None, given: list[Item]) -> Refusal | None:
        if previous and not self.can_chain:
            return Refusal(400, "unsupported_parameter", "previous_response_id")
        if previous and previous not in self.chains:
            return Refusal(400, "previous_response_not_found", "previous_response_id")
        if self.context_tokens and tokens(seen.history) > self.context_tokens:
            return MODES[self.mode].overflow
        if any(
            item.get("id") not in self._stored_reasoning for item in given if item.get("type") == "reasoning"
        ):
            return Refusal(404, None, "input", "The reasoning item was not stored.")
        return _broken_rule(seen)


def _as_offered(step: Step, seen: Seen) -> Step:
    """A plain SDK agent's handoff goes by the SDK's name for it, and takes no reason."""
    if not isinstance(step, HandOff) or step_item(step)["name"] in seen.tools:
        return step
    return Call(Handoff.default_tool_name(Agent(step.to)))


def _broken_rule(seen: Seen) -> Refusal | None:
    def call_ids(kind: str) -> list[str]:
        return sorted(item["call_id"] for item in seen.history if item.get("type") == kind)

    ids = [item["id"] for item in seen.history if item.get("id")]
    if call_ids("function_call") != call_ids("function_call_output"):
        return Refusal(400, None, "input", "Each function call needs its output, and each output its call.")
    if len(ids) != len(set(ids)):
        return Refusal(400, None, "input", "Duplicate item id.")
    are_usable = all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in seen.tools)
    if len(set(seen.tools)) != len(seen.tools) or not are_usable:
        return Refusal(400, "invalid_value", "tools", "Tool names must be unique, short and ASCII.")
    return None
