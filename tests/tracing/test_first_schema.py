"""Traces that were stored under schema 0001 can be reviewed."""

import json
import os
import time

import pytest
from alembic import command, config
from sqlalchemy import text

from triage.engine.sessions.database import connect
from triage.engine.sessions.finding import Filter
from triage.engine.tracing import review

DEEP = json.loads("[" * 198 + "]" * 198)
QUESTION = {"id": "size", "text": "Which size?", "choices": []}
INSERT = text(
    "INSERT INTO turns (session_id, desk, at, flagged, message, reply, trace) "
    "VALUES (:id, 'shop', :at, false, :message, :reply, :trace)"
)


def store_turns(connection):
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "triage.engine.sessions:migrations")
    command.upgrade(settings, "0001")
    steps = [{"kind": "step", "name": "load_memory", "data": {"note": DEEP}}]
    trace = {"agent": "sales", "handoffs": [{"from": "front", "to": "sales"}], "steps": steps, "flags": []}
    reply = {"answer": "Well.", "agent": "sales", "message_count": 2, "ai_generated": False, "facts": []}
    for letter, message, fields in (
        ("a", "A Shirt", {"question": QUESTION, "data": None}),
        ("b", "a quote", {"question": None, "data": {"price": 1}}),
        ("c", "a crash", None),
    ):
        row = {"id": letter * 32, "at": time.time(), "message": message}
        row["reply"] = json.dumps(reply | fields) if fields else None
        row["trace"] = json.dumps(trace if fields else trace | {"flags": ["failed"], "error": "KeyError"})
        connection.execute(INSERT, row)


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_they_are_listed_searched_and_summed_up_however_deeply_nested(store, request):
    url = os.environ["TRIAGE_DATABASE_URL"]
    if store == "postgresql":
        url = request.getfixturevalue("new_postgres_database")()
    old = connect(url)
    await old.write(store_turns)
    await old.close()

    async with review.opened(url) as database:
        listed = (await review.page(database, Filter(), 9))["sessions"]
        assert [(each["ending"], each["question"]) for each in listed] == [
            ("stuck", None),
            ("result", None),
            ("question", "size"),
        ]
        assert (await review.page(database, Filter(search="shirt"), 9))["total"] == 1
        assert (await review.summary(database, Filter()))["flags"] == {"failed": 1}
        assert (await review.session(database, "aaaa"))["turns"][0]["steps"][0]["data"] == {"note": DEEP}
