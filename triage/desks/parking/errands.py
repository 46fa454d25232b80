"""Which agent takes each step."""

from collections.abc import Iterable

from triage.desks.parking.visit import Errand
from triage.engine.desk import Call, Say

_OWNERS = {
    "update_request": "eligibility",
    "go_back": "eligibility",
    "rank_products": "eligibility",
    "answer_question": "question",
    "compare_products": "comparator",
    "calculate": "comparator",
    "what_if": "comparator",
    "explain_plan": "formatter",
    "mark_done": "formatter",
    "look_up": "front_desk",
    "manage_memory": "front_desk",
}
_WEIGHED_PARTS = ("why", "comparison", "gain")


def errands_for(steps: Iterable[Call | Say]) -> list[Errand]:
    """A remark is made by whoever did the errand before it."""
    errands: list[Errand] = []
    for step in steps:
        speaker = errands[-1].agent if errands else "front_desk"
        errands.append(Errand(speaker, step) if isinstance(step, Say) else _errand(step))
    return errands


def _errand(step: Call) -> Errand:
    if step.tool == "explain_plan" and step.arguments["part"] in _WEIGHED_PARTS:
        return Errand("comparator", step)
    if step.tool == "look_up" and step.arguments.get("names"):
        return Errand("eligibility", step)
    return Errand(_OWNERS[step.tool], step)
