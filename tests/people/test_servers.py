"""The inbox, the event streams and ratings, over HTTP on real servers."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event

import httpx2
import pytest

from tests.servers import OPERATOR, Server, wait_for

ASKING = "I want to talk to a human"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("people"), staffed="on") as server:
        yield server


def say(server, message, session_id=None, **fields):
    body = {"message": message, "session_id": session_id, "desk": "clinic", **fields}
    return server.http.post("/api/chat", json=body).raise_for_status().json()


def messages_in(response):
    for line in response.iter_lines():
        if line.startswith("data:") and "n" in (data := json.loads(line.removeprefix("data:"))):
            yield data


def test_the_inbox_needs_the_token_and_nothing_an_operator_sees_opens_the_session(server):
    secret = say(server, ASKING)["session_id"]
    say(server, f"my link is /api/sessions/{secret}", secret)
    assert server.http.get("/api/inbox").status_code == 401
    handle = server.http.get("/api/inbox", headers=OPERATOR).json()["sessions"][0]["id"]
    assert server.http.post(f"/api/inbox/{handle}/reply", json={"text": "Hi"}).status_code == 401

    wrong_ending = handle + "0" * 16
    for path in ("", "/summary", f"/{secret}", f"/{secret[:8]}", f"/{handle}/replay", f"/{wrong_ending}"):
        assert (
            secret[:17] not in server.http.get(f"/api/traces{path}", headers=OPERATOR).raise_for_status().text
        )
    assert secret[:17] not in server.http.get("/api/inbox", headers=OPERATOR).text
    for path in ("", "/trace", "/events"):
        assert server.http.get(f"/api/sessions/{handle}{path}", headers=OPERATOR).status_code == 404

    for action, body in (("reply", {"text": "Hi"}), ("release", {})):
        assert server.http.post(f"/api/inbox/{handle}/{action}", json=body, headers=OPERATOR).is_success


@pytest.mark.parametrize("text", ["", "  ", "x" * 4_001, None])
def test_an_empty_or_overlong_reply_is_refused(server, text):
    handle = say(server, ASKING)["session_id"][:16]
    refused = server.http.post(f"/api/inbox/{handle}/reply", json={"text": text}, headers=OPERATOR)
    assert (refused.status_code, refused.json()["detail"][:5]) == (400, "text:")


def test_a_stream_goes_on_from_the_last_event_id(server):
    session_id = say(server, "hello")["session_id"]
    with server.http.stream(
        "GET", f"/api/sessions/{session_id}/events", headers={"Last-Event-ID": "1"}
    ) as stream:
        first = next(messages_in(stream))
    assert (first["n"], first["role"]) == (2, "assistant")


def test_no_message_is_lost_doubled_or_out_of_order_across_two_servers_and_a_kill(
    tmp_path, new_postgres_database
):
    settings = {"database_url": new_postgres_database(), "staffed": "on"}
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        doomed, survivor = [stack.push(Server(tmp_path, **settings).launch()) for _ in range(2)]
        session_id = say(doomed.wait_until_ready(), ASKING)["session_id"]
        survivor.wait_until_ready()
        client = stack.enter_context(httpx2.Client(trust_env=False, timeout=60))
        heard, has_ended = [], Event()

        def post(path, body):
            for server in (doomed, survivor):
                with suppress(httpx2.TransportError):
                    return client.post(server.url + path, json=body, headers=OPERATOR).raise_for_status()
            raise AssertionError("Neither server answered.")

        def write(path, field, name, **fields):
            for number in range(25):
                post(path, {field: f"{name} {number}", "request_id": f"{name}-{number:016}", **fields})

        def listen():
            for server in (doomed, survivor):
                url = f"{server.url}/api/sessions/{session_id}/events?after={len(heard)}"
                with suppress(httpx2.TransportError), client.stream("GET", url) as stream:
                    for message in messages_in(stream):
                        heard.append(message)
            has_ended.set()

        pool.submit(listen)
        try:
            writers = [
                pool.submit(write, "/api/chat", "message", "user", session_id=session_id),
                pool.submit(write, f"/api/inbox/{session_id[:16]}/reply", "text", "person"),
            ]
            wait_for(lambda: len(heard) > 4)
            doomed.kill()
            for writer in writers:
                writer.result()
            post(f"/api/inbox/{session_id[:16]}/release", {})
            assert not say(survivor, "my knee hurts", session_id)["with_person"]
            stored = survivor.http.get(f"/api/sessions/{session_id}").json()["messages"]
            wait_for(lambda: len(heard) >= len(stored))
        finally:
            doomed.kill()
            survivor.stop()  # With a stream open, which must not hold up the shutdown.

    assert has_ended.is_set()
    assert [each["n"] for each in heard] == list(range(1, 55))
    assert [(each["role"], each["text"]) for each in heard] == [
        (each["role"], each["text"]) for each in stored
    ]
    for role in ("user", "person"):
        texts = [each["text"] for each in heard[2:-2] if each["role"] == role]
        assert texts == [f"{role} {number}" for number in range(25)]
