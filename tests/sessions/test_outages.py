"""A store that fails gives `Unavailable` in bounded time, never a false success, and then recovers."""

import asyncio
import sqlite3
from contextlib import closing, suppress

import pytest
from sqlalchemy import make_url

from tests.servers import free_port
from tests.sessions.desks.ledger import Gate, ledger
from triage import ConfigError, Unavailable
from triage.engine.sessions import database, locks


class Relay:
    """Stands for the network between an engine and PostgreSQL."""

    def __init__(self, url):
        self.target, self.port = make_url(url), free_port()
        self.url = self.target.set(port=self.port).render_as_string()
        self.flowing, self.writers, self.server = asyncio.Event(), [], None

    async def mend(self):
        self.server = self.server or await asyncio.start_server(self._relay, "127.0.0.1", self.port)
        self.flowing.set()

    async def freeze(self):
        self.flowing.clear()

    async def cut(self):
        self.server.close()
        self.server = None
        self.flowing.set()
        for writer in self.writers:
            writer.close()

    async def _relay(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target.port)
        self.writers += [writer, far_writer]
        await asyncio.gather(self._pipe(reader, far_writer), self._pipe(far_reader, writer))

    async def _pipe(self, reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65_536):
                await self.flowing.wait()
                writer.write(data)


@pytest.fixture(autouse=True)
def short_leases(monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.2)


@pytest.fixture
async def relay(new_postgres_database):
    relay = Relay(new_postgres_database())
    await relay.mend()
    yield relay
    await relay.cut()


@pytest.fixture
def survives(monkeypatch):
    async def survives(engine, fail, mend):
        session, gate = (await engine.chat("first")).session_id, Gate()
        running = asyncio.create_task(engine.chat(gate.message, session_id=session))
        await gate.reached()
        await fail()
        with monkeypatch.context() as patch:
            patch.setattr(database, "PATIENCE", 0.2)
            gate.open()
            attempts = [running, engine.chat("lost", session_id=session), engine.check_store()]
            attempts += [engine.reset(session), *(engine.chat("new") for _ in range(12))]
            errors = await asyncio.wait_for(asyncio.gather(*attempts, return_exceptions=True), 60)
        assert {(type(error), error.code) for error in errors} == {(Unavailable, "store_unavailable")}
        await mend()
        assert (await engine.chat("again", session_id=session)).state == {"lines": ["first", "again"]}
        assert (await engine.stats())["total_sessions"] == 1

    return survives


async def test_a_locked_sqlite_file(start, survives):
    engine = await start(ledger())
    with closing(sqlite3.connect("triage.db", isolation_level=None, check_same_thread=False)) as rival:
        await survives(
            engine,
            lambda: asyncio.to_thread(rival.execute, "BEGIN EXCLUSIVE"),
            lambda: asyncio.to_thread(rival.execute, "ROLLBACK"),
        )


async def test_a_full_sqlite_file(start):
    engine = await start(ledger())
    session = (await engine.chat("first")).session_id
    await engine.database.write(lambda c: c.exec_driver_sql("PRAGMA max_page_count = 1").all())
    with pytest.raises(Unavailable, match="full"):
        await engine.chat("가" * 4000, session_id=session)
    await engine.database.write(lambda c: c.exec_driver_sql("PRAGMA max_page_count = 100000").all())
    assert (await engine.chat("again", session_id=session)).state == {"lines": ["first", "again"]}


@pytest.mark.parametrize("failure", ["cut", "freeze"])
async def test_an_unreachable_or_frozen_postgresql(relay, start, survives, failure):
    await survives(await start(ledger(), database_url=relay.url), getattr(relay, failure), relay.mend)


async def test_postgresql_freezing_inside_a_transaction(relay, start, monkeypatch):
    def work(connection):
        connection.exec_driver_sql("DELETE FROM sessions")
        relay.flowing.clear()

    engine = await start(ledger(), database_url=relay.url)
    await engine.chat("first")
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(database, "PATIENCE", 0.2)
        await asyncio.wait_for(engine.database.write(work), 60)
    await relay.mend()
    await engine.check_store()


async def test_locked_postgresql_tables(new_postgres_database, start, survives):
    import asyncpg

    url = new_postgres_database()
    engine, rival = await start(ledger(), database_url=url), await asyncpg.connect(url)
    await survives(engine, lambda: rival.execute("BEGIN; LOCK sessions, locks"), rival.close)


async def test_a_restart_of_postgresql_between_turns_goes_unnoticed(relay, start):
    engine = await start(ledger(), database_url=relay.url)
    session = (await engine.chat("first")).session_id
    await relay.cut()
    await relay.mend()
    assert (await engine.chat("second", session_id=session)).message_count == 4


async def test_a_store_that_cannot_be_opened_is_named_at_start(start, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, and left alone" * 10)
    with pytest.raises(Unavailable, match="not a database"):
        await start(ledger(), database_url="sqlite:///notes.txt")
    with pytest.raises(ConfigError, match="TRIAGE_DATABASE_URL"):
        await start(ledger(), database_url="sqlite:///notes.txt/triage.db")
    assert (tmp_path / "notes.txt").read_text() == "not a database, and left alone" * 10
