import json
from contextlib import AsyncExitStack

import httpx2
import pytest
from agents import Agent

from service.app import create_app
from triage import Desk


class Caller:
    """One session over HTTP, plain or streamed."""

    def __init__(self, http, engine, streams):
        self.http, self.engine, self.streams = http, engine, streams
        self.session_id, self.deltas = None, []

    async def post(self, text, **fields):
        body = {"message": text, "session_id": self.session_id, **fields}
        return await self.http.post("/api/chat/stream" if self.streams else "/api/chat", json=body)

    async def say(self, text, **fields):
        response = await self.post(text, **fields)
        assert response.status_code == 200, response.text
        reply = self._follow(response.text) if self.streams else response.json()
        self.session_id = reply["session_id"]
        return reply

    def _follow(self, stream):
        blocks = [block.split("\n", 1) for block in stream.strip().split("\n\n")]
        events = [(head.removeprefix("event: "), json.loads(data[6:])) for head, data in blocks]
        self.deltas = [data for name, data in events if name == "delta"]
        text = ""
        for delta in self.deltas:
            text = ("" if delta.get("replace") else text) + delta["text"]
        assert events[-1][0] == "done", events[-1]
        assert text == events[-1][1]["answer"]
        return events[-1][1]

    async def last_trace(self):
        return (await self.engine.trace(self.session_id))["turns"][-1]


@pytest.fixture(params=[False, True], ids=["plain", "streamed"])
async def serve(request, start, provider):
    """`user = await serve(agent_or_desk)` puts it behind the HTTP routes, with the loopback provider."""
    async with AsyncExitStack() as stack:

        async def serve(desk, **settings):
            desk = Desk.from_agent(desk, key="own") if isinstance(desk, Agent) else desk
            engine = await start(desk, **{"provider": provider} | settings)
            transport = httpx2.ASGITransport(create_app(engine), raise_app_exceptions=False)
            http = httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")
            return Caller(await stack.enter_async_context(http), engine, request.param)

        yield serve
