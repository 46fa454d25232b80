"""Following sessions as they change, whichever worker or machine changes them.

One query in each process looks at all its followed sessions, so a follower holds no database connection.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, select

from triage.engine.sessions.database import Database
from triage.engine.sessions.history import korean_time
from triage.engine.sessions.schema import log, sessions
from triage.engine.sessions.store import no_session
from triage.errors import Unavailable

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.25
QUIET_SECONDS = 15
MAX_FOLLOWERS = 5_000

Event = tuple[str, dict[str, Any]]
Standing = tuple[int, bool, bool]
"""A session's last message number, whether it is in the inbox, and whether an operator has taken it."""

_STANDINGS = select(*sessions.c["id", "message_count", "waiting_since", "operator"]).where(
    sessions.c.id.in_(bindparam("ids", expanding=True))
)


@dataclass(eq=False)
class _Follower:
    session_id: str
    standing: Standing | None
    """None once the session is gone."""
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Watch:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._followers: set[_Follower] = set()
        self._hurry = asyncio.Event()
        self._is_ending = False

    async def follow(self, session_id: str, after: int = 0) -> AsyncGenerator[Event | None, None]:
        """Events for what is past message `after`, and None whenever it has been quiet for a while."""
        if len(self._followers) >= MAX_FOLLOWERS:
            raise Unavailable("The service is at its limit of open event streams.", code="overloaded")
        standings = await self._database.read(partial(_standings, session_ids=[session_id]))
        if not standings:
            raise no_session()
        return self._events(_Follower(session_id, standings[session_id]), after)

    def look_now(self) -> None:
        self._hurry.set()

    def end_all(self) -> None:
        self._is_ending = True
        for follower in self._followers:
            follower.changed.set()

    async def keep_looking(self) -> None:
        while True:
            await _wait(self._hurry, LOOK_SECONDS)
            if not (followers := list(self._followers)):
                continue
            ids = [follower.session_id for follower in followers]
            try:
                standings = await self._database.read(partial(_standings, session_ids=ids))
            except Unavailable as error:
                logger.warning("Event streams are behind. %s", error)
                await asyncio.sleep(1)
                continue
            for follower in followers:
                if follower.standing != standings.get(follower.session_id):
                    follower.standing = standings.get(follower.session_id)
                    follower.changed.set()

    async def _events(self, follower: _Follower, after: int) -> AsyncGenerator[Event | None, None]:
        self._followers.add(follower)
        told = None
        try:
            while follower.standing and not self._is_ending:
                last, with_person, taken = follower.standing
                if last > after:
                    for message in await self._database.read(partial(_messages, follower.session_id, after)):
                        after = message["n"]
                        yield "message", message
                if (status := {"with_person": with_person, "waiting": with_person and not taken}) != told:
                    told = status
                    yield "status", status
                if not await _wait(follower.changed, QUIET_SECONDS):
                    yield None
            if follower.standing is None:
                yield "gone", {}
        except Unavailable as error:
            logger.warning("An event stream was ended, for its client to open again. %s", error)
        finally:
            self._followers.discard(follower)


async def _wait(event: asyncio.Event, seconds: float) -> bool:
    """Whether it was set in time. It is left clear."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    was_set = event.is_set()
    event.clear()
    return was_set


def _standings(connection: Connection, session_ids: list[str]) -> dict[str, Standing]:
    rows = connection.execute(_STANDINGS, {"ids": session_ids})
    return {key: (last, since is not None, operator is not None) for key, last, since, operator in rows}


def _messages(session_id: str, after: int, connection: Connection) -> list[dict[str, Any]]:
    query = select(*log.c["n", "role", "text", "at"]).where(log.c.session_id == session_id)
    rows = connection.execute(query.where(log.c.n > after).order_by(log.c.n)).mappings()
    return [{**row, "at": korean_time(row["at"])} for row in rows]
