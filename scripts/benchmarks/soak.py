"""Sessions under load, races and crashes, on real servers. Exits 1 if a turn is mixed up or lost.

Run from the repository's root: python -m scripts.benchmarks.soak [crowd] [crashes] [memory]
"""

import argparse
import asyncio
import itertools
import json
import random
import secrets
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress

from tests import postgres
from tests.servers import ROOT, Server
from triage.testing.loopback import Loopback


class Refused(Exception):
    pass


async def call(server, path, body=None):
    """Bare HTTP, since a pooled client with 1,000 connections would cost more CPU than the server."""
    content = json.dumps(body).encode() if body else b""
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.0\r\nContent-Type: application/json\r\n"
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    try:
        writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        status, _, reply = (await asyncio.wait_for(reader.read(), 180)).partition(b"\r\n\r\n")
    finally:
        writer.close()
    if not reply:
        raise ConnectionResetError
    if status.split()[1] != b"200":
        raise Refused(reply.decode())
    return json.loads(reply)


async def say(server, message, session=None, **fields):
    body = {"message": message, "session_id": session, "desk": "ledger", **fields}
    return await call(server, "/api/chat", body)


async def stored(server, session):
    return (await call(server, f"/api/sessions/{session}"))["state"]["lines"]


@contextmanager
def serving(count=1, **settings):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        settings["desks"] = ROOT / "tests/sessions/desks"
        servers = [stack.push(Server(folder, **settings).launch()) for _ in range(count)]
        yield [server.wait_until_ready() for server in servers]


async def crowd(name, sessions, count=1, **settings):
    """All start at once, and one more gets ten racing messages. The LLM answers two turns of three."""

    async def talk(user):
        messages, session = [f"ask {user} a", f"note {user} b", f"ask {user} c"], None
        for turn, message in enumerate(messages):
            reply = await say(servers[(user + turn) % count], message, session)
            session = reply["session_id"]
        return is_whole(reply, messages)

    async def race():
        first = await say(servers[0], "ask first")
        racing = (say(servers[n % count], f"ask racer {n}", first["session_id"]) for n in range(10))
        last = max(await asyncio.gather(*racing), key=lambda reply: reply["message_count"])
        return len(set(last["state"]["lines"])) == 11 and is_whole(last, last["state"]["lines"])

    def is_whole(reply, messages):
        chain = provider.chains.get(reply["previous_response_id"], [])
        heard = [item["content"] for item in chain if item.get("role") == "user"]
        return reply["state"]["lines"] == heard == messages

    with Loopback() as provider, serving(count, provider=provider, **settings) as servers:
        started = time.monotonic()
        raced, *whole = await asyncio.gather(race(), *map(talk, range(sessions)), return_exceptions=True)
        seconds = time.monotonic() - started
    errors = {repr(result) for result in (raced, *whole) if isinstance(result, Exception)}
    print(f"{name}: {whole.count(True)} of {sessions} sessions whole in {seconds:.0f} s", *errors, sep="; ")
    print(f"{name}: all 10 racing messages reached the chain: {raced is True}")
    return raced is True and whole.count(True) == sessions


async def crashes(name, rounds, **settings):
    """Each user repeats an interrupted request after the restart, so every message must be there once."""

    async def talk(user, go_on=True):
        while True:
            user["request"] = user["request"] or secrets.token_hex(16)
            message = f"line {len(user['answered'])}"
            reply = await say(server, message, user["session"], request_id=user["request"])
            user.update(session=reply["session_id"], request=None, answered=[*user["answered"], message])
            if not go_on:
                return

    async def until_killed(user):
        with suppress(ConnectionError):
            await talk(user)

    users, lost = [{"session": None, "request": None, "answered": []} for _ in range(40)], 0
    with serving(max_turns=100_000, **settings) as (server,):
        for _ in range(rounds):
            talking = asyncio.gather(*map(until_killed, users))
            await asyncio.sleep(random.uniform(0.1, 0.6))
            server.kill()
            await talking
            server.launch().wait_until_ready()
            for user in (user for user in users if user["session"]):
                lost += len(set(user["answered"]) - set(await stored(server, user["session"])))
            await asyncio.gather(*(talk(user, go_on=False) for user in users))
        wrong = sum([await stored(server, user["session"]) != user["answered"] for user in users])
    answered = sum(len(user["answered"]) for user in users)
    print(f"{name}: {rounds} kills, {answered} turns answered, {lost} lost, {wrong} sessions differ")
    return lost == wrong == 0


async def memory(sessions):
    async def visit(numbers):
        for _ in numbers:
            await say(server, "hello", request_id=secrets.token_hex(16))

    sizes = []
    with serving() as (server,):
        for _ in range(5):
            numbers = itertools.repeat(None, sessions // 5)
            await asyncio.gather(*(visit(numbers) for _ in range(20)))
            sizes.append(resident_megabytes(server.pid))
    print(f"Resident MB after each fifth of {sessions} sessions: {sizes}")
    return sizes[-1] - sizes[1] < 5


def resident_megabytes(pid):
    return round(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024, 1)


async def main(parts, sessions, rounds):
    results = []
    with postgres.cluster(postgres.find_binaries()) as new_database:
        if "crowd" in parts:
            results.append(await crowd("SQLite", sessions))
            results.append(await crowd("SQLite, 2 workers", sessions, workers=2))
            results.append(await crowd("PostgreSQL, 2 servers", sessions, 2, database_url=new_database()))
        if "crashes" in parts:
            results.append(await crashes("SQLite", rounds))
            results.append(await crashes("PostgreSQL", rounds, database_url=new_database()))
    if "memory" in parts:
        results.append(await memory(10 * sessions))
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["crowd", "crashes", "memory"])
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parser.get_default("parts")):
        parser.error(f"no such part: {min(unknown)}")
    if postgres.find_binaries() is None:
        parser.error("PostgreSQL's initdb is not installed")
    raise SystemExit(0 if asyncio.run(main(options.parts, options.sessions, options.rounds)) else 1)
