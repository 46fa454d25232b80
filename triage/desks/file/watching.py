"""Noticing that a desk file, or a file that it names, has changed."""

from collections.abc import Iterable
from pathlib import Path


class Watch:
    """Add a file before reading it, so that an edit made meanwhile isn't missed."""

    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, int, int] | None] = {}

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            # A folder's own time changes when a file is added to it.
            self._stamps |= {each: _stamp(each) for each in (path, *path.rglob("[!.]*"))}

    def has_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
