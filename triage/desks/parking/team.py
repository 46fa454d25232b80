"""The six agents. They share most tools and one routine, which passes the work from hand to hand."""

import json
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, NamedTuple

from agents import FunctionTool, RunContextWrapper

from triage.desks.parking import listening, replies, words
from triage.desks.parking.state import Consultation
from triage.desks.parking.tools import calculators, following, general, interview, plans, products, request
from triage.desks.parking.tools.schemas import with_ids
from triage.desks.parking.visit import Errand, Paragraph, Visit
from triage.engine.context import Turn
from triage.engine.desk import Call, HandOff, Say, Specialist, Step, tool
from triage.errors import InvalidInput
from triage.savings import Catalog

MOST_LLM_STEPS = 3
"""If the LLM still hasn't answered, code does. With the engine's one correction, that is four requests."""

Tool = Callable[..., Awaitable[Paragraph]]

INSTRUCTIONS = """\
You advise savers on Korean parking accounts (파킹통장), warmly and briefly.
- First call, together, every tool that the message needs. You have them all, so don't transfer unless a \
result's `next` says so. After a change the desk asks its next question or builds the plans by itself.
- Record only what the saver stated, and all of it: sums that leave or arrive on a day are flows, accounts \
they have are held. Money with no end is 12 months with on_call; say so. If a day or a sum is unclear, ask. \
Tell them plainly of anything that you couldn't record.
- Then answer every part of the message in a few sentences, from the results. Facts and figures come from \
tools only; if they have none, say so. Never promise that money can be withdrawn unless a result says it can.
- A result marked `shown` is printed under your words as it is. Don't repeat it, or its question.
- If you ask a question of your own, the desk's question waits. Only a plain yes or no answers that one."""


class Role(NamedTuple):
    names: dict[str, str]
    description: str
    own_tool: Tool | None = None


ROLES = {
    "front_desk": Role({"ko": "안내 데스크", "en": "Front desk"}, "General questions and memory."),
    "eligibility": Role(
        {"ko": "가입 조건 담당", "en": "Eligibility"}, "The request, and which products fit it."
    ),
    "question": Role(
        {"ko": "우대 조건 담당", "en": "Bonus conditions"},
        "Asks about bonus conditions.",
        interview.next_question,
    ),
    "strategy": Role({"ko": "플랜 설계 담당", "en": "Planning"}, "Builds the plans.", plans.build_plans),
    "comparator": Role({"ko": "비교 담당", "en": "Comparison"}, "Weighs the plans.", plans.weigh_plans),
    "formatter": Role({"ko": "결과 안내 담당", "en": "Results"}, "Shows the plans.", plans.present_plans),
}
SHARED_TOOLS: tuple[Tool, ...] = (
    request.update_request,
    interview.answer_question,
    request.go_back,
    general.look_up,
    products.rank_products,
    products.compare_products,
    calculators.calculate,
    calculators.what_if,
    following.explain_plan,
    following.mark_done,
    general.manage_memory,
)


def specialists(catalog: Catalog) -> list[Specialist]:
    shared = [_desk_tool(function, catalog) for function in SHARED_TOOLS]
    return [
        Specialist(
            key=key,
            name=role.names,
            description=role.description,
            instructions=INSTRUCTIONS,
            tools=[*shared, _desk_tool(role.own_tool, catalog)] if role.own_tool else shared,
            routine=routine,
        )
        for key, role in ROLES.items()
    ]


def routine(turn: Turn[Consultation]) -> Step | None:
    """Do the next errand, or hand to the agent whose errand it is. None gives the LLM the step."""
    visit: Visit = turn.work
    if visit.llm_leads and not turn.has_llm:
        listening.take_over(visit)
    if visit.called or not visit.llm_leads:
        while errand := next(iter(visit.errands), None) or next_stage(visit):
            if errand.agent != turn.agent:
                return HandOff(errand.agent, getattr(errand.step, "tool", "a reply").replace("_", " "))
            visit.errands = visit.errands[1:]
            if isinstance(errand.step, Call):
                return errand.step
            visit.paragraphs.append(Paragraph(errand.step.text))
    if visit.llm_leads and visit.llm_steps < MOST_LLM_STEPS:
        visit.llm_steps += 1
        return None
    return Say(replies.by_code(visit))


def next_stage(visit: Visit) -> Errand | None:
    """The consultation goes on from wherever it stands: a question, or else new plans."""
    progress = visit.progress
    if visit.weighed and not visit.plan_text:
        return Errand("formatter", Call("present_plans"))
    if visit.plans and not visit.weighed:
        return Errand("comparator", Call("weigh_plans"))
    is_waiting = visit.is_refused or visit.asks_what_is_done or visit.state.missing
    if is_waiting or progress.plans_are_current or not progress.wants_advice:
        return None
    if not visit.has_asked:
        return Errand("question", Call("next_question"))
    if visit.is_interviewed and not visit.has_unused_fact:
        return Errand("strategy", Call("build_plans"))
    return None


def _desk_tool(function: Tool, catalog: Catalog) -> FunctionTool:
    @wraps(function)
    async def run(context: RunContextWrapper[Turn[Consultation]], *arguments: Any) -> str:
        visit: Visit = context.context.work
        async with visit.one_at_a_time:
            visit.called.append(function.__name__)
            try:
                paragraph = await function(visit, *arguments)
            except InvalidInput as error:
                paragraph = _refusal(visit, error, function)
        if function not in (interview.next_question, plans.present_plans):  # Theirs have places of their own.
            visit.paragraphs.append(paragraph)
        return json.dumps(_result(visit, paragraph, function), ensure_ascii=False)

    run.__annotations__ = function.__annotations__ | {"visit": RunContextWrapper[Any], "return": str}
    made = tool(run)
    made.params_json_schema = with_ids(made.params_json_schema, catalog)
    return made


def _refusal(visit: Visit, error: InvalidInput, function: Tool) -> Paragraph:
    if function not in SHARED_TOOLS:  # No plan can be made, so the chain stops here.
        visit.is_refused, visit.plans, visit.weighed = True, None, None
        visit.paragraphs.append(Paragraph(words.problem(error, visit.say)))
    elif visit.llm_leads:
        raise error
    return Paragraph(words.problem(error, visit.say))


def _result(visit: Visit, paragraph: Paragraph, function: Tool) -> dict[str, Any]:
    result: dict[str, Any] = {"result": paragraph.text or "done"}
    if paragraph.is_verbatim and paragraph.text:
        result["shown"] = True
    if function is request.update_request and visit.state.missing:
        result["ask_for"] = ["period" if name == "months" else name for name in visit.state.missing]
    if not visit.turn.settings.shortcuts and (stage := next_stage(visit)) and isinstance(stage.step, Call):
        is_here = stage.agent == visit.turn.agent
        result["next"] = stage.step.tool if is_here else f"transfer_to_{stage.agent}, then {stage.step.tool}"
    return result
