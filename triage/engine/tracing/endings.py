"""How a session stands after its last turn, which tells finished from abandoned."""

from collections.abc import Mapping
from typing import Any, Literal

Ending = Literal["result", "answered", "question", "stuck", "person"]

ENDINGS: dict[Ending, dict[str, str]] = {
    "result": {"outcome": "finished", "meaning": "Got a result"},
    "answered": {"outcome": "finished", "meaning": "Got an answer, with nothing left open"},
    "question": {"outcome": "abandoned", "meaning": "Left a question unanswered"},
    "stuck": {"outcome": "abandoned", "meaning": "Left when the desk couldn't help"},
    "person": {"outcome": "with_person", "meaning": "Was handed to a person"},
}

_DEAD_ENDS = {"not_understood", "step_limit", "human_requested", "action_failed"}


def ending_of(reply: Mapping[str, Any] | None, flags: list[str]) -> Ending:
    """`reply` is None for a failed turn."""
    if reply is None:
        return "stuck"
    if reply.get("with_person"):
        return "person"
    if _DEAD_ENDS.intersection(flags):
        return "stuck"
    if reply["data"] is not None and not reply["question"]:
        return "result"
    return "question" if open_question(reply) else "answered"


def open_question(reply: Mapping[str, Any]) -> str | None:
    """An LLM often closes on a polite question that needs no answer, so only a routine's is counted."""
    if reply["question"]:
        return str(reply["question"]["text"])
    last_line: str = reply["answer"].rpartition("\n")[2]
    return last_line if "?" in last_line and not reply["ai_generated"] else None
