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

MEANINGS: dict[Flag, str] = {
    "bounce": "An agent handed the message straight back without using a tool",
    "handoff_not_made": "The LLM announced a handoff and made none",
    "handoff_dropped": "The LLM asked for two handoffs at once, and only one was made",
    "step_limit": "The turn ran out of steps, and its work was dropped",
    "not_understood": "The message wasn't understood",
    "blocked_figure": "The LLM stated a sum or rate that nothing had given it",
    "chain_rebuilt": "The provider's chain was lost or too long, so it was rebuilt from the log",
    "degraded": "The LLM failed, and the turn was finished without it",
    "human_requested": "The user asked for a person, or the desk called for one",
    "guardrail": "A guardrail stopped the message or its answer",
    "refused": "The LLM or its provider refused to answer",
    "outcome_unknown": "An action was begun, and it isn't known whether it was carried out",
    "action_failed": "An action was not carried out: the system behind it refused or was down",
    "unhelpful": "The user rated the answer as unhelpful",
    "person_timed_out": "Nobody answered in time, so the conversation went back to the desk",
    "failed": "The turn ended in an error and changed nothing",
}


def bounces(steps: list[dict[str, Any]]) -> bool:
    """An agent handed the message straight back without using a tool."""
    came_from = None
    for step in steps:
        if step["kind"] == "handoff" and came_from and step.get("to") == came_from:
            return True
        if step["kind"] in ("handoff", "tool"):
            came_from = step.get("from")
    return False
