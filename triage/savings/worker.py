"""The program that `workers` runs: it reads pickled calls from its input and writes their outcomes."""

import os
import pickle
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import Any

from triage.errors import TriageError
from triage.savings import comparison, interview  # noqa: F401 - loaded before the first call needs them

_NICENESS = 5  # Whatever the service itself has to do comes first.


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    outcomes, sys.stdout = sys.stdout.buffer, sys.stderr
    calls: SimpleQueue[tuple[Any, bytes]] = SimpleQueue()
    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    catalog = None
    while True:
        new_catalog, call = calls.get()
        catalog = new_catalog or catalog
        outcomes.write(pickle.dumps(pickle.dumps(_outcome(catalog, call))))
        outcomes.flush()


def _listen(calls: SimpleQueue[tuple[Any, bytes]]) -> None:
    """The input closes when the parent ends, even if it is killed, and then we end in mid-search."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(catalog: Any, call: bytes) -> Any:
    try:
        function, args, kwargs = pickle.loads(call)
        return function(catalog, *args, **kwargs)
    except TriageError as error:
        return error
    except Exception:  # noqa: BLE001  (The parent raises it.)
        return RuntimeError(f"a search failed in its worker:\n{traceback.format_exc()}")


if __name__ == "__main__":
    main()
