"""What is asked of a provider and what it gives back, whichever API it speaks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from agents import AgentOutputSchemaBase, FunctionTool, Handoff, ModelSettings, Tool

from triage.engine.models.items import Item, tokens

OnText = Callable[[str], None]
"""Called with the whole text so far, whenever it grows."""


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """An agent as the provider sees it: all of a request but the conversation."""

    model: str
    instructions: str | None
    tools: list[Tool]
    handoffs: list[Handoff[Any, Any]]
    settings: ModelSettings
    output_schema: AgentOutputSchemaBase | None
    stored: Any
    """A prompt that the provider keeps, if the agent names one."""
    cache_key: str

    @property
    def functions(self) -> list[FunctionTool]:
        return [tool for tool in self.tools if isinstance(tool, FunctionTool)]

    def size(self) -> int:
        tools = [(tool.name, tool.description, tool.params_json_schema) for tool in self.functions]
        handoffs = [(h.tool_name, h.tool_description, h.input_json_schema) for h in self.handoffs]
        return tokens([self.instructions, tools, handoffs]) + 20 * (len(tools) + len(handoffs))


@dataclass(frozen=True, kw_only=True)
class Request:
    prompt: Prompt
    items: list[Item]
    previous_id: str | None = None
    is_simple: bool = False
    """Leave out `strict`, which some gateways refuse."""
    on_text: OnText | None = None


@dataclass(frozen=True, kw_only=True)
class Response:
    items: list[Item]
    id: str | None = None
    previous_id: str | None = None
    """As the provider echoed it."""
    usage: dict[str, int] = field(default_factory=dict)


class Provider(Protocol):
    keeps_chains: bool

    async def send(self, request: Request) -> Response:
        """Raises a `Fault` unless the response is whole."""


def usage_of(usage: dict[str, Any] | None) -> dict[str, int]:
    usage = usage or {}
    return {
        "input_tokens": usage.get("input_tokens") or 0,
        "output_tokens": usage.get("output_tokens") or 0,
        "cached_tokens": (usage.get("input_tokens_details") or {}).get("cached_tokens") or 0,
    }


def without_strict(described: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in described.items() if key != "strict"}
