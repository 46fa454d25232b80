"""What a desk file may say, and errors that name the file, the key and the cause."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from triage.engine.messages import cause
from triage.errors import ConfigError, InvalidInput
from triage.formats.text import read_text

FRONT_DESK = "front_desk"


def _by_language(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError("must be a text, or a table of texts with the keys ko and en")
    return {"ko": value} if isinstance(value, str) else value


def _pattern(value: object) -> re.Pattern[str]:
    try:  # Korean spacing is free, so a space outside [...] matches any spacing, or none.
        return re.compile(re.sub(r" (?![^\[]*\])", r"\\s*", str(value)), re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error.msg}") from error


Language = Annotated[str, Field(pattern="^(ko|en)$")]
Wording = Annotated[dict[Language, str], BeforeValidator(_by_language)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Table(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            raise ValueError("must be a table")
        for key in sorted(table.keys() - cls.model_fields.keys()):
            meant = difflib.get_close_matches(key, cls.model_fields, 1)
            hint = f"did you mean {meant[0]}?" if meant else f"the keys are {', '.join(cls.model_fields)}"
            raise ValueError(f"unknown key {key}; {hint}")
        return table


class AgentTable(_Table):
    name: Wording = {}
    description: str = ""
    instructions: str = ""
    examples: list[str] = []
    patterns: list[Annotated[re.Pattern[str], BeforeValidator(_pattern)]] = []
    reply: Wording = {}
    handoffs: Names | None = None
    urgent: bool = False
    documents: str | None = None
    tables: Names = []
    web_search: bool = False
    consults: Names = []

    @property
    def has_llm_tools(self) -> bool:
        return bool(self.tables or self.web_search or self.consults)

    @model_validator(mode="after")
    def _urgent_works_without_an_llm(self) -> Self:
        if self.urgent and not (self.reply and (self.examples or self.patterns)):
            raise ValueError("an urgent specialist needs a reply, and examples or patterns")
        return self


class DeskFile(_Table):
    version: Literal[1] = 1
    title: Wording
    openers: dict[Language, list[str]] = {}
    output: Names = []
    memory: dict[str, Any] = {}
    front_desk: AgentTable = Field(default_factory=AgentTable)
    specialists: dict[str, AgentTable] = Field(min_length=1)

    @property
    def agents(self) -> dict[str, AgentTable]:
        return {FRONT_DESK: self.front_desk, **self.specialists}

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

    def memory_model(self) -> type[BaseModel] | None:
        """Each value keeps the type of its default."""
        fields: dict[str, Any] = {key: (type(default), default) for key, default in self.memory.items()}
        limits = ConfigDict(str_max_length=1000, allow_inf_nan=False)
        return create_model("Memory", __config__=limits, **fields) if fields else None


def place(agent: str) -> str:
    return agent if agent == FRONT_DESK else f"specialists.{agent}"


def read_desk_file(path: Path) -> DeskFile:
    try:
        return DeskFile.model_validate(tomllib.loads(read_text(path)))
    except InvalidInput as error:
        raise ConfigError(str(error)) from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        problems = (cause(problem["loc"], problem["msg"]) for problem in error.errors()[:5])
        raise ConfigError(f"{path}: {'; '.join(problems)}") from error
