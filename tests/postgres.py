"""A throwaway PostgreSQL cluster, from the system's own binaries."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers import free_port


def find_binaries():
    on_path = shutil.which("initdb")
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *([Path(on_path)] if on_path else [])]
    return found[-1].resolve().parent if found else None


@contextmanager
def cluster(binaries):
    """Yields a function that makes an empty database and returns its URL."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="triage-postgres-") as folder:

        def run(program, *arguments):
            command = [binaries / program, *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        def new_database():
            name = f"triage_{secrets.token_hex(4)}"
            run("createdb", "--host=127.0.0.1", f"--port={port}", "--username=triage", name)
            return f"postgresql://triage@127.0.0.1:{port}/{name}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "data", "--username=triage", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "start", "--pgdata=data", "--log=log", "-o", options)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
