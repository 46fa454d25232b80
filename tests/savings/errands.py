"""Work for the tests to give a worker process."""

import os
import sys
import time
from pathlib import Path


def process_id(catalog, *ignored):
    return os.getpid()


def imported(catalog):
    return set(sys.modules)


def linger(catalog, marker, *ignored):
    Path(f"{marker}.part").write_text(str(os.getpid()))
    Path(f"{marker}.part").rename(marker)
    time.sleep(60)


def crash(catalog):
    os._exit(1)
