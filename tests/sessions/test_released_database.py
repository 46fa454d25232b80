"""`database-0001.json` holds the rows that the first release wrote, and its provider's chains."""

import json
import time
from pathlib import Path

import pytest
from alembic import command, config
from sqlalchemy import MetaData, insert

from triage import Busy, Settings, load_desks
from triage.engine.sessions.database import connect

RELEASED = json.loads(Path(__file__).with_name("database-0001.json").read_text(encoding="utf-8"))
(SESSION,), TURNS, (MEMORY,) = RELEASED["tables"].values()


def write_as_released(connection):
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "triage.engine.sessions:migrations")
    command.upgrade(settings, "0001")
    schema = MetaData()
    schema.reflect(connection)
    connection.execute(insert(schema.tables["sessions"]), SESSION | {"updated_at": time.time()})
    connection.execute(insert(schema.tables["memories"]), MEMORY)
    for turn in TURNS:
        connection.execute(insert(schema.tables["turns"]), {k: v for k, v in turn.items() if k != "id"})


@pytest.fixture
async def upgraded(store, start, provider):
    database = connect(Settings().database_url)
    await database.write(write_as_released)
    await database.close()
    provider.chains |= RELEASED["chains"]
    return await start(load_desks(Settings())["parking"], provider=provider)


async def test_all_that_was_stored_still_answers(upgraded):
    said = [text for turn in TURNS for text in (turn["message"], turn["reply"]["answer"])]
    assert [each["text"] for each in (await upgraded.session(SESSION["id"]))["messages"]] == said
    traced = (await upgraded.trace(SESSION["id"]))["turns"]
    assert [turn["steps"] for turn in traced] == [turn["trace"]["steps"] for turn in TURNS]
    assert (await upgraded.memory(MEMORY["id"]))["values"] == {"max_accounts": 2}
    repeat = await upgraded.chat("네", session_id=SESSION["id"], request_id="a-request-from-the-release")
    assert (repeat.answer, repeat.message_count) == (said[-1], 6)


async def test_an_interview_goes_on_and_so_does_its_chain(upgraded, provider):
    asked = TURNS[-1]["reply"]["question"]["id"]
    with pytest.raises(Busy, match="no longer open"):
        await upgraded.chat("네", session_id=SESSION["id"], question_id="another")
    reply = await upgraded.chat("네", session_id=SESSION["id"], question_id=asked)
    assert reply.state["answers"] == SESSION["state"]["answers"] | {asked: "yes"}
    assert [reply.state[name] for name in ("amount", "months", "max_accounts")] == [30_000_000, 6, 2]

    await upgraded.chat("그런데 제 사정을 좀 더 들어 보실래요", session_id=SESSION["id"])
    seen = provider.requests[0]
    assert seen.body["previous_response_id"] == SESSION["previous_response_id"]
    assert seen.user_messages[:4] == [turn["message"] for turn in TURNS] + ["네"]
    assert provider.rejected == []
