"""A handoff-based chat service on the OpenAI Agents SDK."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from triage.errors import Busy, ConfigError, InvalidInput, NotFound, TriageError, Unavailable

if TYPE_CHECKING:
    from triage.desks import load_desks
    from triage.engine.context import Turn
    from triage.engine.desk import Call, Desk, HandOff, Say, Specialist, Step, tool
    from triage.engine.engine import Engine
    from triage.engine.messages import Question, Reply
    from triage.settings import Settings

__all__ = [
    "Busy",
    "Call",
    "ConfigError",
    "Desk",
    "Engine",
    "HandOff",
    "InvalidInput",
    "NotFound",
    "Question",
    "Reply",
    "Say",
    "Settings",
    "Specialist",
    "Step",
    "TriageError",
    "Turn",
    "Unavailable",
    "load_desks",
    "tool",
]

_MODULES = ("settings", "engine.messages", "engine.desk", "engine.context", "engine.engine", "desks")


def __getattr__(name: str) -> Any:
    # The SDK takes over a second to import, which `triage.savings` and `triage --help` shouldn't pay.
    if name in __all__:
        for module in (
            "settings",
            "engine.messages",
            "engine.desk",
            "engine.context",
            "engine.engine",
            "desks",
        ):
            if name in vars(found := import_module(f"triage.{module}")):
                return getattr(found, name)
    raise AttributeError(f"module 'triage' has no attribute {name!r}")
