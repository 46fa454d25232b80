import asyncio

import pytest

from tests.sessions.desks.ledger import ledger
from triage import Settings
from triage.engine.sessions import one_writer
from triage.engine.sessions.one_writer import OneWriter


async def test_a_hosted_postgresql_url_is_taken_as_it_is_given(new_postgres_database, start):
    url = f"{new_postgres_database()}?connect_timeout=10&channel_binding=prefer&application_name=triage"
    assert (await (await start(ledger(), database_url=url)).chat("first")).state == {"lines": ["first"]}


@pytest.mark.skipif(not one_writer.IS_NEEDED, reason="this SQLite has no such race")
async def test_an_old_sqlite_waits_for_another_processes_whole_commit(start, tmp_path):
    engine = await start(ledger(), database_url=Settings().database_url)
    other = OneWriter(tmp_path / "triage.db")
    with other.held():
        turn = asyncio.create_task(engine.chat("first"))
        await asyncio.sleep(0.05)
        assert not turn.done()
    other.close()
    assert (await turn).message_count == 2
