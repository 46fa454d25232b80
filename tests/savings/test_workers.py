import asyncio
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from tests.savings import errands
from tests.savings.plan_oracle import account, catalog_of
from tests.servers import wait_for
from triage.errors import InvalidInput, Unavailable
from triage.savings import Saver, plan, workers
from triage.savings.workers import Lane, solve

CATALOG, TODAY = catalog_of(account("plain", 3)), date(2026, 12, 28)
ORDINARY, HEAVY = Saver(amount=30_000_000, months=6), Saver(amount=500_000_000, months=120, max_accounts=10)


async def until(condition):
    await asyncio.to_thread(wait_for, condition, 30)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] not in ("", "Z")


async def test_a_worker_gives_the_same_advice_and_errors_without_importing_the_sdk():
    assert await solve(plan, CATALOG, ORDINARY, TODAY) == plan(CATALOG, ORDINARY, TODAY)
    with pytest.raises(InvalidInput) as refusal:
        await solve(plan, CATALOG, Saver(amount=1, ends_on="2020-01-01"), TODAY)
    assert refusal.value.code == "ends_on_in_past"
    assert not {"agents", "openai", "fastapi"} & await solve(errands.imported, CATALOG)


async def test_a_worker_follows_a_changed_catalog():
    richer = catalog_of(account("plain", 4))
    before, after = [await solve(plan, catalog, ORDINARY, TODAY) for catalog in (CATALOG, richer)]
    assert after.starred.net > before.starred.net


async def test_heavy_requests_fill_only_their_own_lane_and_stop_when_the_client_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "HEAVY", Lane(workers=1, places=2, patience=60))
    running, queued = tmp_path / "running", tmp_path / "queued"
    tasks = [asyncio.create_task(solve(errands.linger, CATALOG, path, HEAVY)) for path in (running, queued)]
    await until(running.exists)
    with pytest.raises(Unavailable) as refusal:
        await solve(plan, CATALOG, HEAVY, TODAY)
    assert refusal.value.code == "planner_busy"
    assert (await solve(plan, CATALOG, ORDINARY.answering("salary", "no"), TODAY)).starred.steps
    for task in reversed(tasks):
        task.cancel()
    await asyncio.wait(tasks)
    assert await solve(errands.process_id, CATALOG, HEAVY) != int(running.read_text())
    assert not is_running(running.read_text())
    assert not queued.exists()
    workers.HEAVY.workers[0].stop()


async def test_a_request_that_waits_too_long_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "HEAVY", Lane(workers=1, places=2, patience=0.2))
    first = asyncio.create_task(solve(errands.linger, CATALOG, tmp_path / "first", HEAVY))
    await until((tmp_path / "first").exists)
    with pytest.raises(Unavailable):
        await solve(plan, CATALOG, HEAVY, TODAY)
    first.cancel()
    await asyncio.wait([first])


async def test_a_worker_that_dies_is_replaced():
    with pytest.raises(Unavailable):
        await solve(errands.crash, CATALOG)
    assert await solve(errands.process_id, CATALOG, "after a crash") != os.getpid()


def test_a_script_needs_no_main_guard_and_its_workers_end_when_it_is_killed(tmp_path):
    marker, script = tmp_path / "marker", tmp_path / "host.py"
    script.write_text(
        "import asyncio, sys\n"
        "from tests.savings import errands\n"
        "from triage.savings.workers import solve\n"
        "asyncio.run(solve(errands.linger, None, sys.argv[1]))\n"
    )
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, script, marker], env=os.environ | root) as host:
        try:
            wait_for(marker.exists)
        finally:
            host.kill()
    wait_for(lambda: not is_running(marker.read_text()))
