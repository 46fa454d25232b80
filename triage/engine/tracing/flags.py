"""What deserves an operator's look."""

import re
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
    "failed",
]

_ANNOUNCES_HANDOFF = re.compile(
    r"(연결|전달|이관)\s*(해|시켜)?\s*(드리겠|드릴게|하겠|할게)"
    r"|(넘겨|바꿔)\s*(드리겠|드릴게)|(담당|전문)\S*(에게|께|로)\s*안내"
    r"|\b(transfer(ring)?|connect(ing)?|hand(ing)?|pass(ing)?|rout(e|ing)|put(ting)?) you\b|transfer_to_",
    re.IGNORECASE,
)
_ASKS_FOR_A_PERSON = re.compile(
    r"(상담\s?[원사]|직원|담당자|사람)\S{0,2}\s?(좀\s)?(연결|바꿔|불러|통화|얘기|이야기|대화)"
    r"|\b(talk|speak|connect me|transfer me) (to|with) (an? )?(real |live )?"
    r"(human|person|agent|someone|staff)",
    re.IGNORECASE,
)


def asks_for_a_person(message: str) -> bool:
    return bool(_ASKS_FOR_A_PERSON.search(message))


def announces_handoff(answer: str) -> bool:
    return bool(_ANNOUNCES_HANDOFF.search(answer))


def bounces(steps: list[dict[str, Any]]) -> bool:
    """An agent handed the message straight back without using a tool."""
    came_from = None
    for step in steps:
        if step["kind"] == "handoff" and came_from and step.get("to") == came_from:
            return True
        if step["kind"] in ("handoff", "tool"):
            came_from = step.get("from")
    return False
