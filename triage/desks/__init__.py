"""The bundled desks, and the operator's own."""

from __future__ import annotations

import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from triage.errors import ConfigError

if TYPE_CHECKING:
    from triage.engine.desk import Desk
    from triage.settings import Settings


def load_desks(settings: Settings) -> dict[str, Desk[Any]]:
    """The first is the default. An operator's desk replaces a bundled one with the same key."""
    from triage.desks import tickets
    from triage.desks.file.desk import FileDesk
    from triage.desks.parking import desk as parking

    here = Path(__file__).parent
    bundled: list[Desk[Any]] = [
        parking.build(settings),
        FileDesk("clinic", here / "clinic/desk.toml"),
        tickets.build(),
        FileDesk("shop", here / "shop/desk.toml"),
    ]
    own = _own_desks(settings.desks) if settings.desks else ()
    return {desk.key: desk for desk in (*bundled, *own)}


def _own_desks(folder: Path) -> Iterator[Desk[Any]]:
    from triage.desks.file.desk import FileDesk

    if not folder.is_dir():
        raise ConfigError(f"TRIAGE_DESKS: {folder} is not a folder")
    paths = [path for path in sorted(folder.glob("[!._]*")) if path.suffix.lower() in (".toml", ".py")]
    for path in paths:
        if sum(other.stem == path.stem for other in paths) > 1:
            raise ConfigError(f"{path}: another file also defines the desk {path.stem}")
        yield _python_desk(path) if path.suffix.lower() == ".py" else FileDesk(path.stem, path)


def _python_desk(path: Path) -> Desk[Any]:
    """A bug in the file keeps its traceback, which says more than a summary could."""
    from triage.engine.desk import Desk

    desk = runpy.run_path(str(path)).get("desk")
    if not isinstance(desk, Desk):
        raise ConfigError(f"{path}: desk: the file must define `desk = Desk(...)`")
    if desk.key != path.stem:
        raise ConfigError(f"{path}: key: it must be the file's name, {path.stem!r}, not {desk.key!r}")
    return desk
