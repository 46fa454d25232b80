import asyncio
import gc
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import BaseModel, ConfigDict, model_validator
from sqlalchemy import func, select, text, update

from tests.sessions.desks.ledger import Ledger, ledger
from triage import ConfigError, InvalidInput, NotFound, Turn
from triage.engine.sessions import schema
from triage.engine.sessions import store as stored


async def test_the_migrations_build_exactly_the_declared_schema(engine):
    def differences(connection):
        context = MigrationContext.configure(connection)
        return context.get_current_revision(), compare_metadata(context, schema.metadata)

    assert await engine.database.write(differences) == (schema.REVISION, [])


async def test_a_newer_schema_is_refused(engine, start):
    await engine.database.write(lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(ConfigError, match=r"schema \(9999\) is newer"):
        await start(ledger())


async def test_a_session_survives_the_removal_of_its_last_agent(session, start):
    reply = await (await start(ledger(keeper="successor"))).chat("second", session_id=session)
    assert (reply.agent, reply.state) == ("successor", {"lines": ["first", "second"]})


class Counted(Ledger):
    mood: int = 0


class Worded(Ledger):
    mood: str = "calm"


class Closed(Ledger):
    model_config = ConfigDict(extra="forbid")


class Choosy(BaseModel):
    lines: list[str] = []

    @model_validator(mode="after")
    def _has_no_first(self):
        assert "first" not in self.lines
        return self


@pytest.mark.parametrize(
    ("changed", "state"),
    [
        (Worded, {"lines": ["first", "second"], "mood": "calm"}),
        (Closed, {"lines": ["first", "second"]}),
        (Choosy, {"lines": ["second"]}),
    ],
)
async def test_a_session_keeps_what_still_fits_a_changed_state_type(start, changed, state):
    session = (await (await start(ledger(Counted))).chat("first")).session_id
    assert (await (await start(ledger(changed))).chat("second", session_id=session)).state == state


async def test_a_session_stays_at_its_desk(start):
    engine = await start(ledger(), ledger(key="second"))
    session = (await engine.chat("first", desk="second")).session_id
    with pytest.raises(InvalidInput, match="belongs to second"):
        await engine.chat("next", session_id=session, desk="ledger")
    with pytest.raises(NotFound, match="No desk 'third'"):
        await engine.chat("next", session_id=session, desk="third")


async def test_idle_sessions_expire_with_their_traces(engine, start, monkeypatch):
    monkeypatch.setattr(stored, "EXPIRY_BATCH", 2)
    for message in ["old"] * 5 + ["fail"]:
        await asyncio.gather(engine.chat(message), return_exceptions=True)
    revived = (await engine.chat("old")).session_id
    long_ago = time.time() - 31 * 86_400
    await engine.database.write(lambda c: c.execute(update(schema.sessions).values(updated_at=long_ago)))
    await engine.database.write(lambda c: c.execute(update(schema.turns).values(at=long_ago)))
    await engine.chat("new", session_id=revived)

    await start(ledger())  # Each engine sweeps as it starts.
    async with asyncio.timeout(60):
        while await engine.database.read(lambda c: c.scalar(select(func.count(schema.turns.c.id)))) > 2:
            continue
    assert (await engine.stats())["total_sessions"] == 1
    assert [turn["message"] for turn in (await engine.trace(revived))["turns"]] == ["old", "new"]


async def test_sessions_do_not_pile_up_in_memory(start):
    engine = await start(ledger())
    for n in range(250):
        await engine.chat("first", request_id=f"a-long-request-id-{n}")
    gc.collect()
    alive = [turn for turn in gc.get_objects() if type(turn) is Turn and turn.settings is engine.settings]
    assert len(alive) <= 101  # The event loop keeps up to 100 cancelled timers, each with its context.
    assert (engine.locks._queues, engine.locks._holders) == ({}, set())


async def test_two_sessions_that_change_one_memory_both_win(engine, other):
    memory = (await engine.create_memory("ledger", {}))["memory_id"]
    await asyncio.gather(engine.chat("call me Kim", memory_id=memory), other.memory(memory, {"tone": "warm"}))
    assert (await engine.memory(memory))["values"] == {"tone": "warm", "nickname": "Kim"}
