"""The bundled desks, and the operator's own."""

from __future__ import annotations

import importlib
import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from triage.errors import ConfigError

if TYPE_CHECKING:
    from triage.engine.desk import Desk
    from triage.settings import Settings

    Builders = dict[str, Callable[[], Desk[Any]]]


def load_desks(settings: Settings, *named: str) -> dict[str, Desk[Any]]:
    """The first is the default. An operator's desk replaces a bundled one with the same key.

    `named` are desks as the command line gives them, a key or `MODULE:NAME`, and they come first.
    """
    builders = _bundled(settings) | _own(settings.desks)
    builders |= {key_of(name): partial(_imported, name) for name in named if ":" in name}
    only = settings.only_desks.replace(",", " ").split()
    imported = [key_of(name) for name in named if ":" in name]
    for key in only:
        if key not in builders:
            raise ConfigError(f"TRIAGE_ONLY_DESKS: no desk {key!r}; there are {', '.join(builders)}")
    served = [*imported, *(only or builders)]
    first = [key_of(name) for name in named if key_of(name) in served]
    return {key: builders[key]() for key in dict.fromkeys([*first, *served])}


def key_of(name: str) -> str:
    """`shop.app:front_agent` is the desk `app`."""
    module, colon, _ = name.rpartition(":")
    return Path(module.removesuffix(".py")).name.rpartition(".")[2] if colon else name


def _bundled(settings: Settings) -> Builders:
    from triage.desks import shop, tickets
    from triage.desks.file.desk import FileDesk
    from triage.desks.parking import desk as parking

    here = Path(__file__).parent
    return {
        "parking": partial(parking.build, settings),
        "clinic": partial(FileDesk, "clinic", here / "clinic/desk.toml"),
        "tickets": tickets.build,
        "shop": shop.build,
    }


def _own(folder: Path | None) -> Builders:
    from triage.desks.file.desk import FileDesk

    if folder is None:
        return {}
    if not folder.is_dir():
        raise ConfigError(f"TRIAGE_DESKS: {folder} is not a folder")
    builders: Builders = {}
    for path in sorted(folder.glob("[!._]*")):
        if path.suffix.lower() not in (".toml", ".py"):
            continue
        if path.stem in builders:
            raise ConfigError(f"{path}: another file also defines the desk {path.stem}")
        is_python = path.suffix.lower() == ".py"
        builders[path.stem] = partial(_python_desk, path) if is_python else partial(FileDesk, path.stem, path)
    return builders


def _python_desk(path: Path) -> Desk[Any]:
    """A bug in the file keeps its traceback, which says more than a summary could."""
    desk = _as_desk(runpy.run_path(str(path)).get("desk"), path.stem, f"{path}: desk")
    if desk.key != path.stem:
        raise ConfigError(f"{path}: key: it must be the file's name, {path.stem!r}, not {desk.key!r}")
    return desk


def _imported(name: str) -> Desk[Any]:
    """The module is looked for in the working directory first, as uvicorn does."""
    given, _, attribute = name.rpartition(":")
    path = Path(given.removesuffix(".py"))
    if not (path.name and attribute) or path.name.startswith("."):
        raise ConfigError(f"{name}: give MODULE:NAME, such as app:front_agent")
    if (folder := str(path.parent.resolve())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        module = importlib.import_module(path.name)
    except ModuleNotFoundError as error:
        if not f"{path.name}.".startswith(f"{error.name}."):
            raise
        raise ConfigError(f"{name}: no module {path.name} in {folder} or among the installed ones") from None
    desk = _as_desk(getattr(module, attribute, None), key_of(name), name)
    desk.key = key_of(name)
    return desk


def _as_desk(found: object, key: str, place: str) -> Desk[Any]:
    from agents import Agent

    from triage.engine.desk import Desk

    if isinstance(found, Agent):
        return Desk.from_agent(found, key=key)
    if not isinstance(found, Desk):
        raise ConfigError(f"{place}: the file must define it, as an `agents.Agent` or a `Desk(...)`")
    return found
