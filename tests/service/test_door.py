import asyncio

import httpx2
import pytest

from service import door
from service.app import create_app
from tests.engine.desks import notes_desk
from tests.servers import OPERATOR, OPERATOR_TOKEN
from tests.service.talk import post, refusal, say
from tests.sessions.desks.ledger import Gate, ledger

JSON = {"Content-Type": "application/json"}


async def test_bodies_that_are_not_plain_json_are_refused(http):
    for body in [
        b'{"message": "hi"',
        b'{"message": "\\ud800"}',
        b'{"message": "\xed\xa0\x80"}',
        b'{"message": "hi", "x": NaN}',
        b'{"message": "hi", "x": ' + b"9" * 10_000 + b"}",
        b'{"message": "hi", "x": ' + b"[" * 20_000 + b"]" * 20_000 + b"}",
        '{"message": "안녕"}'.encode("cp949"),
    ]:
        assert refusal(await http.post("/api/chat", content=body, headers=JSON)) == (400, "invalid_json")
    assert "Content-Type" in (await http.post("/api/chat", data={"message": "hi"})).json()["detail"]


async def test_nul_is_refused_but_talk_about_it_is_not(http):
    assert refusal(await post(http, "a\0b")) == (400, "invalid_input")
    assert refusal(await http.post("/api/memory", json={"values": {"tone": "\\\0"}})) == (
        400,
        "invalid_input",
    )
    assert refusal(await http.get("/api/sessions/a%00b")) == (400, "invalid_input")
    assert (await say(http, "\\u0000 😀"))["answer"] == "Line 1: \\u0000 😀"


async def test_the_longest_message_fits_and_a_larger_body_is_not_read(http):
    async def endless():
        while True:
            yield b" " * 1024

    longest = b'{"message": "' + b"\\ud83d\\ude00" * 4000 + b'"}'
    assert (await http.post("/api/chat", content=longest, headers=JSON)).status_code == 200
    for body in (b" " * (door.MAX_BODY_BYTES + 1), endless()):
        assert refusal(await http.post("/api/chat", content=body, headers=JSON)) == (413, "too_large")


async def test_a_stalled_upload_is_given_up_on(http, monkeypatch):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(door, "BODY_SECONDS", 0.01)
    assert refusal(await http.post("/api/chat", content=stalled(), headers=JSON)) == (408, "too_slow")


async def test_a_client_that_is_too_fast_is_told_when_to_return(serve):
    http = await serve(rate_limit=2)
    responses = [await http.get("/api/desks") for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert refusal(responses[-1]) == (429, "rate_limited")
    assert 0 < int(responses[-1].headers["retry-after"]) <= 60
    assert (await http.get("/healthz")).json() == {"status": "ok", "model": "builtin"}


def test_the_rate_is_counted_for_each_client_and_forgotten_after_a_minute():
    limit = door.RateLimit(1)
    calls = [("a", 0), ("a", 20), ("b", 20), ("a", 60), ("c", 200)]
    assert [limit.seconds_to_wait(*call) for call in calls] == [0, 40, 0, 0, 0]
    assert list(limit._windows) == ["c"]


async def test_a_full_session_is_refused_but_still_repeats_its_replies(serve):
    http, request = await serve(max_turns=1), "a-request-id-of-some-length"
    reply = await say(http, "only", request_id=request)
    assert refusal(await post(http, "more", reply["session_id"])) == (400, "session_full")
    assert await say(http, "only", request_id=request) == reply


async def test_turns_past_the_limit_in_flight_are_refused_without_waiting(serve):
    http, gate = await serve(max_in_flight=1), Gate()
    running = asyncio.create_task(say(http, gate.message))
    await gate.reached()
    assert refusal(await post(http, "me too")) == (503, "overloaded")
    gate.open()
    await running
    await say(http, "me too")


@pytest.mark.parametrize("token", [OPERATOR_TOKEN, None])
async def test_operator_routes_need_the_operators_token(serve, token):
    http = await serve(operator_token=token)
    routes = [("GET", "/api/stats", None), ("GET", "/metrics", None), ("POST", "/api/reset", {})]
    wrong = [b"", b"Bearer ", b"Bearer None", b"Bearer \xff\xfe", f"Basic {OPERATOR_TOKEN}".encode()]
    for method, route, body in routes:
        for offered in [*wrong, f"Bearer {OPERATOR_TOKEN[:-1]}".encode()]:
            response = await http.request(method, route, json=body, headers={b"Authorization": offered})
            assert refusal(response) == (401, "unauthorized")
        response = await http.request(method, route, json=body, headers=OPERATOR)
        assert response.status_code == (200 if token else 401)


async def test_an_api_key_closes_every_api_route_and_opens_no_operator_route(serve):
    http, key = await serve(api_key="the-key"), {"Authorization": "Bearer the-key"}
    paths = (await http.get("/openapi.json", headers=key)).json()["paths"]
    for path in {*paths, "/api/", "/openapi.json", "/added-later", "/static"} - {"/healthz"}:
        for method in ("GET", "POST"):
            assert refusal(await http.request(method, path)) == (401, "api_key_required")
    for headers in (key, {"X-API-Key": "the-key"}, OPERATOR):
        assert (await http.get("/api/desks", headers=headers)).status_code == 200
    assert refusal(await http.get("/api/stats", headers=key)) == (401, "unauthorized")
    for path in ("/healthz", "/", "/embed", "/operator", "/widget.js", "/static/base.css"):
        assert (await http.get(path)).status_code == 200


async def test_cors_is_off_until_an_origin_is_named(serve):
    async def allows(http, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        responses = [
            await http.request(method, "/api/chat", headers=headers) for method in ("OPTIONS", "POST")
        ]
        return [response.headers.get("access-control-allow-origin") == origin for response in responses]

    named = await serve(cors_origins="https://a.example, https://b.example", api_key="the-key")
    assert await allows(await serve(), "https://b.example") == [False, False]
    assert await allows(named, "https://b.example") == [True, True]
    assert await allows(named, "https://c.example") == [False, False]


async def test_replies_are_not_cached_sniffed_or_framed(http):
    headers = (await post(http, "hello")).headers
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")
    assert "frame-ancestors 'none'" in headers["content-security-policy"]


async def test_a_path_that_is_not_on_the_open_list_is_rate_limited(serve):
    http = await serve(rate_limit=1)
    assert [(await http.get("/added-later")).status_code for _ in range(2)] == [404, 429]


async def test_the_operator_is_not_counted_but_wrong_guesses_close_the_address(serve):
    http = await serve(rate_limit=2)
    offers = [OPERATOR] * 3 + [{"Authorization": "Bearer guess"}] * 2 + [OPERATOR]
    statuses = [(await http.get("/api/stats", headers=offer)).status_code for offer in offers]
    assert statuses == [200, 200, 200, 401, 401, 429]


async def test_only_the_embedded_page_may_be_framed_and_only_by_the_named_sites(serve):
    async def ancestors(http, path):
        return (await http.get(path)).headers["content-security-policy"].partition("frame-ancestors ")[2]

    named = await serve(embed_origins="https://a.example, http://b.example:8080")
    assert await ancestors(named, "/embed") == "https://a.example http://b.example:8080"
    for http, path in [(named, "/"), (named, "/operator"), (await serve(), "/embed")]:
        assert await ancestors(http, path) == "'none'"


async def test_static_files_are_compressed_and_revalidated(http):
    first = (await http.get("/static/base.css")).headers
    assert (first["content-encoding"], first["cache-control"]) == ("gzip", "no-cache")
    assert (await http.get("/static/base.css", headers={"If-None-Match": first["etag"]})).status_code == 304


async def test_a_bug_is_logged_and_answered_without_reaching_the_server(start, caplog):
    """The server would close the connection, and so reset the client's next request."""
    transport = httpx2.ASGITransport(create_app(await start(ledger())), raise_app_exceptions=True)
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
        failed = await post(http, "please fail")
    assert refusal(failed) == (500, "internal_error")
    assert "nothing" not in failed.text and failed.headers["cache-control"] == "no-store"
    assert [record.message for record in caplog.records if record.exc_info] == ["A request failed"]


async def test_a_trace_shows_what_tools_were_given_only_to_the_operator(serve):
    http = await serve(notes_desk())
    route = f"/api/sessions/{(await say(http, 'note a'))['session_id']}/trace"
    [turn] = (await http.get(route)).json()["turns"]
    assert turn.keys() == {"at", "message", "answer", "agent", "handoffs", "steps", "flags"}
    assert {tuple(step) for step in turn["steps"]} == {("kind", "name", "ms")}
    assert "arguments" in (await http.get(route, headers=OPERATOR)).text
