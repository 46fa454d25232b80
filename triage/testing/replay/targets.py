"""What a conversation is played against: an engine in this process, or a running service."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
from pydantic import SecretStr

from triage.engine.messages import Message, Reply
from triage.errors import ConfigError, TriageError
from triage.settings import Settings

MAX_WAITS = 10
_NEEDS_LLM = "this desk needs an LLM, and none is set up"


class Service(Protocol):
    async def chat(self, message: Message) -> Reply: ...
    async def session(self, session_id: str) -> dict[str, Any]: ...
    async def trace(self, session_id: str) -> dict[str, Any]: ...
    async def create_memory(self, desk: str, values: Mapping[str, Any]) -> dict[str, Any]: ...


@dataclass
class Target:
    service: Service
    model: str
    desks: dict[str, str | None]
    """Why each desk can't be played, if it can't. The first is the default."""
    settings: Settings | None = None
    """None for another process, whose date can't be pinned from here."""


@asynccontextmanager
async def in_process(settings: Settings, loopback: bool = False) -> AsyncIterator[Target]:
    from triage.desks import load_desks
    from triage.engine.engine import Engine

    with ExitStack() as stack:
        if loopback:
            from triage.desks.parking.rehearsal import script
            from triage.testing.loopback import Loopback

            url = stack.enter_context(Loopback(script)).url
            provider = {"openai_base_url": url, "openai_api_key": SecretStr("none"), "model": "loopback"}
            modes = {"model_api": "responses", "shortcuts": False, "export_traces": False}
            settings = settings.model_copy(update=provider | modes)
        async with Engine(load_desks(settings).values(), settings) as engine:
            desks = {
                k: _NEEDS_LLM if d.needs_llm and not engine.llm else None for k, d in engine.desks.items()
            }
            if loopback:
                desks |= {
                    key: "the loopback plays only the parking desk" for key in desks if key != "parking"
                }
            yield Target(engine, engine.model_name, desks, settings)


@asynccontextmanager
async def at_url(url: str, settings: Settings, notify: Callable[[str], None]) -> AsyncIterator[Target]:
    try:
        base = httpx2.URL(url if "://" in url else f"http://{url}")
    except httpx2.InvalidURL as error:
        raise ConfigError(f"--url {url}: {error}") from error
    async with httpx2.AsyncClient(
        base_url=str(base).rstrip("/").removesuffix("/chat").removesuffix("/api"),
        headers={"Authorization": f"Bearer {key.get_secret_value()}"} if (key := settings.api_key) else {},
        timeout=httpx2.Timeout(3 * settings.turn_timeout, connect=10),
        trust_env=base.host not in ("localhost", "127.0.0.1", "::1"),  # A proxy can't reach those.
    ) as client:
        remote = _Remote(client, notify)
        found = await remote.ask("/api/desks")
        if "desks" not in found:
            raise ConfigError(f"{url} is not a Triage service: it lists no desks.")
        lacks_llm = found["model"] == "builtin"
        desks = {d["key"]: _NEEDS_LLM if d["needs_llm"] and lacks_llm else None for d in found["desks"]}
        yield Target(remote, found["model"], desks)


class _Remote:
    def __init__(self, client: httpx2.AsyncClient, notify: Callable[[str], None]) -> None:
        self._client, self._notify, self._waiting = client, notify, 0

    async def chat(self, message: Message) -> Reply:
        return Reply.model_validate(await self.ask("/api/chat", message.model_dump(exclude_none=True)))

    async def session(self, session_id: str) -> dict[str, Any]:
        return await self.ask(f"/api/sessions/{session_id}")

    async def trace(self, session_id: str) -> dict[str, Any]:
        return await self.ask(f"/api/sessions/{session_id}/trace")

    async def create_memory(self, desk: str, values: Mapping[str, Any]) -> dict[str, Any]:
        return await self.ask("/api/memory", {"desk": desk, "values": values})

    async def ask(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            for waits in range(MAX_WAITS + 1):
                response = await self._client.request("POST" if body else "GET", path, json=body)
                if response.status_code != 429 or waits == MAX_WAITS:
                    break
                await self._wait(response.headers.get("retry-after", ""))
        except httpx2.RequestError as error:
            cause = str(error) or type(error).__name__
            raise TriageError(f"No answer from {self._client.base_url}: {cause}") from error
        found: dict[str, Any] = response.json() if "json" in response.headers.get("content-type", "") else {}
        if not (response.is_success and found):
            detail = "Set TRIAGE_API_KEY." if response.status_code == 401 else found.get("detail")
            raise TriageError(f"{response.url} answered {response.status_code}. {detail or 'Is it Triage?'}")
        return found

    async def _wait(self, retry_after: str) -> None:
        seconds = int(retry_after) if retry_after.isdecimal() else 5
        if not self._waiting:
            self._notify(f"The service's rate limit was reached: waiting {seconds} s.")
        self._waiting += 1
        await asyncio.sleep(seconds)
        self._waiting -= 1
