"""The service's speed, on real servers over loopback. Linux only, since it reads /proc.

Run from the repository's root: python -m scripts.benchmarks.speed [NAME…]
"""

import asyncio
import os
import random
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from scripts.benchmarks.soak import call
from tests.servers import ROOT, Server
from triage import HandOff, Say
from triage.desks.parking import rehearsal
from triage.testing.loopback import Loopback

OPENING = "3천만원 6개월 넣을 파킹통장 추천해줘"
THREE_AGENTS = """
title = "Help desk"
front_desk.instructions = "Greet, and hand off to the right specialist."
specialists.billing = { instructions = "Answer questions on invoices.", description = "Invoices." }
specialists.support = { instructions = "Answer technical questions.", description = "Faults." }
"""


class Round(NamedTuple):
    speed: float
    cpu_ms: float


class Baseline(Server):
    def command(self):
        flags = ["--port", str(self.port), "--no-access-log", "--timeout-keep-alive", "75"]
        return [sys.executable, "-m", "uvicorn", "scripts.benchmarks.baseline:app", *flags]


@contextmanager
def serving(kind=Server, **settings):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "help.toml").write_text(THREE_AGENTS)
        Path(folder, "own.py").write_text("from scripts.benchmarks.graph import front_desk as desk")
        with kind(folder, desks=folder, **settings) as server:
            yield server


def help_desk(seen):
    if seen.body["instructions"].startswith("Greet"):
        return HandOff("billing", "an invoice")
    return Say("Your invoice was sent on the first of the month, and you can download it from your account.")


async def talk(server, messages, desk="help", session=None):
    """Each turn's seconds and reply."""
    turns = []
    for message in messages:
        started = time.perf_counter()
        reply = await call(server, "/api/chat", {"message": message, "session_id": session, "desk": desk})
        session = reply["session_id"]
        turns.append((time.perf_counter() - started, reply))
    return turns


async def consult(server, opening=OPENING, answer="네"):
    turns = await talk(server, [opening], "parking")
    while turns[-1][1]["question"]:
        turns += await talk(server, [answer], "parking", turns[-1][1]["session_id"])
    return turns


def cpu_seconds(server):
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    """Of a process and all that it started, added up."""
    status = Path(f"/proc/{pid}/status").read_text()
    own = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    listed = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True, check=False)
    return own + sum(peak_megabytes(int(child)) for child in listed.stdout.split())


def p95(seconds):
    return 1000 * quantiles(seconds, n=20)[-1]


async def throughput():
    """16 clients, each through two sessions of five turns with one handoff.

    Thirty short rounds alternate with the baseline's, so that a machine's slow spells hit both alike.
    """

    async def client(server, desk):
        for _ in range(2):
            await talk(server, ["Where is my invoice?"] * 5, desk)

    async def round_on(server, desk):
        started, cpu = time.perf_counter(), cpu_seconds(server)
        await asyncio.gather(*(client(server, desk) for _ in range(16)))
        return Round(160 / (time.perf_counter() - started), (cpu_seconds(server) - cpu) / 0.16)

    with (
        Loopback(help_desk) as provider,
        serving(Baseline, provider=provider) as plain,
        serving(provider=provider, shortcuts="off") as ours,
    ):
        contenders = {
            "baseline": (plain, None),
            "a desk file": (ours, "help"),
            "the same graph": (ours, "own"),
        }
        rounds = {name: [] for name in contenders}
        for _ in range(30):
            for name, (server, desk) in contenders.items():
                rounds[name].append(await round_on(server, desk))
            provider.requests.clear()
    for name, own in rounds.items():
        ratios = [mine.speed / base.speed for mine, base in zip(own, rounds["baseline"], strict=True)]
        low, middle, high = quantiles(ratios)
        speed, cpu = median(each.speed for each in own), median(each.cpu_ms for each in own)
        print(
            f"{name}: {speed:.0f} turns/s, {cpu:.1f} ms CPU, {middle:.2f}× (middle half {low:.2f}–{high:.2f})"
        )


async def shortcuts():
    for setting in ("on", "off"):
        with Loopback(rehearsal.script, delay=0.6) as llm, serving(provider=llm, shortcuts=setting) as server:
            turns = await consult(server)
            usage = [
                sum(reply["usage"][key] for _, reply in turns) for key in ("model_requests", "input_tokens")
            ]
            seconds = sum(seconds for seconds, _ in turns)
            print(
                f"Shortcuts {setting}: {len(turns)} turns, {seconds:.2f} s, %d requests, %d tokens"
                % (*usage,)
            )
            if setting == "on":
                [(_, reply)] = await talk(server, [f"우리 고양이가 창밖만 보네요. {OPENING}"], "parking")
                print(
                    f"A free-form message: {reply['usage']['model_requests']} requests, to {reply['agent']}"
                )


async def built_in():
    light = [
        "안녕하세요",
        "예금자보호 얼마까지 돼요?",
        "파킹통장 추천해줘",
        "플러스박스 금리 알려줘",
        "3천만원이요",
    ]
    with serving() as server:
        await consult(server)
        quiet = [seconds for _ in range(60) for seconds, _ in await talk(server, light, "parking")]
        print(f"A built-in turn that solves no plan: p95 {p95(quiet):.1f} ms")

        async def solve():
            for amount in range(60, 260, 10):
                body = {"amount": amount * 10**6, "months": 24, "assume": "all", "max_accounts": 4}
                await call(server, "/api/parking/plan", body)

        solving, busy = asyncio.create_task(solve()), []
        while not solving.done():
            busy += [seconds for seconds, _ in await talk(server, light, "parking")]
        print(f"The same while plans are being solved: p95 {p95(busy):.1f} ms")


async def crowd():
    with Loopback(help_desk, delay=0.6) as provider, serving(provider=provider) as server:
        await asyncio.gather(
            *(consult(server, f"{n}천만원 6개월") for n in range(1, 7))
        )  # Starts the workers.
        started = time.perf_counter()
        sessions = (talk(server, ["Where is my invoice?"] * 3) for _ in range(500))
        results = await asyncio.gather(*sessions, return_exceptions=True)
        errors = sum(
            isinstance(turns, Exception) or any(r["degraded"] for _, r in turns) for turns in results
        )
        seconds, megabytes = time.perf_counter() - started, peak_megabytes(server.pid)
        print(f"500 sessions of three turns: {errors} errors, {seconds:.1f} s, peak {megabytes:.0f} MB")


async def growth():
    with Loopback(help_desk) as provider, serving(provider=provider) as server:
        for desk, message in (("help", "Where is my invoice?"), ("parking", "예금자보호 얼마까지 돼요?")):
            sessions = [await talk(server, [message] * 205, desk) for _ in range(3)]
            early, late = (median(t for s in sessions for t, _ in s[n - 5 : n + 5]) for n in (10, 200))
            print(
                f"{desk}: turn 10 {early * 1000:.1f} ms, turn 200 {late * 1000:.1f} ms: {late / early:.2f}×"
            )
    with serving() as small, serving() as large:
        times = {small: [], large: []}
        for server, count in ((small, 100), (large, 100_000)):
            await talk(server, ["안녕하세요"], "parking")
            copy_the_session(server.folder / "triage.db", count)
        for _ in range(40):
            for server, seconds in times.items():
                seconds += [t for t, _ in await talk(server, ["안녕하세요"] * 3, "parking")]
        few, many = (median(seconds) * 1000 for seconds in times.values())
        print(f"100 stored sessions {few:.1f} ms, 100,000 {many:.1f} ms: {many / few:.2f}×")


def copy_the_session(path, count):
    ids = [secrets.token_hex(16) for _ in range(count - 1)]
    with closing(sqlite3.connect(path)) as database, database:
        database.row_factory = sqlite3.Row
        for table, key in (("sessions", "id"), ("turns", "session_id"), ("log", "session_id")):
            for row in database.execute(f"SELECT * FROM {table}").fetchall():
                insert = f"INSERT INTO {table} VALUES ({', '.join(f':{name}' for name in dict(row))})"
                database.executemany(insert, (dict(row) | {"id": None, key: each} for each in ids))


async def start():
    async def first_answer():
        started = time.perf_counter()
        with serving() as server:
            await talk(server, [OPENING], "parking")
            return time.perf_counter() - started

    def help_time():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "service", "--help"], cwd=ROOT, capture_output=True, check=True)
        return time.perf_counter() - started

    print(
        f"Start to first answer, on a new database: {median([await first_answer() for _ in range(5)]):.2f} s"
    )
    print(f"triage --help: {median(help_time() for _ in range(5)):.2f} s")


async def large_desk():
    """100 specialists of 100 made-up examples each."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    lines = ['title = "Large"']
    for n in range(100):
        own = words[n * 30 : n * 30 + 30]
        examples = [" ".join(chance.sample(own, 3) + chance.sample(words, 4)) for _ in range(100)]
        lines += [f"[specialists.s{n}]", 'reply = "Here."', f"examples = {examples}"]
    with tempfile.TemporaryDirectory() as folder:
        await asyncio.to_thread(Path(folder, "large.toml").write_text, "\n".join(lines))
        for which in ("first", "second"):
            with Server(folder, desks=folder, XDG_CACHE_HOME=folder) as server:
                [(seconds, _)] = await talk(server, [" ".join(words[:3])], "large")
                print(
                    f"The first message to a desk of 10,000 examples, on its {which} start: {seconds:.2f} s"
                )


if __name__ == "__main__":
    runs = {run.__name__: run for run in (throughput, shortcuts, built_in, crowd, growth, start, large_desk)}
    for name in sys.argv[1:] or runs:
        asyncio.run(runs[name]())
