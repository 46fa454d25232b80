"""What a script is shown of a request, and what it may answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from triage.engine.desk import Step
from triage.engine.models.items import Item, text_of


@dataclass(frozen=True)
class Seen:
    """One request, as the provider sees it."""

    body: dict[str, Any]
    history: list[Item]
    """The whole chain, then the request's input."""
    query: dict[str, str] = field(default_factory=dict)

    @property
    def tools(self) -> list[str]:
        return [tool.get("name", tool["type"]) for tool in self.body.get("tools", [])]

    @property
    def user_messages(self) -> list[str]:
        return [text_of(item) for item in self.history if item.get("role") == "user"]

    @property
    def calls(self) -> list[Item]:
        return [item for item in self.history if item.get("type") == "function_call"]


@dataclass
class Refusal(Exception):
    status: int
    """With 200, a plain response comes back as `failed`."""
    code: str | int | None = None
    param: str | None = None
    message: str = "Refused."
    retry_after: float | None = None
    in_stream: bool = False
    """Send it as an event after a 200, if the request streams."""
    retry_after_ms: float | None = None

    def body(self) -> dict[str, Any]:
        error = {"message": self.message, "type": "invalid_request_error"}
        return {"error": error | {"param": self.param, "code": self.code}}


@dataclass(frozen=True)
class CutOff:
    """An answer that stops after `text`, for the reason `length` or `content_filter`."""

    text: str
    reason: str = "length"


Scripted = Step | Sequence[Step | Item] | Refusal | CutOff
Script = Callable[[Seen], Scripted]
