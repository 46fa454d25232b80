"""The turn in progress: the SDK's run context, shared by routines and tools."""

from __future__ import annotations

import datetime as dt
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from triage.engine.desk import Desk, State
from triage.engine.messages import Listener, Question, Usage
from triage.texts import Language, Texts

if TYPE_CHECKING:
    from triage.engine.memory import Memory
    from triage.engine.models.chain import Chain
    from triage.engine.models.llm import Llm
    from triage.engine.tracing.flags import Flag
    from triage.settings import Settings

current_turn: ContextVar[Turn[Any]] = ContextVar("current_turn")
"""For the code that the SDK hands no context: the model, the trace processor and log records."""

_TEXTS = Path(__file__).with_name("locales")


@dataclass(kw_only=True, eq=False)
class Turn(Generic[State]):
    desk: Desk[State]
    settings: Settings
    today: dt.date
    message: str
    """With personal numbers already masked."""
    language: Language
    state: State
    """A working copy, stored only if the turn succeeds."""
    memory: Memory
    agent: str
    """The key of the agent that now has the conversation."""
    is_first: bool = False

    # What happened so far, for routines to read.
    handoffs: list[dict[str, str]] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    """Each called tool's last result, by the tool's name."""
    ai_generated: bool = False
    """The latest step was the LLM's."""

    # The desk's to set.
    work: Any = None
    """The desk's own notes for this turn; never stored."""
    question: Question | None = None
    data: Any = None
    view: Any = None
    """The words that go with `data`, for a page to lay out."""

    # The engine's.
    label: str
    """Names the session in logs and to the provider without giving its id away."""
    chain: Chain
    llm: Llm | None
    """None while the built-in model has the turn."""
    deadline: float
    listener: Listener | None = None
    shown: str = ""
    usage: Usage = field(default_factory=Usage)
    steps: list[dict[str, Any]] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)

    def flag(self, flag: Flag) -> None:
        if flag not in self.flags:
            self.flags.append(flag)

    def emit(self, event: str, data: dict[str, Any]) -> None:
        if self.listener:
            self.listener(event, data)

    def show(self, text: str) -> None:
        """Stream what `text` adds to the answer so far, or replace an answer that was withdrawn."""
        if not text.startswith(self.shown):
            self.emit("delta", {"text": text, "replace": True})
        elif text != self.shown:
            self.emit("delta", {"text": text.removeprefix(self.shown)})
        self.shown = text

    def stock_text(self, key: str) -> str:
        return Texts(_TEXTS, self.language)(key)
