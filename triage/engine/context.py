"""The turn in progress, as a desk's routines, hooks and tools see it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from triage.engine.memory import Memory
from triage.engine.messages import Question
from triage.engine.tracing.flags import Flag
from triage.settings import Settings
from triage.texts import Language

State = TypeVar("State")

current_turn: ContextVar[Turn[Any]] = ContextVar("current_turn")


@dataclass
class Effects:
    """What lets an action outside the service happen once, however often its turn is tried."""

    key: str
    unsettled: str | None
    record: Callable[[str], Awaitable[None]]
    key_was_read: bool = False
    has_begun: bool = False


@dataclass(kw_only=True, eq=False)
class Turn(Generic[State]):
    desk: Any
    """The `Desk` that takes this turn."""
    settings: Settings
    today: dt.date
    message: str
    """With personal numbers already masked."""
    was_masked: bool = False
    set: dict[str, Any] | None = None
    """Typed changes that came with the message. If there are any, the message is not to be read."""
    asked: Question | None = None
    """The question that the last reply left open."""
    is_choice: bool = False
    """The message is exactly one of the last reply's suggestions or choices."""
    language: Language
    state: State
    """A working copy, stored only if the turn succeeds."""
    memory: Memory
    user: Mapping[str, Any]
    """Who the operator's backend said this is. Read-only, and empty for an unknown user."""
    agent: str
    """The key of the agent that now has the conversation."""
    is_first: bool = False
    has_llm: bool = False
    """False while the built-in model has the turn."""
    user_messages: list[str] = field(default_factory=list)
    """The earlier ones that the LLM is given."""
    session_label: str
    """Names the session in logs without giving its id away."""

    # What happened so far, for routines to read.
    handoffs: list[dict[str, str]] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    """Each called tool's last result, by the tool's name."""
    ai_generated: bool = False
    """The latest step was the LLM's. In `Desk.finish`: the LLM wrote some of the answer."""
    flags: list[Flag] = field(default_factory=list)

    # The desk's to set.
    work: Any = None
    """The desk's own notes for this turn; never stored."""
    question: Question | None = None
    suggestions: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    data: Any = None
    view: Any = None
    """The words that go with `data`, for a page to lay out."""

    _effects: Effects

    @staticmethod
    def current() -> Turn[Any]:
        """For code that is handed no turn, such as the tools of plain SDK agents."""
        return current_turn.get()

    def flag(self, flag: Flag) -> None:
        if flag not in self.flags:
            self.flags.append(flag)

    @property
    def idempotency_key(self) -> str:
        """The same until a turn that used it is stored, with no failed tool and no unknown outcome."""
        self._effects.key_was_read = True
        return self._effects.key

    async def begin_effect(self, name: str) -> None:
        """Record, before an outside call, that it may happen even if this turn is never stored."""
        await self._effects.record(name)
        self._effects.has_begun = True

    @property
    def has_begun_effect(self) -> bool:
        return self._effects.has_begun

    @property
    def unsettled_effect(self) -> str | None:
        """The name given to `begin_effect` by an earlier turn that was never stored."""
        return self._effects.unsettled
