"""Keeps two processes from writing a SQLite file at once, on versions where SQLite's own lock falls short.

Before 3.51.3, a checkpoint that races another connection's commit can, rarely, corrupt the file
(sqlite.org/wal.html). Checkpoints run inside commits, so holding this around each write rules the race out.
"""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter
from pathlib import Path

if sys.platform != "win32":
    import fcntl

IS_NEEDED = sqlite3.sqlite_version_info < (3, 51, 3) and sys.platform != "win32"


class OneWriter:
    def __init__(self, database: Path) -> None:
        self._path = database.with_name(f"{database.name}-lock")
        self._file: BufferedWriter | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Never waits: like SQLite, it says that the database is locked."""
        if not IS_NEEDED:
            yield
            return
        try:
            self._file = self._file or self._path.open("ab")
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise sqlite3.OperationalError("database is locked") from error
        except OSError as error:
            raise sqlite3.OperationalError(error.strerror) from error
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
