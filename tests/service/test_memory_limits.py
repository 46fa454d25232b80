import json
import sqlite3
from contextlib import closing

import pytest

from tests.servers import OPERATOR
from tests.service.talk import refusal, say
from triage.desks.tickets import build


def schema(depth):
    return {"total": json.loads("[" * (depth - 1) + "]" * (depth - 1))}


@pytest.mark.parametrize(
    ("largest", "too_large", "cause"),
    [
        (schema(10), schema(11), "nested at most 10 deep"),
        ({"total": "가" * 3_987}, {"total": "가" * 3_988}, "at most 4,000 characters"),
    ],
)
async def test_a_new_value_past_a_limit_is_refused_and_changes_nothing(serve, largest, too_large, cause):
    http = await serve(build())
    made = (await http.post("/api/memory", json={"values": {"output_schema": largest}})).json()
    route = f"/api/memory/{made['memory_id']}"
    response = await http.patch(route, json={"values": {"output_schema": too_large}})
    assert refusal(response) == (400, "invalid_input")
    assert response.json()["detail"] == f"values.output_schema: must be {cause}"
    assert (await http.get(route)).json() == made


@pytest.mark.parametrize("old", [schema(199), {"total": "가" * 20_000}], ids=["deep", "long"])
async def test_a_value_from_before_the_limits_opens_and_breaks_no_route(serve, old):
    http = await serve(build())
    memory = (await http.post("/api/memory", json={})).json()["memory_id"]
    with closing(sqlite3.connect("triage.db")) as database, database:
        database.execute("UPDATE memories SET content = ?", [json.dumps({"output_schema": old})])

    changed = await http.patch(f"/api/memory/{memory}", json={"values": {"priority_rule": "로그인 > 환불"}})
    assert changed.json()["values"]["output_schema"] == old
    reply = await say(http, "환불 2건", memory_id=memory)
    assert reply["data"] == {"total": 2}
    session, handle = reply["session_id"], reply["session_id"][:16]
    for route in (
        *(f"traces{end}" for end in ("", "/summary", f"/{handle}", f"/{handle}/replay")),
        *(f"sessions/{session}{end}" for end in ("", "/trace")),
    ):
        assert (await http.get(f"/api/{route}", headers=OPERATOR)).status_code == 200, route
