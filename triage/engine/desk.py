"""What a desk is: a front-desk agent, its specialists and a typed state."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, get_args

from agents import Agent, FunctionTool, ModelBehaviorError, RunContextWrapper, Tool, function_tool
from pydantic import BaseModel

from triage.engine import states
from triage.engine.context import State, Turn
from triage.engine.sdk_agents import reachable
from triage.errors import ConfigError, InvalidInput, NotFound
from triage.language.masking import mask

PERSON = "person"
"""`HandOff(PERSON)` asks for a member of staff."""

Label = str | Mapping[str, str]
"""One wording for everyone, or one for each language: `{"ko": "내과", "en": "Internal medicine"}`."""


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class HandOff:
    to: str
    reason: str = ""


Step = Say | Call | HandOff
Routine = Callable[[Turn[Any]], Step | Awaitable[Step | None] | None]


@dataclass(frozen=True, kw_only=True)
class Specialist:
    """One agent. Its next step comes from `routine`, else from the LLM, else from `guess`."""

    key: str
    instructions: str
    name: Label = ""
    description: str = ""
    tools: Sequence[Tool] = ()
    handoffs: Sequence[str] | None = None
    """By default, every other agent of the desk."""
    consults: Sequence[str] = ()
    """Specialists that this one can ask, as tools, without giving up the conversation."""
    routine: Routine | None = None
    """The next step when it is certain, and None when it takes judgement."""
    guess: Routine | None = None
    """The built-in model's best reading. When it has none, the user is asked to rephrase."""
    urgent: bool = False
    """Of two handoffs that an LLM asks for at once, the one to here wins."""

    @property
    def needs_llm(self) -> bool:
        return self.routine is None and self.guess is None


class NoState(BaseModel):
    pass


@dataclass(kw_only=True, eq=False)
class Desk(Generic[State]):
    """Use it as it is, or subclass it to take part in each turn."""

    key: str
    title: Label
    agents: Sequence[Specialist]
    """The first is the front desk."""
    state: type[State] = NoState  # type: ignore[assignment]
    memory: type[BaseModel] | None = None
    """What may be remembered across sessions. Every field needs a default."""
    openers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Example first messages by language, for the page."""
    greeting: Label = ""
    """What the page says before the first message."""
    color: str = ""
    """The page's and the widget's accent, as `#rrggbb`."""
    check_figures: bool = True
    stream_text: bool = True
    """Turn it off when `finish` rewrites answers, so that no draft is shown."""
    takes_set: bool = False
    """The desk reads `turn.set`. Otherwise a message that has one is refused."""
    front: Agent[Any] | None = None
    """The SDK agent that `from_agent` was given. `agents` then only describe its graph."""

    @staticmethod
    def from_agent(
        agent: Agent[Any],
        *,
        key: str,
        title: Label = "",
        context: type[Any] | None = None,
        check_figures: bool = False,
    ) -> Desk[Any]:
        """Serve a graph of plain SDK agents. `context` is by default the `C` of an `Agent[C](…)`."""
        graph = reachable(agent)
        return Desk(
            key=key,
            title=title or key,
            agents=[Specialist(key=name, instructions="") for name in graph],
            state=context or _declared_context(graph) or NoState,
            check_figures=check_figures,
            front=agent,
        )

    def __post_init__(self) -> None:
        keys = [agent.key for agent in self.agents]
        if not keys or len(set(keys)) != len(keys):
            raise ConfigError(f"desk {self.key}: it needs at least one agent, and each needs its own key")
        for agent in self.agents:
            if unknown := {*(agent.handoffs or ()), *agent.consults} - set(keys):
                raise ConfigError(f"desk {self.key}: {agent.key} names the unknown agent {min(unknown)}")
        if self.front:
            states.check(self.state, self.key)

    @property
    def needs_llm(self) -> bool:
        return any(agent.needs_llm for agent in self.agents)

    def describe(self) -> dict[str, Any]:
        agents = [
            {"key": agent.key, "name": worded(agent.name or agent.key, "ko"), "needs_llm": agent.needs_llm}
            | {"names": _in_each_language(agent.name or agent.key)}
            for agent in self.agents
        ]
        return {
            "key": self.key,
            "title": worded(self.title, "ko"),
            "titles": _in_each_language(self.title),
            "greetings": _in_each_language(self.greeting),
            "color": self.color,
            "needs_llm": self.needs_llm,
            "remembers": list(self.memory.model_fields) if self.memory else [],
            "openers": self.openers,
            "agents": agents,
        }

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        """Entered while the engine is open, for what the desk must open and close."""
        yield

    async def refreshed(self) -> Desk[Any]:
        """Asked before each turn. Another desk, if one is returned, takes this one's place."""
        return self

    def mask(self, message: str, state: State) -> str:
        """The message as it is stored and sent on."""
        return mask(message)

    async def begin(self, turn: Turn[State]) -> None:
        """Runs before the first agent: read the message into `turn.work`, apply memory."""

    def intercept(self, turn: Turn[State]) -> Step | None:
        """A step that wins over every agent and model, asked before each step."""
        return None

    def briefing(self, turn: Turn[State]) -> dict[str, Any]:
        """What the LLM is told of the state."""
        return {"state": states.dump(turn.state, exclude_defaults=True), "remembered": turn.memory.values}

    def objection(self, turn: Turn[State], sentence: str, earlier: str) -> str | None:
        """Why this sentence of an LLM's, which follows the text `earlier`, must not be shown."""
        return None

    def finish(self, turn: Turn[State], answer: str) -> str:
        """The answer as the user gets it: add notices, enforce a contract."""
        return answer

    def facts(self, turn: Turn[State]) -> list[str]:
        """What is understood so far, in the user's language."""
        return []

    def summary(self, turn: Turn[State]) -> dict[str, Any]:
        """The context that the trace records beside the state's changes."""
        return {}


def tool(function: Callable[..., Any]) -> FunctionTool:
    """The SDK's `function_tool`, but only mistakes in a call go back to the model: bugs are raised."""
    return function_tool(function, failure_error_function=_explain_mistake)


def _explain_mistake(_: RunContextWrapper[Any], error: Exception) -> str:
    if isinstance(error, InvalidInput | NotFound | ModelBehaviorError):
        return f"Error: {error}"
    raise error


def worded(label: Label, language: str) -> str:
    return label if isinstance(label, str) else label.get(language) or next(iter(label.values()), "")


def _in_each_language(label: Label) -> dict[str, str]:
    return {language: worded(label, language) for language in ("ko", "en")}


def _declared_context(graph: Mapping[str, Agent[Any]]) -> type[Any] | None:
    declared = [kind for agent in graph.values() for kind in get_args(getattr(agent, "__orig_class__", None))]
    return next((kind for kind in declared if isinstance(kind, type) and kind not in (type(None), Any)), None)
