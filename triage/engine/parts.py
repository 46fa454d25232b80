"""What every turn works with: the settings, the store, the models and the desks' graphs."""

from collections.abc import Iterable
from typing import Any

from triage.engine.desk import Desk
from triage.engine.graph import Graph
from triage.engine.models.connecting import Models
from triage.engine.sessions.database import connect
from triage.engine.sessions.locks import Locks
from triage.errors import NotFound
from triage.settings import Settings, load_settings


class Parts:
    def __init__(self, desks: Iterable[Desk[Any]], settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self.models = Models(self.settings)
        self.llm = self.models.default
        self.graphs = {desk.key: Graph(desk, self.models) for desk in desks}
        self.default_desk = next(iter(self.graphs))
        self.database = connect(self.settings.database_url)
        self.locks = Locks(self.database, patience=max(60, 2 * self.settings.turn_timeout))

    @property
    def desks(self) -> dict[str, Desk[Any]]:
        return {key: graph.desk for key, graph in self.graphs.items()}

    @property
    def model_name(self) -> str:
        if self.llm:
            return self.llm.model
        return "the agents' own" if any(graph.has_llm for graph in self.graphs.values()) else "builtin"

    def graph(self, desk: str) -> Graph:
        if desk not in self.graphs:
            raise NotFound(f"No desk {desk!r}; there are {', '.join(self.graphs)}.", code="unknown_desk")
        return self.graphs[desk]

    async def refreshed_graph(self, key: str) -> Graph:
        desk = await self.graph(key).desk.refreshed()
        if desk is not self.graphs[key].desk:
            self.graphs[key] = Graph(desk, self.models)
        return self.graphs[key]
