"""Reading all that a desk file names, with errors that say which key is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2 as httpx
from agents import Tool, WebSearchTool

from triage.desks.file.actions.action import Action
from triage.desks.file.actions.calling import Caller
from triage.desks.file.actions.tools import action_tools
from triage.desks.file.knowledge import read_faq, read_folder
from triage.desks.file.library import Library
from triage.desks.file.schema import DeskFile, place, read_desk_file
from triage.desks.file.tables import Tables
from triage.desks.file.tools import documents_tool, remember, tables_tool
from triage.desks.file.watching import Watch
from triage.engine.desk import tool
from triage.errors import ConfigError, InvalidInput
from triage.language.retrieval import Passage


@dataclass(frozen=True)
class Contents:
    file: DeskFile
    library: Library
    actions: dict[str, Action]
    tools: dict[str, list[Tool]]


def load(path: Path, watch: Watch, transport: httpx.AsyncBaseTransport | None) -> Contents:
    watch.add([path])
    file = read_desk_file(path)
    watch.add(path.parent / name for agent in file.agents.values() for name in agent.files)

    library = _library(path, file)
    actions: dict[str, Action] = {}
    tools: dict[str, list[Tool]] = {key: [] for key in file.agents}
    for key, agent in file.agents.items():
        if agent.web_search:
            tools[key].append(WebSearchTool())
        if key in library.shelves:
            tools[key].append(documents_tool(library, key))
        if agent.tables:
            with _blamed_on(path, key, "tables"):
                tools[key].append(tables_tool(Tables(path.parent / name for name in agent.tables)))
        if agent.action:
            with _blamed_on(path, key, "action"):
                actions[key] = Action(key, agent.action, Caller(agent.action, transport))
            tools[key] += action_tools(actions[key])
        if file.memory:
            tools[key].append(tool(remember))
    return Contents(file, library, actions, tools)


def _library(path: Path, file: DeskFile) -> Library:
    """An FAQ is open to the whole desk, and so are the documents of a specialist that has no examples."""
    shelves: dict[str, list[Passage]] = {}
    open_to_all = []
    for key, agent in file.agents.items():
        with _blamed_on(path, key, "faq"):
            passages = [passage for name in agent.faq for passage in read_faq(path.parent / name)]
        with _blamed_on(path, key, "documents"):
            passages += read_folder(path.parent / agent.documents) if agent.documents else []
        if passages:
            shelves[key] = passages
            if (agent.faq or not agent.examples) and not agent.urgent and key not in file.backstage:
                open_to_all.append(key)
    return Library(shelves, open_to_all)


@contextmanager
def _blamed_on(path: Path, agent: str, key: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise ConfigError(f"{path}: {place(agent)}.{key}: {error}") from error
