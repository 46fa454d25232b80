"""What a desk file may say, and errors that name the file, the key and the cause."""
# ruff: noqa: RUF012 (these are pydantic models, which copy their defaults)

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)

from triage.desks.file.actions.schema import ActionTable
from triage.desks.file.values import Language, Names, Phrase, Regex, Table, Wording
from triage.errors import ConfigError, InvalidInput
from triage.formats.text import read_text
from triage.validation import causes

FRONT_DESK = "front_desk"


class CaseTable(Table):
    """One kind of emergency, which has a reply of its own."""

    patterns: list[Phrase] = Field(min_length=1)
    reply: Wording


class AgentTable(Table):
    name: Wording = {}
    description: str = ""
    instructions: str = ""
    examples: list[str] = []
    patterns: list[Phrase] = []
    reply: Wording = {}
    handoffs: Names | None = None
    urgent: bool = False
    cases: dict[str, CaseTable] = {}
    documents: str | None = None
    faq: Names = []
    action: ActionTable | None = None
    tables: Names = []
    web_search: bool = False
    consults: Names = []

    @property
    def has_llm_tools(self) -> bool:
        return bool(self.tables or self.web_search or self.consults)

    @property
    def needs_llm(self) -> bool:
        return self.has_llm_tools or not (self.reply or self.documents or self.faq or self.action)

    @property
    def files(self) -> list[str]:
        return [*self.faq, *self.tables, *filter(None, [self.documents])]

    @model_validator(mode="after")
    def _urgent_works_without_an_llm(self) -> Self:
        if self.urgent and not (self.reply and (self.examples or self.patterns)):
            raise ValueError("an urgent specialist needs a reply, and examples or patterns")
        if self.urgent and self.action:
            raise ValueError("an urgent specialist answers at once, so it can't have an action")
        if self.cases and not self.urgent:
            raise ValueError("only an urgent specialist has cases")
        return self


class DeskFile(Table):
    version: Literal[1] = 1
    title: Wording
    greeting: Wording = {}
    color: str = ""
    keep: list[Regex] = []
    ignore: list[Phrase] = []
    openers: dict[Language, list[str]] = {}
    output: Names = []
    memory: dict[str, Any] = {}
    front_desk: AgentTable = Field(default_factory=AgentTable)
    specialists: dict[str, AgentTable] = Field(min_length=1)

    @cached_property
    def agents(self) -> dict[str, AgentTable]:
        return {FRONT_DESK: self.front_desk, **self.specialists}

    @field_validator("color")
    @classmethod
    def _is_a_color(cls, color: str) -> str:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
            raise ValueError('must be written like "#0b7a5b"')
        return color.lower()

    @model_validator(mode="after")
    def _actions_can_run(self) -> Self:
        consulted = {key for agent in self.agents.values() for key in agent.consults}
        for key, agent in self.agents.items():
            if not agent.action:
                continue
            if key == FRONT_DESK or key in consulted:
                raise ValueError(f"{place(key)}.action: only a specialist that nobody consults can have one")
            try:
                agent.action.check_placeholders(set(self.memory))
            except ValueError as error:
                raise ValueError(f"{place(key)}.action.{error}") from error
        return self

    @model_validator(mode="after")
    def _names_fit_together(self) -> Self:
        if FRONT_DESK in self.specialists:
            raise ValueError("specialists.front_desk: this key is taken by [front_desk]")
        if len(set(self.output)) < len(self.output):
            raise ValueError("output: a key is listed twice")
        for key, agent in self.agents.items():
            for field, names in (("handoffs", agent.handoffs or []), ("consults", agent.consults)):
                if unknown := set(names) - self.agents.keys():
                    known = ", ".join(self.agents)
                    raise ValueError(f"{place(key)}.{field}: no agent {min(unknown)}; there are {known}")
        for key in self.agents:
            self._refuse_circles([key])
        for key, default in self.memory.items():
            if not re.fullmatch(r"[^\W_][\w-]*", key) or hasattr(BaseModel, key):
                raise ValueError(f"memory.{key}: this name can't be used; choose another")
            if not isinstance(default, str | int | float | list):
                raise ValueError(f"memory.{key}: the default must be a text, a number, true, false or a list")
        return self

    def _refuse_circles(self, path: list[str]) -> None:
        for key in self.agents[path[-1]].consults:
            if key in path:
                raise ValueError(f"{place(path[-1])}.consults: {' → '.join([*path, key])} is a circle")
            self._refuse_circles([*path, key])

    @property
    def backstage(self) -> set[str]:
        """Specialists that are only consulted: the front desk sends nobody to them."""
        consulted = {key for agent in self.agents.values() for key in agent.consults}
        allowed = self.handoffs_of(FRONT_DESK)
        return set() if allowed is None else consulted - {FRONT_DESK, *allowed}

    def handoffs_of(self, key: str) -> list[str] | None:
        """None is everyone. The way into an emergency is always open, and so is the way back out."""
        agent = self.agents[key]
        if agent.handoffs is None:
            return None
        urgent = [other for other in self.agents if self.agents[other].urgent]
        return [*agent.handoffs, *urgent, FRONT_DESK] if agent.urgent else [*agent.handoffs, *urgent]

    def memory_model(self) -> type[BaseModel] | None:
        """Each value keeps the type of its default."""
        fields: dict[str, Any] = {key: (type(default), default) for key, default in self.memory.items()}
        limits = ConfigDict(str_max_length=1000, allow_inf_nan=False)
        return create_model("Memory", __config__=limits, **fields) if fields else None


def place(agent: str) -> str:
    return agent if agent == FRONT_DESK else f"specialists.{agent}"


def read_desk_file(path: Path) -> DeskFile:
    try:
        text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # Pasted from a web page.
        return DeskFile.model_validate(tomllib.loads(text))
    except InvalidInput as error:
        raise ConfigError(str(error)) from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        raise ConfigError(f"{path}: {causes(error)}") from error
