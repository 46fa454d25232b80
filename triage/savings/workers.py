"""Runs searches in worker processes, so that none holds up the service or another saver.

Heavy requests have a lane of their own, with one worker. Workers are plain subprocesses, because those of
`multiprocessing` import the host's main script again and can't be stopped one at a time.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from queue import LifoQueue
from typing import Concatenate, ParamSpec, TypeVar, cast

from triage.errors import Unavailable
from triage.savings.catalog import Catalog
from triage.savings.request import Saver

P = ParamSpec("P")
T = TypeVar("T")

_GIVE_UP_AFTER = 30.0  # Seconds. A search stops itself long before, unless the machine is swamped.
_REMEMBERED = 64


async def solve(
    function: Callable[Concatenate[Catalog, P], T], catalog: Catalog, *args: P.args, **kwargs: P.kwargs
) -> T:
    """`function(catalog, …)` in a worker. Cancelling stops the work; a full queue raises `Unavailable`."""
    call = pickle.dumps((function, args, kwargs))
    answer = _recent.get(catalog, call)
    if answer is None:
        lane = HEAVY if any(isinstance(each, Saver) and is_heavy(each) for each in args) else ORDINARY
        answer = await lane.run(_Job(catalog, call))
    outcome = pickle.loads(answer)
    if isinstance(outcome, Exception):
        raise outcome
    _recent.put(catalog, call, answer)
    return cast(T, outcome)


def warm_up() -> None:
    """Start the first worker now, so that it does its imports while the service does its own."""
    worker = ORDINARY.idle.get()
    try:
        worker.running()
    finally:
        ORDINARY.idle.put(worker)


def is_heavy(saver: Saver) -> bool:
    """Whether its search is likely to take seconds. A wrong guess only puts it in the other lane."""
    months = saver.months or 0
    if saver.ends_on:
        months = (saver.ends_on - (saver.starts_on or date.today())).days // 30
    flow_days = sum(months if flow.monthly else 1 for flow in saver.flows)
    doubts = sum(answer == "unsure" for answer in saver.answers.values())
    return saver.max_accounts > 4 or months > 36 or flow_days > 30 or len(saver.held) > 5 or doubts > 8


@dataclass
class _Job:
    catalog: Catalog
    call: bytes
    lock: threading.Lock = field(default_factory=threading.Lock)
    process: subprocess.Popen[bytes] | None = None  # While one works on it.
    abandoned: bool = False

    def assign(self, process: subprocess.Popen[bytes] | None) -> None:
        with self.lock:
            self.process = process

    def abandon(self) -> None:
        with self.lock:
            self.abandoned = True
            if self.process:
                self.process.kill()


class _Worker:
    """One process, started when first needed and again after it has been stopped."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.catalog: Catalog | None = None  # The one that the process already has.

    def run(self, job: _Job) -> bytes:
        process = self.running()
        assert process.stdin and process.stdout
        job.assign(process)
        try:
            if job.abandoned:
                return b""
            pickle.dump((None if job.catalog is self.catalog else job.catalog, job.call), process.stdin)
            process.stdin.flush()
            self.catalog = job.catalog
            answer: bytes = pickle.load(process.stdout)
            return answer
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.stop()
            raise Unavailable("The planner stopped. Try again.", code="planner_failed") from error
        finally:
            job.assign(None)
            if job.abandoned:  # It may have been killed just as it answered.
                self.stop()

    def stop(self) -> None:
        if self.process:
            with suppress(OSError), self.process:
                self.process.kill()
        self.process = self.catalog = None

    def running(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.stop()
            one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "triage.savings.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the host, which may want to finish its requests.
            )
        return self.process


class Lane:
    """Some workers and their queue. A job is refused if there is no place, or if it waits too long."""

    def __init__(self, workers: int, places: int, patience: float) -> None:
        self.patience = patience
        self.places = threading.BoundedSemaphore(places)
        self.threads = ThreadPoolExecutor(workers, "planner")
        self.workers = [_Worker() for _ in range(workers)]
        self.idle: LifoQueue[_Worker] = (
            LifoQueue()
        )  # The last one used is warm, and the others may never start.
        for worker in self.workers:
            self.idle.put(worker)

    async def run(self, job: _Job) -> bytes:
        if not self.places.acquire(blocking=False):
            raise _busy()
        queued = self.threads.submit(self._work, job)
        answer = asyncio.wrap_future(queued)
        try:
            await asyncio.wait([answer], timeout=self.patience)
            if queued.cancel():
                raise _busy()
            return await asyncio.wait_for(answer, _GIVE_UP_AFTER)
        except TimeoutError:
            raise _busy() from None
        finally:
            answer.cancel()
            queued.cancel()
            job.abandon()
            self.places.release()

    def _work(self, job: _Job) -> bytes:
        worker = self.idle.get()
        try:
            return worker.run(job)
        finally:
            self.idle.put(worker)


class _Recent:
    """The latest answers, since one consultation asks for the same plans turn after turn."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.answers: OrderedDict[bytes, tuple[Catalog, bytes]] = OrderedDict()

    def get(self, catalog: Catalog, call: bytes) -> bytes | None:
        with self.lock:
            used, answer = self.answers.get(call, (None, None))
        return answer if used is catalog else None

    def put(self, catalog: Catalog, call: bytes, answer: bytes) -> None:
        with self.lock:
            self.answers[call] = catalog, answer
            self.answers.move_to_end(call)
            if len(self.answers) > _REMEMBERED:
                self.answers.popitem(last=False)


def _busy() -> Unavailable:
    return Unavailable("Too many plans are being worked out. Try again in a moment.", code="planner_busy")


ORDINARY = Lane(workers=2, places=64, patience=4.0)
HEAVY = Lane(workers=1, places=4, patience=15.0)
_recent = _Recent()
