"""Everything that the ways in can ask for."""

import asyncio
import logging
import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import AsyncExitStack
from typing import Any, Self

from pydantic import ValidationError
from sqlalchemy import Connection

from triage.engine.desk import Desk
from triage.engine.memory import Memory
from triage.engine.messages import Listener, Message, Reply
from triage.engine.models.nested import serve_nested_runs
from triage.engine.parts import Parts
from triage.engine.people import webhook
from triage.engine.people.inbox import Inbox
from triage.engine.people.watch import Watch
from triage.engine.sessions import history, log, memories, remarks, store
from triage.engine.tracing.provider import record_traces
from triage.engine.turn import take_turn
from triage.errors import InvalidInput, NotFound, Unavailable
from triage.settings import Settings
from triage.validation import causes

logger = logging.getLogger(__name__)

DAY = 86_400


class Engine(Parts):
    """`async with Engine(desks) as engine:` opens the store. The first desk is the default."""

    def __init__(self, desks: Iterable[Desk[Any]], settings: Settings | None = None) -> None:
        super().__init__(desks, settings)
        self.watch = Watch(self.database)
        self.inbox = Inbox(self, self.watch)
        self._open = AsyncExitStack()
        self._chores: list[asyncio.Task[None]] = []
        self._in_flight = 0

    async def __aenter__(self) -> Self:
        record_traces(self.settings)
        serve_nested_runs()
        async with AsyncExitStack() as opening:
            opening.push_async_callback(self.database.close)
            opening.push_async_callback(self.models.close)
            await self.database.migrate()
            for graph in self.graphs.values():
                await opening.enter_async_context(graph.opened())
            self._open = opening.pop_all()
        chores = [
            self.locks.keep_renewing(),
            self._expire(),
            self.watch.keep_looking(),
            self.inbox.keep_returning(),
        ]
        if self.settings.webhook_url:
            chores.append(webhook.keep_telling(self.database, self.settings.webhook_url.get_secret_value()))
        self._chores = [asyncio.create_task(chore) for chore in chores]
        return self

    async def __aexit__(self, *_: object) -> None:
        self.watch.end_all()
        while self._in_flight:  # noqa: ASYNC110 - runs once, at shutdown
            await asyncio.sleep(0.05)
        for chore in self._chores:
            chore.cancel()
        await asyncio.wait(self._chores)
        await self._open.aclose()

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

    async def start_session(self, desk: str | None = None, user: Mapping[str, Any] | None = None) -> str:
        """An empty session, for the `user` whom the caller vouches for. Gives its id."""
        session = store.Session(self.graph(desk or self.default_desk).desk.key)
        if user is not None:
            if not isinstance(user.get("id"), str | int) or user["id"] == "":
                raise InvalidInput("user.id: it must be a text or a whole number")
            session.user_id, session.user_data = str(user["id"]), dict(user)
        await self.database.write(lambda c: store.save(c, session))
        return session.id

    async def has_user(self, session_id: str) -> bool:
        try:
            return (await self.database.write(lambda c: store.load(c, session_id))).user_id is not None
        except NotFound:
            return False

    async def erase_user(self, user_id: str) -> dict[str, Any]:
        """Erase a known user's sessions, traces and memories."""

        def erase(connection: Connection) -> dict[str, Any]:
            session_ids = store.of_user(connection, user_id)
            for session_id in session_ids:
                store.erase(connection, session_id)
            erased = {"sessions": len(session_ids), "memories": memories.erase_of_user(connection, user_id)}
            return {"status": "erased", **erased}

        return await self.database.write(erase)

    async def session(self, session_id: str) -> dict[str, Any]:
        return await self.database.read(lambda c: log.conversation(c, session_id))

    async def trace(self, session_id: str) -> dict[str, Any]:
        def turns(connection: Connection) -> dict[str, Any]:
            store.load(connection, session_id)
            return {"turns": history.traced_turns(connection, session_id)}

        return await self.database.read(turns)

    async def rate(self, session_id: str, message_count: int, helpful: bool) -> None:
        """Rate the answer whose reply had this `message_count`."""
        await self.database.write(lambda c: remarks.rate(c, session_id, message_count, helpful))

    async def reset(self, session_id: str) -> dict[str, Any]:
        """Erase a session with its traces, and start an empty one at the same desk, for the same user."""

        def start_over(connection: Connection) -> dict[str, Any]:
            old = store.load(connection, session_id)
            fresh = store.Session(old.desk, user_id=old.user_id, user_data=old.user_data)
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
        memory = Memory(self.graph(desk).desk.memory)
        memory.remember(values)
        await self.database.write(lambda c: memories.save(c, desk, memory))
        return {"memory_id": memory.id, "desk": desk, "values": memory.values}

    async def memory(self, memory_id: str, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What is remembered, after making any `changes`."""

        def look(connection: Connection) -> dict[str, Any]:
            desk, stored = memories.load(connection, memory_id)
            memory = Memory(self.graph(desk).desk.memory, memory_id, stored)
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
        lifetime, memory_days = self.settings.session_days * DAY, self.settings.memory_days

        def sweep(connection: Connection) -> int:
            if memory_days:
                memories.expire(connection, time.time() - memory_days * DAY)
            return store.expire(connection, time.time() - lifetime)

        while True:
            try:
                erased = await self.database.write(sweep)
            except Unavailable as error:
                logger.warning("Idle sessions were not erased. %s", error)
                erased = 0
            await asyncio.sleep(0.05 if erased == store.EXPIRY_BATCH else min(600, lifetime / 2))
