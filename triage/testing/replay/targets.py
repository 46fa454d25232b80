"""What a conversation is played against: an engine in this process, or a running service."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
from pydantic import SecretStr

from triage.engine.desk import Desk, Step
from triage.engine.engine import Engine
from triage.engine.messages import Message, Reply
from triage.errors import ConfigError, TriageError
from triage.settings import Settings
from triage.testing.loopback import Loopback, Seen
from triage.testing.replay.conversation import Conversation

MAX_WAITS = 10
_NEEDS_LLM = "this desk needs an LLM, and none is set up"


class People(Protocol):
    async def take(self, handle: str, operator: str) -> object: ...
    async def reply(self, handle: str, text: str) -> object: ...
    async def release(self, handle: str, to: str | None, note: str | None) -> object: ...


class Service(Protocol):
    @property
    def inbox(self) -> People: ...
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

    def settings_for(self, conversation: Conversation) -> dict[str, Any]:
        """The settings that `pin` sets for it."""
        return {}

    def pin(self, conversation: Conversation) -> None:
        """Set the date and the staffing that it names, where that can be done."""

    def obstacle(self, conversation: Conversation) -> str | None:
        """Why it can't be played here."""
        return None

    def other_date(self, conversation: Conversation) -> str | None:
        """Says so if it is played on another date than it names."""
        return None


class _InProcess(Target):
    def __init__(self, engine: Engine, desks: dict[str, str | None]) -> None:
        super().__init__(engine, engine.model_name, desks)
        self._settings, self._usual = engine.settings, engine.settings.model_copy()

    def settings_for(self, conversation: Conversation) -> dict[str, Any]:
        staffed = self._usual.staffed if conversation.staffed is None else conversation.staffed
        return {"today": conversation.today or self._usual.today, "staffed": staffed}

    def pin(self, conversation: Conversation) -> None:
        for name, value in self.settings_for(conversation).items():
            setattr(self._settings, name, value)


@dataclass
class _AtUrl(Target):
    today: str | None
    staffed: bool
    has_token: bool

    def obstacle(self, conversation: Conversation) -> str | None:
        if conversation.staffed not in (None, self.staffed):
            return f"it needs TRIAGE_STAFFED={'on' if conversation.staffed else 'off'}, which --url can't pin"
        if conversation.has_a_person and not self.has_token:
            return "a person's turns need the service's TRIAGE_OPERATOR_TOKEN, and none is set here"
        return None

    def other_date(self, conversation: Conversation) -> str | None:
        if conversation.today is None or conversation.today.isoformat() == self.today:
            return None
        return f"it needs the date {conversation.today}, which --url can't pin"


@asynccontextmanager
async def in_process(
    settings: Settings,
    load_desks: Callable[[Settings], Iterable[Desk[Any]]],
    scripted: tuple[str, Callable[[Seen], Step]] | None = None,
) -> AsyncIterator[Target]:
    """`scripted` is a desk's key and a script that stands in for its LLM."""
    # A scripted hand-over must not call real staff.
    settings = settings.model_copy(update={"webhook_url": None})
    with ExitStack() as stack:
        if scripted:
            url = stack.enter_context(Loopback(scripted[1])).url
            provider = {"openai_base_url": url, "openai_api_key": SecretStr("none"), "model": "loopback"}
            modes = {"model_api": "responses", "shortcuts": False, "export_traces": False}
            settings = settings.model_copy(update=provider | modes)
        async with Engine(load_desks(settings), settings) as engine:
            desks: dict[str, str | None] = {}
            for key, desk in engine.desks.items():
                desks[key] = _NEEDS_LLM if desk.needs_llm and not engine.llm else None
                if scripted and key != scripted[0]:
                    desks[key] = f"the loopback plays only the {scripted[0]} desk"
            yield _InProcess(engine, desks)


@asynccontextmanager
async def at_url(url: str, settings: Settings, notify: Callable[[str], None]) -> AsyncIterator[Target]:
    try:
        base = httpx2.URL(url if "://" in url else f"http://{url}")
    except httpx2.InvalidURL as error:
        raise ConfigError(f"--url {url}: {error}") from error
    async with httpx2.AsyncClient(
        base_url=str(base).rstrip("/").removesuffix("/chat").removesuffix("/api"),
        headers=_bearing(settings.api_key),
        timeout=httpx2.Timeout(3 * settings.turn_timeout, connect=10),
        trust_env=base.host not in ("localhost", "127.0.0.1", "::1"),  # A proxy can't reach those.
    ) as client:
        remote = _Remote(client, settings.operator_token, notify)
        found = await remote.ask("/api/desks")
        if "desks" not in found:
            raise ConfigError(f"{url} is not a Triage service: it lists no desks.")
        lacks_llm = found["model"] == "builtin"
        desks = {d["key"]: _NEEDS_LLM if d["needs_llm"] and lacks_llm else None for d in found["desks"]}
        yield _AtUrl(
            remote,
            found["model"],
            desks,
            today=found.get("today"),
            staffed=found.get("staffed", False),
            has_token=settings.operator_token is not None,
        )


def _bearing(secret: SecretStr | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret.get_secret_value()}"} if secret else {}


class _Remote:
    def __init__(
        self, client: httpx2.AsyncClient, operator_token: SecretStr | None, notify: Callable[[str], None]
    ) -> None:
        self._client, self._operator_token, self._notify = client, operator_token, notify
        self._waiting = 0

    @property
    def inbox(self) -> People:
        return self

    async def take(self, handle: str, operator: str) -> object:
        return await self.ask(f"/api/inbox/{handle}/take", {"operator": operator}, as_operator=True)

    async def reply(self, handle: str, text: str) -> object:
        return await self.ask(f"/api/inbox/{handle}/reply", {"text": text}, as_operator=True)

    async def release(self, handle: str, to: str | None, note: str | None) -> object:
        return await self.ask(f"/api/inbox/{handle}/release", {"to": to, "note": note}, as_operator=True)

    async def chat(self, message: Message) -> Reply:
        return Reply.model_validate(await self.ask("/api/chat", message.model_dump(exclude_none=True)))

    async def session(self, session_id: str) -> dict[str, Any]:
        return await self.ask(f"/api/sessions/{session_id}")

    async def trace(self, session_id: str) -> dict[str, Any]:
        return await self.ask(f"/api/sessions/{session_id}/trace")

    async def create_memory(self, desk: str, values: Mapping[str, Any]) -> dict[str, Any]:
        return await self.ask("/api/memory", {"desk": desk, "values": values})

    async def ask(
        self, path: str, body: dict[str, Any] | None = None, as_operator: bool = False
    ) -> dict[str, Any]:
        headers = _bearing(self._operator_token) if as_operator else {}
        try:
            for waits in range(MAX_WAITS + 1):
                response = await self._client.request(
                    "POST" if body else "GET", path, json=body, headers=headers
                )
                if response.status_code != 429 or waits == MAX_WAITS:
                    break
                await self._wait(response.headers.get("retry-after", ""))
        except httpx2.RequestError as error:
            cause = str(error) or type(error).__name__
            raise TriageError(f"No answer from {self._client.base_url}: {cause}") from error
        found: dict[str, Any] = response.json() if "json" in response.headers.get("content-type", "") else {}
        if not (response.is_success and found):
            secret = "TRIAGE_OPERATOR_TOKEN" if as_operator else "TRIAGE_API_KEY"
            detail = f"Set {secret}." if response.status_code == 401 else found.get("detail")
            raise TriageError(f"{response.url} answered {response.status_code}. {detail or 'Is it Triage?'}")
        return found

    async def _wait(self, retry_after: str) -> None:
        seconds = int(retry_after) if retry_after.isdecimal() else 5
        if not self._waiting:
            self._notify(f"The service's rate limit was reached: waiting {seconds} s.")
        self._waiting += 1
        await asyncio.sleep(seconds)
        self._waiting -= 1
