"""A desk file, run: an LLM routes and answers, or else the examples route and the replies answer."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from agents import Tool, WebSearchTool

from triage.desks.contract import enforce, object_in
from triage.desks.file.schema import FRONT_DESK, AgentTable, place, read_desk_file
from triage.desks.file.tables import Tables
from triage.desks.file.tools import documents_tool, remember, source_of, tables_tool
from triage.engine.context import Turn
from triage.engine.desk import Call, Desk, HandOff, NoState, Say, Specialist, Step, tool, worded
from triage.errors import ConfigError, InvalidInput
from triage.language.retrieval import Index, read_folder
from triage.language.routing import Route, Router
from triage.texts import Texts

_REMEMBER = r"(?is)(?:remember|기억해 ?줘?)[ :]+([\w-]+) *[=:] *(.+)|([\w-]+) *[=:] *(.+?) +기억해.{0,5}"
_THANKS = (
    r"(?i)(?:(?:네|넵|ok|okay)\W*)?(?:감사\S*|고[맙마]\S*|알겠\S*|thanks?(?: you)?|got it|네|넵|ok|okay)\W*"
)


class FileDesk(Desk[NoState]):
    """`turn.work` is the key of the agent that the message fits, if any."""

    def __init__(self, key: str, path: Path) -> None:
        self._path, self._file = path, read_desk_file(path)
        self._agents = self._file.agents
        self._urgent = [key for key, agent in self._agents.items() if agent.urgent]
        self._documents: dict[str, Index] = {}
        super().__init__(
            key=key,
            title=self._file.title,
            agents=[self._specialist(*entry) for entry in self._agents.items()],
            memory=self._file.memory_model(),
            openers=self._file.openers,
            stream_text=not self._file.output,
        )
        self._router = Router({key: self._route(key, agent) for key, agent in self._agents.items()})
        # A thread of its own, so that messages waiting for a long fit hold up no other desk.
        self._routing = ThreadPoolExecutor(1, f"route-{key}")

    @property
    def needs_llm(self) -> bool:
        return any(map(self._needs_llm, self._agents))

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        for agent in described["agents"]:
            agent["needs_llm"] = self._needs_llm(agent["key"])
        return described

    def _needs_llm(self, key: str) -> bool:
        agent = self._agents[key]
        return agent.has_llm_tools or not (agent.reply or agent.documents or key == FRONT_DESK)

    async def begin(self, turn: Turn[NoState]) -> None:
        if self._urgent:
            turn.work = await self._fitting_agent(turn)

    def intercept(self, turn: Turn[NoState]) -> Step | None:
        """An urgent message gets its reply as written: no model may delay, soften or pass it on."""
        if turn.work not in self._urgent:
            return None
        return Say(self._answer(turn)) if turn.agent == turn.work else HandOff(turn.work, "urgent")

    def finish(self, turn: Turn[NoState], answer: str) -> str:
        if not (keys := self._file.output):
            return answer
        given = object_in(answer)
        known = {"date": str(turn.today), "agent": turn.agent, "message": turn.message, **turn.memory.values}
        return enforce(turn, keys, known | (given if given.keys() & set(keys) else {keys[-1]: answer}))

    async def _guess(self, turn: Turn[NoState]) -> Step | None:
        if "blocked_figure" in turn.flags:
            return None
        if self.memory and (asked := re.fullmatch(_REMEMBER, turn.message)):
            if result := turn.results.get("remember"):
                return Say(result if result.startswith("Error") else _texts(turn)("remembered", what=result))
            return Call("remember", {"key": asked[1] or asked[3], "value": asked[2] or asked[4]})
        if not turn.handoffs and not self._urgent:
            turn.work = await self._fitting_agent(turn)
        if turn.work and (step := self._next_hop(turn.agent, turn.work)):
            return HandOff(step, "fits the examples")
        if self._is_off_subject(turn) and self._next_hop(turn.agent, FRONT_DESK):
            return HandOff(FRONT_DESK, "fits nobody")
        return Say(self._answer(turn))

    async def _fitting_agent(self, turn: Turn[NoState]) -> str | None:
        current = None if turn.agent == FRONT_DESK else turn.agent
        loop = asyncio.get_running_loop()
        fitting = await loop.run_in_executor(self._routing, self._router.route, turn.message, current)
        index = self._documents.get(current or "")
        enough = 0.3 if fitting == FRONT_DESK else 0.6
        is_follow_up = index and fitting not in self._urgent and index.search(turn.message, 1, enough)
        return None if is_follow_up else fitting

    def _is_off_subject(self, turn: Turn[NoState]) -> bool:
        if turn.work or turn.handoffs or turn.agent == FRONT_DESK:
            return False
        index = self._documents.get(turn.agent)
        is_answered = index and index.search(turn.message, 1, 0.3)
        return not is_answered and self._router.is_off_subject(turn.message, turn.agent)

    def _next_hop(self, here: str, target: str) -> str | None:
        """Straight there if that is allowed, else by way of the front desk, else nowhere."""

        def allowed(start: str, end: str) -> bool:
            return start != end and ((keys := self._agents[start].handoffs) is None or end in keys)

        if allowed(here, target):
            return target
        return (
            FRONT_DESK
            if here != target and allowed(here, FRONT_DESK) and allowed(FRONT_DESK, target)
            else None
        )

    def _answer(self, turn: Turn[NoState]) -> str:
        agent, texts, index = self._agents[turn.agent], _texts(turn), self._documents.get(turn.agent)
        reply = worded(agent.reply, turn.language)
        reply = re.sub(r"\{([\w-]+)\}", lambda name: str(turn.memory.values.get(name[1], name[0])), reply)
        if not (turn.is_first or turn.handoffs or agent.urgent) and re.fullmatch(_THANKS, turn.message):
            return texts("welcome")
        is_new_subject = bool(turn.handoffs) or turn.work == turn.agent
        if index and (hits := index.search(turn.message, 2, 0.6 if reply and is_new_subject else 0.3)):
            best = next((hit for hit in hits if _is_in(turn.language, hit.passage.title)), hits[0]).passage
            passage = texts("passage", text=best.text, source=source_of(best))
            return f"{reply}\n\n{passage}".strip() if is_new_subject or agent.urgent else passage
        if self._needs_llm(turn.agent):
            return f"{reply}\n\n{texts('needs_llm')}".strip()
        if turn.agent == FRONT_DESK:
            if turn.work is None:
                turn.flag("not_understood")
            names = (worded(other.name, turn.language) for other in self.agents[1:13])
            return reply or texts("front_desk", names=", ".join(names))
        if index and not (reply and (is_new_subject or agent.urgent)):
            turn.flag("not_understood")
            return texts("not_found", titles=_titles(index, turn.language))
        return reply

    def _specialist(self, key: str, agent: AgentTable) -> Specialist:
        contract = f"Answer with one JSON object only, with the keys {', '.join(self._file.output)}."
        return Specialist(
            key=key,
            name=agent.name or ({"ko": "안내", "en": "Front desk"} if key == FRONT_DESK else key),
            description=agent.description or "; ".join(agent.examples[:3]),
            instructions=f"{agent.instructions}\n{contract if self._file.output else ''}".strip(),
            tools=self._tools(key, agent),
            handoffs=None if agent.handoffs is None else [*agent.handoffs, *self._urgent],
            consults=list(dict.fromkeys(agent.consults)),
            guess=self._guess,
        )

    def _tools(self, key: str, agent: AgentTable) -> list[Tool]:
        tools: list[Tool] = [WebSearchTool()] if agent.web_search else []
        field, folder = "documents", self._path.parent
        try:
            if agent.documents:
                self._documents[key] = Index(read_folder(folder / agent.documents))
                tools.append(documents_tool(self._documents[key]))
            field = "tables"
            if agent.tables:
                tools.append(tables_tool(Tables(folder / name for name in agent.tables)))
        except InvalidInput as error:
            raise ConfigError(f"{self._path}: {place(key)}.{field}: {error}") from error
        return [*tools, tool(remember)] if self._file.memory else tools

    def _route(self, key: str, agent: AgentTable) -> Route:
        """With no examples, what the specialist is about stands in for them."""
        titles = (
            [passage.title for passage in self._documents[key].passages] if key in self._documents else []
        )
        about = [text for text in (*agent.name.values(), agent.description, *titles) if text]
        written = " ".join([*about, agent.instructions, *agent.reply.values()])
        return Route(agent.examples or about, agent.patterns, agent.urgent, written)


def _titles(index: Index, language: str) -> str:
    titles = list(dict.fromkeys(passage.title for passage in index.passages))
    readable = [title for title in titles if _is_in(language, title)] or titles
    return "".join(f"\n- {title}" for title in readable[:8])


def _is_in(language: str, text: str) -> bool:
    return bool(re.search("[가-힣]", text)) == (language == "ko")


def _texts(turn: Turn[NoState]) -> Texts:
    return Texts(Path(__file__).parent, turn.language)
