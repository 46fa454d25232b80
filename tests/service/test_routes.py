import sqlite3
from contextlib import closing

import pytest

from tests.engine.desks import llm_only_desk, notes_desk
from tests.servers import OPERATOR, ROOT
from tests.service.talk import post, refusal, say, stream
from triage import Say
from triage.engine.sessions import database
from triage.testing.loopback import Refusal


async def test_a_session_is_read_back_and_erased_by_a_reset(http):
    session = (await say(http, "하나"))["session_id"]
    await say(http, "two", session, route="/api/")
    shown = (await http.get(f"/api/sessions/{session}")).json()
    assert [message["text"] for message in shown["messages"]] == [
        "하나",
        "Line 1: 하나",
        "two",
        "Line 2: two",
    ]
    assert (shown["desk"], shown["last_agent"], shown["message_count"]) == ("ledger", "keeper", 4)
    assert len((await http.get(f"/api/sessions/{session}/trace")).json()["turns"]) == 2

    reset = (await http.post("/api/reset", json={"session_id": session})).json()
    assert (reset["status"], reset["cleared_messages"]) == ("reset", 4)
    for route in (f"/api/sessions/{session}", f"/api/sessions/{session}/trace"):
        assert refusal(await http.get(route)) == (404, "unknown_session")
    assert (await say(http, "anew", reset["session_id"]))["message_count"] == 2


@pytest.mark.parametrize("body", [{"session_id": None}, {"session_id": ""}, {"sesion_id": "x"}, None, []])
async def test_a_slip_never_resets_everything(http, body):
    await say(http, "keep me")
    assert refusal(await http.post("/api/reset", json=body, headers=OPERATOR)) == (400, "invalid_input")
    cleared = (await http.post("/api/reset", json={}, headers=OPERATOR)).json()
    assert (cleared["cleared_sessions"], cleared["cleared_messages"]) == (1, 2)


@pytest.mark.parametrize("route", ["/api/chat", "/api/chat/stream"])
async def test_a_bad_message_gets_a_problem_that_names_the_cause(http, route):
    for fields, expected, cause in [
        ({"message": " \n"}, (400, "invalid_input"), "message: must not be empty"),
        ({"message": 5}, (400, "invalid_input"), "message:"),
        ({"message": "가" * 4001}, (400, "invalid_input"), "4000"),
        ({"request_id": "too short"}, (400, "invalid_input"), "request_id:"),
        ({"session_id": "made-up"}, (404, "unknown_session"), "No such session"),
        ({"memory_id": "made-up"}, (404, "unknown_memory"), "No such memory"),
        ({"desk": "casino"}, (404, "unknown_desk"), "there are ledger"),
    ]:
        response = await http.post(route, json={"message": "hello"} | fields)
        assert refusal(response) == expected
        assert cause in response.json()["detail"]
    assert (await http.get("/api/stats", headers=OPERATOR)).json()["total_sessions"] == 0


async def test_unknown_routes_and_bugs_are_problems_too(http):
    assert refusal(await http.get("/api/nowhere")) == (404, "not_found")
    assert refusal(await http.get("/api/chat")) == (405, "method_not_allowed")
    failed = await post(http, "please fail")
    assert refusal(failed) == (500, "internal_error")
    assert "please" not in failed.text


async def test_a_stream_tells_each_step_and_ends_with_the_reply(serve):
    http, request = await serve(notes_desk()), "a-request-id-of-some-length"
    *steps, (last, reply) = await stream(http, "note a\n\nevent: done", request_id=request)
    assert steps == [
        ("handoff", {"from": "front_desk", "to": "clerk"}),
        ("tool", {"agent": "clerk", "name": "note"}),
        ("delta", {"text": "1 noted"}),
    ]
    assert (last, reply) == ("done", await say(http, "note a\n\nevent: done", request_id=request))
    repeat = await stream(http, "note a\n\nevent: done", request_id=request)
    assert repeat == [("delta", {"text": "1 noted"}), ("done", reply)]


async def test_a_stream_that_fails_ends_with_an_error_event(http):
    events = await stream(http, "fail")
    assert [name for name, _ in events] == ["handoff", "error"]
    assert events[-1][1]["code"] == "internal_error"


async def test_a_memory_is_made_used_changed_and_erased(http):
    made = (await http.post("/api/memory", json={"values": {"tone": "warm"}})).json()
    memory, route = made["memory_id"], f"/api/memory/{made['memory_id']}"
    session = (await say(http, "call me Kim", memory_id=memory))["session_id"]
    assert (await http.get(route)).json()["values"] == {"tone": "warm", "nickname": "Kim"}
    for values in ({"age": 3}, {"tone": []}):
        assert refusal(await http.patch(route, json={"values": values})) == (400, "invalid_input")
    assert (await http.patch(route, json={"values": {"nickname": None}})).json()["values"] == {"tone": "warm"}

    assert (await http.delete(route)).json() == {"status": "erased"}
    for response in (await http.get(route), await http.delete(route)):
        assert refusal(response) == (404, "unknown_memory")
    assert (await say(http, "still here", session))["memory_id"] is None


async def test_provider_faults_are_mended_or_degrade_the_turn(serve, provider):
    http = await serve(provider=provider)
    session = (await say(http, "ask how it began"))["session_id"]
    provider.chains.clear()
    provider.queue = [Refusal(429, "rate_limit_exceeded", retry_after=0.01)]
    assert not (await say(http, "ask after a lost chain", session))["degraded"]
    provider.queue = [Refusal(429, "insufficient_quota", in_stream=True)]
    assert (await stream(http, "ask without quota", session))[-1][1]["degraded"]
    provider.queue = [Refusal(400, "invalid_value", "previous_response_id"), Say("Chained again.")]
    assert (await say(http, "ask with a foreign id", session))["previous_response_id"]
    assert provider.requests[-1].user_messages[0] == "ask how it began"


async def test_requests_have_what_llama_cpp_needs(serve, provider):
    http = await serve(provider=provider)
    await say(http, "ask", (await say(http, "a routine's turn"))["session_id"])
    answers = [item for item in provider.requests[-1].body["input"] if item.get("role") == "assistant"]
    assert [answer["type"] for answer in answers] == ["message"]
    await stream(await serve(provider=provider, model_api="chat"), "ask")
    assert provider.requests[-1].body["stream_options"] == {"include_usage": True}


async def test_a_desk_that_needs_an_llm_answers_503_without_one(serve, provider):
    provider.queue = [Refusal(429, "insufficient_quota")]
    http = await serve(llm_only_desk(), provider=provider)
    assert refusal(await post(http, "hello")) == (503, "provider_unavailable")
    assert refusal(await post(await serve(llm_only_desk()), "hello")) == (503, "llm_required")
    assert (await http.get("/api/stats", headers=OPERATOR)).json()["total_sessions"] == 0


async def test_a_locked_store_gives_503_until_it_is_free(http, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    with closing(sqlite3.connect("triage.db", isolation_level=None)) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        for response in (await post(http, "hello"), await http.get("/healthz")):
            assert refusal(response) == (503, "store_unavailable")
    assert (await say(http, "hello"))["message_count"] == 2


async def test_every_route_is_documented(http):
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    paths = (await http.get("/openapi.json")).json()["paths"]
    routes = [f"`{method.upper()} {path}`" for path, methods in paths.items() for method in methods]
    assert [route for route in routes if route not in page] == []


async def test_metrics_count_turns_and_hold_no_id(http):
    session = (await say(http, "hello"))["session_id"]
    await http.get(f"/api/sessions/{session}")
    await http.get(f"/api/{session}")
    metrics = (await http.get("/metrics", headers=OPERATOR)).text
    assert 'triage_turns_total{agent="keeper",degraded="false"} 1.0' in metrics
    assert 'triage_request_seconds_count{route="/api/sessions/{session_id}",status="200"} 1.0' in metrics
    assert session[:8] not in metrics
