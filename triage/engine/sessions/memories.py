"""Stored memories. Each function runs inside one transaction."""

import time
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from triage.engine.memory import Memory
from triage.engine.sessions.schema import memories
from triage.errors import NotFound


def find(connection: Connection, memory_id: str) -> tuple[str, dict[str, Any]] | None:
    """The memory's desk and values, locked until the transaction ends."""
    query = select(memories.c.desk, memories.c.content).where(memories.c.id == memory_id)
    row = connection.execute(query.with_for_update()).first()
    return (row.desk, row.content) if row else None


def load(connection: Connection, memory_id: str) -> tuple[str, dict[str, Any]]:
    if found := find(connection, memory_id):
        return found
    raise NotFound("No such memory: it was erased or never existed.", code="unknown_memory")


def save(connection: Connection, desk: str, memory: Memory, user_id: str | None = None) -> None:
    """Also notes that the memory was used, and by which known user."""
    if memory.erased_id:
        erase(connection, memory.erased_id)
    use = {"used_at": time.time()} | ({"user_id": user_id} if user_id else {})
    if memory.is_new:
        connection.execute(insert(memories).values(id=memory.id, desk=desk, content=memory.changes, **use))
    elif memory.id and (found := find(connection, memory.id)):
        changed = update(memories).where(memories.c.id == memory.id)
        connection.execute(changed.values(content=found[1] | memory.changes, **use))


def erase(connection: Connection, memory_id: str) -> None:
    connection.execute(delete(memories).where(memories.c.id == memory_id))


def erase_of_user(connection: Connection, user_id: str) -> int:
    return connection.execute(delete(memories).where(memories.c.user_id == user_id)).rowcount


def expire(connection: Connection, before: float) -> None:
    connection.execute(delete(memories).where(memories.c.used_at < before))
