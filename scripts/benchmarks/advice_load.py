"""What the heaviest requests cost everyone else, on a real server over loopback. Linux only.

Usage: python -m scripts.benchmarks.advice_load
"""

import asyncio
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from tests.servers import Server

HEAVY_CLIENTS = 20
GREETINGS = 60
CONSULTATIONS = 8
_odd_won = count(10_000, 10_000)  # Each request has an amount of its own, so that none is remembered.


def heaviest(number: int) -> dict[str, Any]:
    """Ten years and ten accounts; every other one with monthly flows, held accounts and no lifted limit."""
    body = {"amount": 500_000_000 + next(_odd_won), "months": 120, "max_accounts": 10, "assume": "all"}
    if number % 2:
        body["flows"] = [{"on": "2027-01-25", "amount": -3_500_000, "monthly": True}]
        body["held"] = [{"rate": 1 + n / 5, "amount": 10_000_000} for n in range(10)]
        body["answers"] = {"limit_lift": "no"}
    return body


async def say(http: Any, message: str) -> tuple[float, int]:
    began = time.perf_counter()
    response = await http.post("/api/chat", json={"message": message})
    return time.perf_counter() - began, response.status_code


async def greetings(http: Any) -> float:
    seconds = []
    for _ in range(GREETINGS):
        seconds.append((await say(http, "안녕하세요"))[0])
        await asyncio.sleep(0.1)
    return median(seconds)


async def consult(http: Any) -> tuple[float, int]:
    return await say(http, f"{30_000_000 + next(_odd_won)}원 6개월 그냥 추천해줘")


async def keep_asking(http: Any, number: int, outcomes: dict[int, list[float]]) -> None:
    while True:
        began = time.perf_counter()
        response = await http.post("/api/parking/plan", json=heaviest(number))
        outcomes.setdefault(response.status_code, []).append(time.perf_counter() - began)
        await asyncio.sleep(1)


def peak_megabytes(pid: int) -> list[int]:
    """Of the server, then of each of its workers."""
    peaks = {}
    for path in Path("/proc").glob("[0-9]*/status"):
        try:
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
        except OSError:
            continue  # It has ended.
        if pid in (int(status["Pid"]), int(status["PPid"])):
            peaks[int(status["Pid"])] = int(status.get("VmHWM", status["VmRSS"]).split()[0]) // 1024
    return [peaks[each] for each in sorted(peaks)]


async def main(server: Server) -> None:
    async with server.client() as http:
        await consult(http)
        idle = await greetings(http)
        outcomes: dict[int, list[float]] = {}
        crowd = [asyncio.create_task(keep_asking(http, n, outcomes)) for n in range(HEAVY_CLIENTS)]
        await asyncio.sleep(2)
        busy = await greetings(http)
        answers = [await consult(http) for _ in range(CONSULTATIONS)]
        await asyncio.sleep(15)
        memory = peak_megabytes(server.pid)
        for client in crowd:
            client.cancel()
    print(f"a greeting: {idle * 1000:.1f} ms idle, {busy * 1000:.1f} ms under load ({busy / idle:.1f} times)")
    statuses = dict(Counter(status for _, status in answers))
    print(f"an ordinary consultation: at most {max(seconds for seconds, _ in answers):.2f} s; {statuses}")
    for status, seconds in sorted(outcomes.items()):
        print(f"heavy, {status}: {len(seconds)}, median {median(seconds):.2f} s, most {max(seconds):.2f} s")
    print(f"peak memory: {' + '.join(map(str, memory))} = {sum(memory)} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder, today="2026-12-28") as running:
        asyncio.run(main(running))
