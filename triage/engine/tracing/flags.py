"""What deserves an operator's look."""

from typing import Any, Literal

Flag = Literal[
    "bounce",
    "handoff_not_made",
    "handoff_dropped",
    "step_limit",
    "not_understood",
    "blocked_figure",
    "chain_rebuilt",
    "degraded",
    "human_requested",
    "guardrail",
    "refused",
    "outcome_unknown",
    "action_failed",
    "unhelpful",
    "person_timed_out",
    "failed",
]


def bounces(steps: list[dict[str, Any]]) -> bool:
    """An agent handed the message straight back without using a tool."""
    came_from = None
    for step in steps:
        if step["kind"] == "handoff" and came_from and step.get("to") == came_from:
            return True
        if step["kind"] in ("handoff", "tool"):
            came_from = step.get("from")
    return False
