"""Where the parts are wired together, and everything that the ways in can ask for."""

import asyncio
import logging
import secrets
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import ValidationError
from sqlalchemy import Connection

from triage.engine.desk import Desk
from triage.engine.graph import Team
from triage.engine.memory import Memory
from triage.engine.messages import Listener, Message, Reply, causes
from triage.engine.models.llm import Llm
from triage.engine.models.provider import Provider
from triage.engine.sessions import history, memories, store
from triage.engine.sessions.database import connect
from triage.engine.sessions.locks import Locks
from triage.engine.tracing.record import record_traces
from triage.engine.turn import take_turn
from triage.errors import InvalidInput, NotFound, TriageError, Unavailable
from triage.settings import Settings, load_settings

logger = logging.getLogger(__name__)


class Engine:
    """`async with Engine(desks) as engine:` opens the store. The first desk is the default."""

    def __init__(self, desks: Iterable[Desk[Any]], settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self.desks = {desk.key: desk for desk in desks}
        self.default_desk = next(iter(self.desks))
        self.database = connect(self.settings.database_url)
        self.locks = Locks(self.database, patience=max(60, 2 * self.settings.turn_timeout))
        self.llm = Llm(Provider(self.settings)) if self.settings.uses_llm else None
        self._teams = {key: Team(desk) for key, desk in self.desks.items()}
        self._chores: list[asyncio.Task[None]] = []
        self._in_flight = 0

    async def __aenter__(self) -> Self:
        record_traces(self.settings)
        try:
            await self.database.migrate()
        except TriageError:
            await self._close()
            raise
        self._chores = [asyncio.create_task(chore) for chore in (self.locks.keep_renewing(), self._expire())]
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._in_flight:  # noqa: ASYNC110 - runs once, at shutdown
            await asyncio.sleep(0.05)
        for chore in self._chores:
            chore.cancel()
        await asyncio.wait(self._chores)
        await self._close()

    async def _close(self) -> None:
        if self.llm:
            await self.llm.provider.close()
        await self.database.close()

    @property
    def model_name(self) -> str:
        return self.llm.provider.name if self.llm else "builtin"

    def team(self, desk: str) -> Team:
        if desk not in self._teams:
            raise NotFound(f"No desk {desk!r}; there are {', '.join(self._teams)}.", code="unknown_desk")
        return self._teams[desk]

    async def chat(self, message: str | Message, *, listener: Listener | None = None, **fields: Any) -> Reply:
        """Take one turn. `fields` are the other fields of a `Message`, such as `session_id` and `desk`."""
        try:
            checked = Message(message=message, **fields) if isinstance(message, str) else message
        except ValidationError as error:
            raise InvalidInput(causes(error)) from None
        if self._in_flight >= self.settings.max_in_flight:
            raise Unavailable("The service is at its limit of turns in flight.", code="overloaded")
        self._in_flight += 1
        try:
            return await take_turn(self, checked, listener)
        finally:
            self._in_flight -= 1

    async def session(self, session_id: str) -> dict[str, Any]:
        return await self.database.read(lambda c: history.conversation(c, session_id))

    async def trace(self, session_id: str) -> dict[str, Any]:
        def turns(connection: Connection) -> dict[str, Any]:
            store.load(connection, session_id)
            return {"turns": history.traced_turns(connection, session_id)}

        return await self.database.read(turns)

    async def reset(self, session_id: str) -> dict[str, Any]:
        """Erase a session with its traces, and start an empty one at the same desk."""

        def start_over(connection: Connection) -> dict[str, Any]:
            fresh = store.Session(store.load(connection, session_id).desk)
            _, messages = store.erase(connection, session_id)
            store.save(connection, fresh)
            return {"status": "reset", "session_id": fresh.id, "cleared_messages": messages}

        return await self.database.write(start_over)

    async def reset_all(self) -> dict[str, Any]:
        def start_over(connection: Connection) -> dict[str, Any]:
            fresh = store.Session(self.default_desk)
            sessions, messages = store.erase(connection, None)
            store.save(connection, fresh)
            cleared = {"cleared_sessions": sessions, "cleared_messages": messages}
            return {"status": "reset", "session_id": fresh.id, **cleared}

        return await self.database.write(start_over)

    async def stats(self) -> dict[str, Any]:
        sessions, messages = await self.database.read(store.totals)
        return {"total_sessions": sessions, "total_messages": messages, "turns_in_flight": self._in_flight}

    async def check_store(self) -> None:
        """Takes and frees a lock, since a full or read-only database still answers queries."""
        async with self.locks.hold(f"check {secrets.token_hex(8)}", lambda _: None):
            pass

    async def create_memory(self, desk: str, values: Mapping[str, Any]) -> dict[str, Any]:
        memory = Memory(self.team(desk).desk.memory)
        memory.remember(values)
        await self.database.write(lambda c: memories.save(c, desk, memory))
        return {"memory_id": memory.id, "desk": desk, "values": memory.values}

    async def memory(self, memory_id: str, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What is remembered, after making any `changes`."""

        def look(connection: Connection) -> dict[str, Any]:
            desk, stored = memories.load(connection, memory_id)
            memory = Memory(self.team(desk).desk.memory, memory_id, stored)
            if changes:
                memory.remember(changes)
                memories.save(connection, desk, memory)
            return {"memory_id": memory_id, "desk": desk, "values": memory.values}

        return await self.database.write(look)

    async def erase_memory(self, memory_id: str) -> None:
        def erase(connection: Connection) -> None:
            memories.load(connection, memory_id)
            memories.erase(connection, memory_id)

        await self.database.write(erase)

    async def _expire(self) -> None:
        lifetime = self.settings.session_days * 86_400
        while True:
            try:
                erased = await self.database.write(lambda c: store.expire(c, time.time() - lifetime))
            except Unavailable as error:
                logger.warning("Idle sessions were not erased. %s", error)
                erased = 0
            await asyncio.sleep(0.05 if erased == store.EXPIRY_BATCH else min(600, lifetime / 2))
