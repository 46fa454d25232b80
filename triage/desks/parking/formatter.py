"""Formatter gives the plans in a fixed shape: as text, as `data`, and as the `view` that a page draws."""

import json
from typing import Literal

from triage.desks.parking import words
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist
from triage.savings import law
from triage.savings.calendar import business_day, next_opening


@speaking_tool
async def present_plans(visit: Visit) -> str:
    """Write out the three plans for the saver."""
    advice, progress = visit.compared or await visit.advice(), visit.state.progress
    view = words.view(advice, visit.catalog, visit.say, with_notice=not progress.notice_given)
    visit.turn.data, visit.turn.view = advice.model_dump(mode="json"), view | {"lead": visit.text()}
    visit.done |= {"build_plans", "weigh_plans"}
    plans = (words.recommended(advice), *advice.plans)
    # Changing a limit that the plans never touched shouldn't print them all again.
    nets, is_updated = [each.net for each in advice.plans], bool(visit.reading.changes)
    is_unchanged = is_updated and nets == progress.nets and not visit.reading.changes.output_format
    shift = _shift(visit, nets[-1]) if is_updated else ""
    progress.nets, progress.accounts_used = nets, len(plans[0].accounts)
    progress.shown = list(dict.fromkeys(account.product_id for each in plans for account in each.accounts))
    progress.last_product = next(iter(progress.shown), None)
    progress.question, progress.plans_are_current, progress.notice_given = None, True, True
    if visit.state.output_format == "json":
        return json.dumps(visit.turn.data, ensure_ascii=False)
    style = "unchanged" if is_unchanged else visit.state.output_format
    return shift + words.text(view, advice.recommended, style, visit.say)


def _shift(visit: Visit, best: int) -> str:
    """What a new limit or condition cost or added, when the money and the period are the same."""
    progress = visit.state.progress
    if not progress.nets or best == progress.nets[-1] or {"amount", "months"} & progress.before.keys():
        return ""
    key = "plan.now_more" if best > progress.nets[-1] else "plan.now_less"
    return visit.say(key, won=words.won(abs(best - progress.nets[-1]), visit.say)) + "\n\n"


@speaking_tool
async def spell_out(
    visit: Visit, topics: list[Literal["explain_calculation", "steps"]], plan_number: int | None
) -> str:
    """How the interest was calculated, or what to open and move when. plan_number: 1 to 3, or null."""
    say, lines = visit.say, []
    if "steps" in topics and (visit.state.last_opened_on or not visit.state.is_ready):
        lines.append(_next_opening(visit))
        if not visit.state.is_ready:
            visit.state.progress.wants_advice = True
            return f"{lines[0]} {say('steps.in_general')}"
        if visit.reading.changes.last_opened_on and topics == ["steps"]:
            return lines[0]  # The plans are about to be shown anew, with their steps.
    advice = await visit.advice()
    plan_number = visit.state.progress.chosen_plan = plan_number or visit.state.progress.chosen_plan
    plan = words.chosen_plan(advice, plan_number)
    lines += [*words.provisional(visit.state, say), f"{say(f'plan.{plan.kind}')}: {words.won(plan.net, say)}"]
    if "explain_calculation" in topics:
        lines += words.calculation(plan, say)
    if "steps" in topics:
        lines += [f"{number}. {step}" for number, step in enumerate(words.steps(advice, plan, say), 1)]
        lines += words.waiting_and_bonus_ends(advice, plan, say)
        lines += words.warnings(advice, plan, visit.catalog, say)[: None if plan_number else 1]
    return "\n".join(dict.fromkeys(lines) if topics == ["steps"] else lines)


def _next_opening(visit: Visit) -> str:
    last, today = visit.state.last_opened_on, visit.turn.today
    if last is None:
        return visit.say("steps.gap", days=law.OPENING_GAP_DAYS)
    allowed = max(next_opening(last, law.OPENING_GAP_DAYS), business_day(today))
    return visit.say("steps.next_opening", last=last, day=allowed, days=law.OPENING_GAP_DAYS)


def details(visit: Visit) -> Call | None:
    number = next((each.number for each in visit.reading.references if each.kind == "plan"), None)
    topics = visit.asks("explain_calculation", "steps")
    return (
        Call("spell_out", {"topics": topics, "plan_number": 3 if number == -1 else number})
        if topics
        else None
    )


def presenting(visit: Visit) -> Call | None:
    return Call("present_plans") if visit.compared else None


AGENT = Specialist(
    key="formatter",
    name={"ko": "결과 안내 담당", "en": "Results"},
    description="Shows the plans, the calculation, and the steps to take.",
    instructions="You show the plans with present_plans, giving its text as it is, and the calculation "
    "or the steps with spell_out." + HOW_TOOLS_WORK,
    tools=[present_plans, spell_out],
    routine=routine,
)
