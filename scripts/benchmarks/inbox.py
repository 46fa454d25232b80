"""Review with many stored sessions, and turns beside many event streams. Exits 1 if a target is missed.

Run from the repository's root: python -m scripts.benchmarks.inbox [review] [streams] [--sessions N]
"""

import argparse
import asyncio
import secrets
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from functools import partial
from statistics import mean, median

from sqlalchemy import insert, select, text

from scripts.benchmarks.soak import call
from scripts.benchmarks.speed import cpu_seconds
from tests import postgres
from tests.servers import OPERATOR, Server
from triage.engine.sessions import schema
from triage.engine.tracing.review import opened

STREAMS = 500
COPIES_AT_ONCE = 25
DAYS = 20
IDLE_SECONDS = 2
CONVERSATIONS = [
    ("parking", ["3천만원 6개월 넣을 파킹통장 추천해줘", "네", "아니요"]),
    ("parking", ["안녕하세요", "예금자보호 얼마까지 돼요?", "고맙습니다"]),
    ("parking", ["파킹통장 추천해줘", "뷁쉛꿻", "500만원"]),
    ("clinic", ["무릎이 아파요", "어제 계단에서 넘어졌어요", "감사합니다"]),
    ("clinic", ["I have a sore throat and a cough", "since Monday", "thank you"]),
    ("tickets", ["환불 2건, 로그인 오류 5건", "12월 3일 로그인 오류 1건, 기능요청 9건"]),
    ("parking", ["1억 1년", "네", "모르겠어요", "네"]),
    ("clinic", ["배가 아파요", "열도 나요", "언제 가면 되나요"]),
    ("parking", ["플러스박스 금리 알려줘", "세금은 얼마예요?", "500만원 3개월"]),
    ("clinic", ["허리가 아파요", "상담원 연결해 주세요", "계세요?"]),
]
QUERIES = {
    "The inbox": "/api/inbox",
    "A list by desk, flag and time": "/api/traces?desk=parking&flag=not_understood&since=7d",
    "The last page of all": "/api/traces?offset={last_page}",
    "A search that finds a tenth": "/api/traces?search=계단에서",
    "A search that finds nothing": "/api/traces?search=없는말",
    "A search by id": "/api/traces?search={prefix}",
}
WITHOUT_A_TARGET = {
    "A search of the answers too": "/api/traces?search=없는말&in_answers=true",
    "The summary of all": "/api/traces/summary?limit=10000000",
}


async def talk(server, desk, messages, session_id=None):
    for message in messages:
        body = {"message": message, "session_id": session_id, "desk": desk}
        session_id = (await call(server, "/api/chat", body))["session_id"]
    return session_id


def copy_sessions(connection, originals, copies, age):
    """Every row of each original, under new ids and `age` seconds earlier."""
    new_ids = {original: [secrets.token_hex(16) for _ in range(copies)] for original in originals}
    for key in (schema.sessions.c.id, *(t.c.session_id for t in (schema.log, schema.turns, schema.visits))):
        rows = []
        for stored in connection.execute(select(key.table).where(key.in_(originals))).mappings():
            row = {name: value for name, value in stored.items() if name != "id"}
            row |= {name: row[name] - age for name in ("at", "started_at") if name in row}
            rows += [row | {key.name: new_id} for new_id in new_ids[stored[key.name]]]
        connection.execute(insert(key.table), rows)


async def review(server, url, count):
    """Ten conversations, really held and then copied. One in ten waits for a person."""
    originals = [await talk(server, desk, messages) for desk, messages in CONVERSATIONS]
    copies = count // len(originals) - 1
    async with opened(url) as database:
        for done in range(0, copies, COPIES_AT_ONCE):
            batch, age = min(COPIES_AT_ONCE, copies - done), DAYS * 86_400 * (1 - done / copies)
            await database.write(partial(copy_sessions, originals=originals, copies=batch, age=age))
    async with server.client(headers=OPERATOR) as client:
        print(f"  {(await client.get('/api/traces')).json()['total']:,} sessions")
        slowest = {}
        for name, path in (QUERIES | WITHOUT_A_TARGET).items():
            seconds = []
            for _ in range(5):
                started = time.perf_counter()
                (
                    await client.get(path.format(last_page=count - 50, prefix=originals[0][:8]))
                ).raise_for_status()
                seconds.append(time.perf_counter() - started)
            slowest[name] = max(seconds)
            print(f"  {name}: median {median(seconds) * 1000:,.0f} ms, slowest {max(seconds) * 1000:,.0f} ms")
    return all(slowest[name] < 1 for name in QUERIES)


@asynccontextmanager
async def following(server, session_id):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(f"GET /api/sessions/{session_id}/events HTTP/1.0\r\n\r\n".encode())
    await reader.readuntil(b"event: status")
    try:
        yield reader
    finally:
        writer.close()


async def streams(server, url, _):
    """Rounds with the streams open alternate with rounds without, so that slow spells hit both alike."""
    followed = [await talk(server, "clinic", ["hello"]) for _ in range(STREAMS)]

    async def mean_turn():
        """The mean, since a median would hide the few turns that meet the streams' query."""
        started = time.perf_counter()
        for _ in range(40):
            await talk(server, "clinic", ["my knee hurts"] * 5)
        return (time.perf_counter() - started) / 200

    rounds, delays, idle = [], [], []
    for _ in range(9):
        alone = await mean_turn()
        async with AsyncExitStack() as stack:
            readers = [await stack.enter_async_context(following(server, each)) for each in followed]
            rounds.append((alone, await mean_turn()))
            started = time.perf_counter()
            await talk(server, "clinic", ["hello"], followed[0])
            await readers[0].readuntil(b"event: message")
            delays.append(time.perf_counter() - started)
            before = cpu_seconds(server)
            await asyncio.sleep(IDLE_SECONDS)
            idle.append((cpu_seconds(server) - before) / IDLE_SECONDS)
            connections = await connections_to(url)
        await asyncio.sleep(0.5)  # The server closes its side.
    alone, beside = (1000 * median(each) for each in zip(*rounds, strict=True))
    ratio = median(beside / alone for alone, beside in rounds)
    print(f"  A turn: {alone:.2f} ms alone, {beside:.2f} ms beside {STREAMS} streams: {ratio:.2f}×")
    print(f"  With no turns, the server uses {mean(idle):.1%} of a core to keep the streams")
    print(f"  From sending a message to its event: at most {max(delays) * 1000:.0f} ms")
    if connections is not None:
        print(f"  The server's database connections with the streams open: {connections}")
    return ratio <= 1.2


async def connections_to(url):
    if url.startswith("sqlite"):
        return None
    others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
    async with opened(url) as database:
        return await database.read(lambda connection: connection.scalar(text(others)))


def main():
    runs = {run.__name__: run for run in (review, streams)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN")
    parser.add_argument("--sessions", type=int, default=100_000)
    arguments = parser.parse_args()
    met = []
    with ExitStack() as stack:
        stores = {"SQLite": lambda folder: f"sqlite:///{folder}/triage.db"}
        if binaries := postgres.find_binaries():
            new_database = stack.enter_context(postgres.cluster(binaries))
            stores["PostgreSQL"] = lambda _: new_database()
        for name in arguments.runs or runs:
            for store, new_url in stores.items():
                print(f"{name} on {store}", flush=True)
                with tempfile.TemporaryDirectory() as folder:
                    url = new_url(folder)
                    with Server(folder, database_url=url, staffed="on", wait_minutes=600) as server:
                        met.append(asyncio.run(runs[name](server, url, arguments.sessions)))
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
