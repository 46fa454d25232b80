import pytest

from tests.servers import OPERATOR
from tests.service.talk import post, refusal, say, stream
from triage import Desk, Say, Specialist

KEY = {"Authorization": "Bearer the-key"}


async def sign_in(http, user, headers=KEY):
    response = await http.post("/api/sessions", json={"user": user}, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()["session_id"]


async def test_the_desk_reads_the_user_whom_the_backend_named(serve):
    greeter = Specialist(key="greeter", instructions="", routine=lambda turn: Say(str(dict(turn.user))))
    http = await serve(Desk(key="greeting", title="Greeting", agents=[greeter]))
    session = await sign_in(http, {"id": 7, "plan": "gold"}, OPERATOR)
    assert (await say(http, "I am 8", session, user={"id": 8}))["answer"] == "{'id': 7, 'plan': 'gold'}"


async def test_users_routes_need_a_key_even_while_the_api_is_open(http):
    for headers in ({}, KEY):
        started = await http.post("/api/sessions", json={"user": {"id": "kim"}}, headers=headers)
        erased = await http.delete("/api/users/kim", headers=headers)
        assert refusal(started) == refusal(erased) == (401, "unauthorized")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"user": {}}, "user.id"),
        ({"user": {"id": ""}}, "user.id"),
        ({"user": {"id": True}}, "user.id"),
        ({"usr": {"id": "kim"}}, "usr"),
        ({"user": {"id": "kim", "notes": "x" * 4_000}}, "4,000 characters"),
    ],
)
async def test_a_bad_user_is_refused_by_name(http, body, cause):
    response = await http.post("/api/sessions", json=body, headers=OPERATOR)
    assert refusal(response) == (400, "invalid_input") and cause in response.json()["detail"]


async def test_a_known_users_session_id_opens_its_own_routes(serve):
    http = await serve(api_key="the-key")
    session = await sign_in(http, {"id": "kim"})
    await say(http, "one", session)
    assert (await stream(http, "two", session))[-1][0] == "done"
    for route in ("", "/trace", "/desk", "/parking/products", "/parking/ranking?amount=1000000&months=6"):
        assert (await http.get(f"/api/sessions/{session}{route}")).status_code == 200
    rating = {"session_id": session, "message_count": 2, "helpful": True}
    assert (await http.post("/api/feedback", json=rating)).status_code == 200
    fresh = (await http.post("/api/reset", json={"session_id": session})).json()["session_id"]
    assert (await say(http, "anew", fresh))["message_count"] == 2


async def test_it_opens_nothing_else(serve):
    http = await serve(api_key="the-key")
    known, anonymous = await sign_in(http, {"id": "kim"}), await sign_in(http, None)
    http.headers["X-Session-Id"] = known
    named = {"session_id": known}
    for response in [
        await post(http, "a new session"),
        await post(http, "another session", anonymous),
        await post(http, "no session", "made-up"),
        await http.request("GET", f"/api/sessions/{anonymous}", json=named),
        await http.post("/api/reset", json={}),
        await http.post("/api/memory", json=named),
        await http.post("/api/sessions", json=named),
        await http.request("DELETE", "/api/users/kim", json=named),
        await http.get("/api/desks", params=named),
    ]:
        assert refusal(response) == (401, "api_key_required")


async def test_one_call_erases_a_users_sessions_and_memories_and_no_one_elses(serve):
    http = await serve(api_key="the-key")
    sessions = [await sign_in(http, {"id": name}) for name in ("shop/김", "shop/김", "lee")]
    memory = (await say(http, "call me Kim", sessions[0]))["memory_id"]
    http.headers.update(KEY)
    erased = (await http.delete("/api/users/shop%2F김")).json()
    assert erased == {"status": "erased", "sessions": 2, "memories": 1}
    assert [(await http.get(f"/api/sessions/{each}")).status_code for each in sessions] == [404, 404, 200]
    assert refusal(await http.get(f"/api/memory/{memory}")) == (404, "unknown_memory")
