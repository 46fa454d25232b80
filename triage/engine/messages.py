"""What goes into a turn and what comes out."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from triage.texts import Language

MAX_MESSAGE_LENGTH = 4_000

Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Listener = Callable[[str, dict[str, Any]], None]
"""Hears a turn's `handoff`, `tool` and `delta` events as they happen."""


class Message(BaseModel):
    message: str = Field(max_length=MAX_MESSAGE_LENGTH)
    session_id: Id | None = None
    desk: Id | None = None
    request_id: Annotated[Id, Field(min_length=16)] | None = None
    memory_id: Id | None = None
    language: Language | None = Field(None, description="Used while the user's words don't tell.")

    @field_validator("message")
    @classmethod
    def _is_text(cls, message: str) -> str:
        if "\0" in message:
            raise ValueError("must not contain NUL characters")
        if not message.strip():
            raise ValueError("must not be empty")
        return message.strip()


class Question(BaseModel):
    id: str
    text: str
    choices: list[str]


class Usage(BaseModel):
    model_requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Reply(BaseModel):
    answer: str
    session_id: str
    memory_id: str | None
    message_count: int
    agent: str
    handoffs: list[dict[str, str]]
    question: Question | None
    state: dict[str, Any]
    facts: list[str] = Field(description="The state in the user's words, for display.")
    data: Any
    view: Any = Field(None, description="The words that go with `data`, for a page to lay out.")
    usage: Usage
    degraded: bool
    ai_generated: bool = Field(description="An LLM wrote the answer, so label it as such.")
    language: Language
    previous_response_id: str | None


def causes(error: ValidationError) -> str:
    """Name each field at fault and why, without quoting its value."""
    return "; ".join(cause(problem["loc"], problem["msg"]) for problem in error.errors()[:5])


def cause(location: tuple[int | str, ...], reason: str) -> str:
    field = ".".join(str(part)[:60] for part in location)
    return f"{field}: {reason}".removeprefix(": ").replace("Value error, ", "")
