"""A real `triage serve` process on a free loopback port."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2

ROOT = Path(__file__).parents[1]
OPERATOR_TOKEN = "the-operator-token"
OPERATOR = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}


class Server:
    """`with Server(tmp_path, provider=loopback, turn_timeout=5) as server:` serves at `server.url`.

    A keyword is a setting: `turn_timeout` is TRIAGE_TURN_TIMEOUT, a name in capitals is passed as it is,
    and None leaves one unset. The database and the log are in `folder`. `server.http` is a client for it.
    """

    def __init__(self, folder, *, workers=1, provider=None, **settings):
        self.folder, self.workers, self.port = Path(folder), workers, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment(folder, provider, **settings)
        self.log_file = self.folder / f"server-{self.port}.log"

    def __enter__(self):
        return self.launch().wait_until_ready()

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self.process.pid

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    @property
    def records(self):
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]

    def command(self):
        flags = ["--port", str(self.port), "--workers", str(self.workers)]
        return [sys.executable, "-m", "service", "serve", *flags]

    def launch(self):
        """Start the process without waiting for it. After `kill` or `stop`, this restarts it."""
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Its workers share its group, so `kill` leaves none behind.
            )
        self.http = httpx2.Client(base_url=self.url, timeout=120, trust_env=False)
        return self

    def wait_until_ready(self):
        def is_ready():
            assert self.process.poll() is None, f"The server ended as it started:\n{self.log}"
            with suppress(httpx2.TransportError):
                return self.http.get("/healthz").is_success

        try:
            wait_for(is_ready)
        except BaseException:
            self.kill()
            raise
        return self

    def client(self, **options):
        """An async client, for requests that overlap."""
        limits = httpx2.Limits(max_connections=None)
        return httpx2.AsyncClient(base_url=self.url, timeout=120, trust_env=False, limits=limits, **options)

    def stop(self):
        """Shut down as a service manager would."""
        self.process.terminate()
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.process.wait()
        self.http.close()


def environment(folder, provider=None, **settings):
    """The environment of a `triage` command, free of the developer's own settings."""
    defaults = {
        "database_url": f"sqlite:///{Path(folder) / 'triage.db'}",
        "today": "2026-12-25",
        "operator_token": OPERATOR_TOKEN,
        "rate_limit": 0,
    }
    if provider:
        defaults |= {"OPENAI_API_KEY": "test", "OPENAI_BASE_URL": provider.url, "model": "scripted"}
    own = {
        name if name.isupper() else f"TRIAGE_{name.upper()}": str(value)
        for name, value in (defaults | settings).items()
        if value is not None
    }
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TRIAGE_", "OPENAI_", "OPEN_API"))}
    return inherited | {"PYTHONPATH": str(ROOT)} | own


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"{condition.__name__} didn't happen in {seconds} s"
        time.sleep(0.02)
    return found
