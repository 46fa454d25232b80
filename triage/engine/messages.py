"""What goes into a turn and what comes out."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator

from triage.texts import Language

MAX_MESSAGE_LENGTH = 4_000
MAX_SUGGESTIONS = 4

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
    answer_in: Language | None = Field(None, description="The user chose it, so it wins over their words.")
    set: dict[str, Any] | None = Field(None, description="Typed changes; `message` is then not read.")
    question_id: Id | None = Field(None, description="The question that this message answers.")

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
    cached_tokens: int = 0

    def add(self, input_tokens: int = 0, output_tokens: int = 0, cached_tokens: int = 0) -> None:
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.cached_tokens += cached_tokens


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
    unused: list[str] = Field([], description="The parts of the message that the desk could not use.")
    suggestions: list[str] = Field([], description="Messages that the user may send next.")
    with_person: bool = Field(False, description="A person has the conversation, or it waits for one.")
