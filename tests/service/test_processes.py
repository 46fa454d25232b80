"""What only real processes and sockets can show."""

import asyncio
import os
import signal
import socket
import sqlite3
from contextlib import ExitStack, closing, suppress

import httpx2
import pytest

from tests.servers import OPERATOR, ROOT, Server
from tests.service.talk import post, refusal, say
from tests.sessions.desks.ledger import Gate, until
from triage.engine.sessions import locks

DESKS = ROOT / "tests/sessions/desks"


@pytest.fixture(params=["sqlite", "postgresql"])
def pair(request, tmp_path, provider):
    """Two servers that start together on one empty database."""
    settings = {"desks": DESKS, "provider": provider}
    if request.param == "postgresql":
        settings["database_url"] = request.getfixturevalue("new_postgres_database")()
    with ExitStack() as stack:
        servers = [stack.push(Server(tmp_path, **settings).launch()) for _ in range(2)]
        yield [server.wait_until_ready() for server in servers]


async def begin(http, message="first"):
    return (await say(http, message, desk="ledger"))["session_id"]


async def hold(http, session, then="", **fields):
    gate = Gate()
    task = asyncio.create_task(post(http, gate.message + then, session, **fields))
    await gate.reached()
    return gate, task


async def lines(http, session):
    return (await http.get(f"/api/sessions/{session}")).json()["state"]["lines"]


# Starting a server is what costs, so each test below walks one set of servers through several rules.


async def test_two_servers_share_sessions_and_outlive_each_other(pair, provider):
    async with pair[0].client() as one, pair[1].client() as two:
        await sessions_never_mix(one, two)
        await racing_messages_all_reach_the_chain(one, two, provider)
        await a_repeat_on_the_other_server_runs_once(one, two)
        await a_reset_on_the_other_server_wins(one, two)
        await a_holder_that_was_frozen_cannot_commit(pair[0], one, two)
        await a_killed_server_loses_no_answered_turn_and_frees_its_lock(pair[0], one, two)
        await a_shutdown_lets_running_turns_finish(pair[1], two)


async def sessions_never_mix(*clients):
    async def talk(user):
        messages, session = [f"user {user} turn {turn}" for turn in range(3)], None
        for turn, message in enumerate(messages):
            reply = await say(clients[(user + turn) % 2], message, session, desk="ledger")
            session = reply["session_id"]
        assert reply["state"]["lines"] == messages

    await asyncio.gather(*map(talk, range(30)))


async def racing_messages_all_reach_the_chain(one, two, provider):
    session = await begin(one, "ask first")
    await asyncio.gather(*(say([one, two][n % 2], f"ask {n}", session) for n in range(10)))
    assert len(provider.requests[-1].user_messages) == 11
    assert provider.requests[-1].user_messages == await lines(two, session)


async def a_repeat_on_the_other_server_runs_once(one, two):
    fields = {"desk": "ledger", "request_id": "a-request-id-of-some-length"}
    gate, first = await hold(one, None, **fields)
    repeats = [asyncio.create_task(say(http, gate.message, **fields)) for http in (one, two, two)]
    while (await two.get("/api/stats", headers=OPERATOR)).json()["turns_in_flight"] < 2:
        continue
    gate.open()
    assert await asyncio.gather(*repeats) == [(await first).json()] * 3
    assert gate.passes == 1


async def a_reset_on_the_other_server_wins(one, two):
    session = await begin(one)
    gate, running = await hold(one, session)
    assert (await two.post("/api/reset", json={"session_id": session})).is_success
    gate.open()
    assert refusal(await running) == (404, "unknown_session")


async def a_holder_that_was_frozen_cannot_commit(server, one, two):
    session = await begin(one)
    gate, stale = await hold(one, session)
    while True:
        os.kill(server.pid, signal.SIGSTOP)
        if (await post(two, "took over", session)).is_success:
            break
        os.kill(server.pid, signal.SIGCONT)  # It froze in the middle of a write, with SQLite's own lock.
        await one.get("/healthz")
    gate.open()
    os.kill(server.pid, signal.SIGCONT)
    assert refusal(await stale) == (409, "lock_lost")
    assert await lines(one, session) == ["first", "took over"]


async def a_killed_server_loses_no_answered_turn_and_frees_its_lock(server, one, two):
    session = await begin(one)
    _, doomed = await hold(one, session)
    answered = await begin(one, "answered")
    server.kill()
    with pytest.raises(httpx2.TransportError):
        await doomed
    assert await lines(two, answered) == ["answered"]
    assert (await say(two, "after", session))["state"]["lines"] == ["first", "after"]
    assert locks.LEASE_SECONDS < 5


async def a_shutdown_lets_running_turns_finish(server, http):
    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) != 0

    gate, running = await hold(http, await begin(http))
    server.process.terminate()
    await until(is_closed)
    gate.open()
    assert (await running).json()["state"]["lines"] == ["first", gate.message]
    await until(lambda: server.process.poll() is not None)


async def test_one_server_from_its_first_start_to_a_refused_one(tmp_path):
    with Server(tmp_path, desks=DESKS, operator_token=None, OPEN_API_KEY="a-slip") as server:
        async with server.client() as http:
            await the_start_names_the_model_the_token_and_the_slip(server, http)
            for route in ("/api/chat", "/api/chat/stream"):
                await a_client_that_leaves_finds_its_turn_stored_once(http, route)
            await the_log_holds_no_text_and_no_whole_id(server, http)
    with closing(sqlite3.connect(tmp_path / "triage.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with server.launch().http:
        assert server.process.wait(120) == 2
    assert server.log.splitlines()[-1].startswith("Error: The database's schema (9999) is newer")


async def the_start_names_the_model_the_token_and_the_slip(server, http):
    slip, model, token, address = server.log.splitlines()[:4]
    assert "called OPENAI_API_KEY" in slip
    assert model.startswith("Model: builtin")
    assert address == f"Serving on http://127.0.0.1:{server.port}"
    assert (await http.get("/api/stats", headers={"Authorization": f"Bearer {token.split()[-1]}"})).is_success


async def leave(task):
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


async def a_client_that_leaves_finds_its_turn_stored_once(http, route):
    session, request = await begin(http), f"a-request-id-for-{route}"
    gate, running = await hold(http, session, route=route, request_id=request)
    await leave(running)
    await http.get("/healthz")
    gate.open()
    assert (await say(http, gate.message, session, request_id=request))["message_count"] == 4
    assert (await say(http, "next", session))["state"]["lines"] == ["first", gate.message, "next"]
    assert gate.passes == 1


async def the_log_holds_no_text_and_no_whole_id(server, http):
    reply = await say(http, "call me Rumpelstiltskin", desk="ledger", request_id="Rumpelstiltskin's request")
    session, memory = reply["session_id"], reply["memory_id"]
    for path in (f"/api/sessions/{session}", f"/api/memory/{memory}", f"/{session}?q=Rumpelstiltskin"):
        await http.get(path)
    await post(http, "hello", desk="Rumpelstiltskin")
    gate, running = await hold(http, session, " Rumpelstiltskin fail", route="/api/chat/stream")
    await leave(running)
    gate.open()
    assert refusal(await post(http, "Rumpelstiltskin fail", session)) == (500, "internal_error")

    await until(lambda: sum(line.get("error", "").endswith("RuntimeError") for line in server.records) == 2)
    assert not [secret for secret in ("Rumpelstiltskin", session, memory) if secret in server.log]
    assert {"/api/chat", session[:8], 200} <= {value for line in server.records for value in line.values()}
    assert len(server.records) == len(server.log.splitlines()) - 4


async def test_two_workers_share_sessions_and_metrics(tmp_path, provider):
    with Server(tmp_path, workers=2, desks=DESKS, provider=provider) as server:
        async with server.client() as one, server.client() as two:
            await sessions_never_mix(one, two)
            await racing_messages_all_reach_the_chain(one, two, provider)
        metrics = server.http.get("/metrics", headers=OPERATOR).text
    assert 'triage_turns_total{agent="keeper",degraded="false"} 101.0' in metrics
