"""Telling the operator's webhook that a conversation has started to wait.

What is still to be told is kept in the database, so no turn waits for it and no crash loses it.
"""

import asyncio
import logging
import time
from typing import Any

import httpx2
from sqlalchemy import Connection, delete, insert, select, update

from triage.engine.sessions.database import Database
from triage.engine.sessions.handles import handle_of
from triage.engine.sessions.history import korean_time
from triage.engine.sessions.schema import webhook_calls
from triage.errors import Unavailable

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
ANSWER_SECONDS = 10
RETRY_SECONDS = (1, 2, 4, 8, 15, 30, 60, 120, 240)
BATCH = 50


def queue_call(connection: Connection, session_id: str, desk: str) -> None:
    now = time.time()
    call = {"handle": handle_of(session_id), "desk": desk, "since": now, "due_at": now, "tries": 0}
    connection.execute(insert(webhook_calls), call)


async def keep_telling(database: Database, url: str) -> None:
    is_local = httpx2.URL(url).host in ("localhost", "127.0.0.1", "::1")  # A proxy can't reach those.
    async with (
        httpx2.AsyncClient(timeout=None, trust_env=not is_local) as client,
        asyncio.TaskGroup() as calls,
    ):
        while True:
            try:
                for row in await database.write(_claim):
                    calls.create_task(_tell(database, client, url, row))
            except Unavailable as error:
                logger.warning("The webhook's calls are behind. %s", error)
            await asyncio.sleep(LOOK_SECONDS)


def _claim(connection: Connection) -> list[Any]:
    """The calls that are due. Each is put off meanwhile, so that only a crash lets another worker make it."""
    is_due = webhook_calls.c.due_at <= time.time()
    due = connection.scalars(select(webhook_calls.c.id).where(is_due).limit(BATCH)).all()
    if not due:
        return []
    claim = update(webhook_calls).where(webhook_calls.c.id.in_(due), is_due)
    claim = claim.values(due_at=time.time() + ANSWER_SECONDS + 5, tries=webhook_calls.c.tries + 1)
    return list(connection.execute(claim.returning(webhook_calls)))


async def _tell(database: Database, client: httpx2.AsyncClient, url: str, row: Any) -> None:
    again_at = None
    if failure := await _post(client, url, row):
        if row.tries <= len(RETRY_SECONDS):
            again_at = time.time() + RETRY_SECONDS[row.tries - 1]
        what_next = "It will be tried again." if again_at else "That was the last try."
        logger.warning("The webhook failed: %s. %s", failure, what_next)
    settle = update(webhook_calls).values(due_at=again_at) if again_at else delete(webhook_calls)
    try:
        await database.write(
            lambda connection: connection.execute(settle.where(webhook_calls.c.id == row.id))
        )
    except Unavailable as error:
        logger.warning("The webhook may be told twice. %s", error)


async def _post(client: httpx2.AsyncClient, url: str, row: Any) -> str | None:
    """Why it failed, if it did. The URL may hold a secret, so no error's own text is quoted."""
    handle = row.handle
    body = {
        "event": "waiting",
        "id": handle,
        "desk": row.desk,
        "since": korean_time(row.since),
        "page": f"/operator?session={handle}",
        "text": f"A conversation at the {row.desk} desk is waiting for a person ({handle[:8]}).",
    }
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            response = await client.post(url, json=body, headers={"Idempotency-Key": f"{handle}-{row.since}"})
    except (httpx2.HTTPError, TimeoutError) as error:
        return type(error).__name__
    return None if response.is_success else f"it answered {response.status_code}"
