"""One turn at a time in a session: a queue within a process, and a lease in the database between them."""

import asyncio
import logging
import random
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, text

from triage.engine.sessions.database import Database, T, Work
from triage.errors import Busy, Unavailable

logger = logging.getLogger(__name__)

MAX_WAITING = 32
LEASE_SECONDS = 4
RENEW_SECONDS = 1

_RELEASE = text("DELETE FROM locks WHERE name = :name AND holder = :holder")


@dataclass
class Lease:
    name: str | None
    """None for a first message without a request id, which nobody else can name."""
    holder: str = field(default_factory=lambda: secrets.token_hex(8))
    spent: bool = False

    def release(self, connection: Connection) -> bool:
        """False if the lock was lost. In the commit's own transaction, this shuts out a former holder."""
        parameters = {"name": self.name, "holder": self.holder}
        return self.name is None or connection.execute(_RELEASE, parameters).rowcount == 1


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


class Locks:
    def __init__(self, database: Database, patience: float) -> None:
        self._database = database
        self._patience = patience
        self._queues: dict[str, _Queue] = {}
        self._holders: set[str] = set()
        until = f"{database.now} + {LEASE_SECONDS}"
        self._take = text(
            f"INSERT INTO locks (name, holder, expires_at) VALUES (:name, :holder, {until}) "
            f"ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at "
            f"WHERE locks.expires_at < {database.now}"
        )
        renew = text(f"UPDATE locks SET expires_at = {until} WHERE holder IN :holders")
        self._renew = renew.bindparams(bindparam("holders", expanding=True))

    @asynccontextmanager
    async def hold(self, name: str | None, load: Work[T]) -> AsyncIterator[tuple[Lease, T]]:
        """`load` runs in the transaction that takes the lock."""
        lease = Lease(name)
        if name is None:
            yield lease, await self._database.write(load)
            return
        async with self._in_line(name):
            loaded = await self._acquire(lease, load)
            self._holders.add(lease.holder)
            try:
                yield lease, loaded
            except Unavailable as error:
                # Asking a failed store to release the lock would only double the caller's wait.
                lease.spent |= error.code == "store_unavailable"
                raise
            finally:
                self._holders.discard(lease.holder)
                if not lease.spent:
                    with suppress(Unavailable):  # No longer renewed, it runs out by itself.
                        await self._database.write(lease.release)

    async def keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            try:
                if self._holders:
                    await self._database.write(
                        lambda c: c.execute(self._renew, {"holders": [*self._holders]})
                    )
            except Unavailable as error:
                logger.warning("Locks were not renewed. %s", error)

    @asynccontextmanager
    async def _in_line(self, name: str) -> AsyncIterator[None]:
        queue = self._queues.setdefault(name, _Queue())
        if queue.length > MAX_WAITING:
            raise Busy(f"{MAX_WAITING} messages are already waiting in this session.")
        queue.length += 1
        try:
            async with queue.lock:
                yield
        finally:
            queue.length -= 1
            if queue.length == 0:
                del self._queues[name]

    async def _acquire(self, lease: Lease, load: Work[T]) -> T:
        def attempt(connection: Connection) -> list[T]:
            taken = connection.execute(self._take, {"name": lease.name, "holder": lease.holder}).rowcount
            return [load(connection)] if taken else []

        deadline = time.monotonic() + self._patience
        while not (loaded := await self._database.write(attempt)):
            if time.monotonic() > deadline:
                raise Busy("The session has been busy with other messages for too long.")
            await asyncio.sleep(random.uniform(0.01, 0.05))
        return loaded[0]
