"""The engine's side of a turn in progress: all that a desk's author needn't see."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agents import ModelProvider

from triage.engine.context import Turn, current_turn
from triage.engine.messages import Listener, Usage
from triage.engine.models.chain import Chain
from triage.engine.models.items import Item
from triage.texts import Texts

_TEXTS = Path(__file__).with_name("locales")

current_run: ContextVar["Run"] = ContextVar("current_run")
"""For the code that the SDK hands no context of ours: models, hooks and the trace processor."""


class Stop(Exception):
    """Ends the agents' run with an answer of the engine's own."""

    def __init__(self, answer: str, *, undo: bool = False, forget_message: bool = False) -> None:
        self.answer = answer
        self.undo = undo
        """Drop what the turn did to the state, the memory and the history."""
        self.forget_message = forget_message
        """Keep the user's message out of later requests too."""


@dataclass(kw_only=True, eq=False)
class Run:
    turn: Turn[Any]
    chain: Chain
    deadline: float
    nested_models: ModelProvider
    listener: Listener | None = None
    paused: dict[str, Any] | None = None
    """A run that waits for the user to approve a tool, as it is stored."""
    is_aside: bool = False
    """An agent is being consulted by another, out of the user's sight."""
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)

    notes: list[Item] | None = None
    """What precedes the user's message for the LLM. None until the LLM's first step."""
    items: list[Item] = field(default_factory=list)
    """This turn's history so far."""
    said: list[tuple[str, bool]] = field(default_factory=list)
    """Each step's text, and whether an LLM wrote it."""
    own_calls: set[str] = field(default_factory=set)
    """The ids of the calls that the LLM made in this turn."""
    has_sent_back: bool = False
    tool_failed: bool = False
    wants_person: str | None = None
    """Why an agent asked for a person, if one did."""
    shown: str = ""
    usage: Usage = field(default_factory=Usage)
    steps: list[dict[str, Any]] = field(default_factory=list)

    @contextmanager
    def as_current(self) -> Iterator[None]:
        outer_run, outer_turn = current_run.set(self), current_turn.set(self.turn)
        try:
            yield
        finally:
            current_run.reset(outer_run)
            current_turn.reset(outer_turn)

    def text(self, key: str, **values: object) -> str:
        return Texts(_TEXTS, self.turn.language)(key, **values)

    def word_on_the_effect(self) -> str:
        """For a turn that began an action and has no answer of its own."""
        if self.turn.results and not self.tool_failed:
            return self.text("done_without_answer")
        self.turn.flag("outcome_unknown")
        return self.text("outcome_unknown")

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

    def show_draft(self, text: str) -> None:
        """The text of the step being taken, after that of earlier steps."""
        if text:
            earlier = [said for said, _ in self.said] if self.turn.desk.front is None else []
            self.show("\n\n".join([*earlier, text]))
