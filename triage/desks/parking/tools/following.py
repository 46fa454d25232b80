"""Questions about a plan, and following it: what is due, and what is done."""

from typing import Literal

from triage.desks.parking import words
from triage.desks.parking.arrival import is_under_way, resumed
from triage.desks.parking.state import PLAN_NUMBERS, ShownPlans
from triage.desks.parking.tools.plans import pin_plans
from triage.desks.parking.tools.request import keep
from triage.desks.parking.visit import Paragraph, Visit
from triage.desks.parking.words import explanations
from triage.engine.desk import Call
from triage.errors import InvalidInput
from triage.savings import Advice, law
from triage.savings.calendar import business_day, next_opening
from triage.savings.plans import WeighedPlan

Part = Literal[
    "plans",
    "steps",
    "next_step",
    "calculation",
    "calendar",
    "summary",
    "balances",
    "why",
    "comparison",
    "gain",
    "interest",
    "withdrawal",
]
PlanKey = Literal["single", "split", "switch", "starred"]

_ABOUT_THE_STEPS = ("plans", "steps", "next_step", "calendar")


async def explain_plan(visit: Visit, part: Part, plan: PlanKey | None = None) -> Paragraph:
    """One side of the saver's plans. Asking for a plan's steps chooses that plan.

    Args:
        part: plans: show them again. balances: what stays in each account. gain: over staying put.
            interest: by the day and month. withdrawal: whether the money can be taken out in time.
        plan: single is ①, split ②, switch ③; null for the chosen or recommended one.
    """
    progress = visit.progress
    if part in _ABOUT_THE_STEPS and is_under_way(progress.pinned, visit.today):
        progress.pinned = pinned_plans(visit, plan)
        visit.asks_what_is_done = True  # The pinned steps say more than a new plan that ignores them.
        return Paragraph(visit.say("steps.calendar") if part == "calendar" else "")
    if part == "plans":
        progress.wants_advice, progress.plans_are_current = True, False
        return Paragraph("")
    if part in ("steps", "next_step") and (visit.is_changed or visit.state.missing):
        progress.wants_advice = True  # New plans are on their way, with their steps.
        return Paragraph(_next_opening(visit))
    advice = await visit.advice()
    chosen = _choose(visit, advice, plan, is_kept=part in _ABOUT_THE_STEPS)
    lines = [*premise(visit), *_lines(visit, part, advice, chosen)]
    return Paragraph("\n".join(lines), is_verbatim=part in ("steps", "calculation"))


def premise(visit: Visit) -> list[str]:
    """Says so when figures are not those of the plans that the saver has seen."""
    if is_under_way(visit.progress.pinned, visit.today):
        return [visit.say("request.from_today")]
    is_open = not (visit.progress.plans_are_current or visit.progress.skips_questions)
    return [visit.say("request.provisional")] if is_open else []


def _choose(visit: Visit, advice: Advice, key: str | None, *, is_kept: bool) -> str:
    progress = visit.progress
    if progress.plans_are_current and progress.pinned is None:
        pin_plans(visit, advice)  # The first release showed plans without pinning them.
    key = key or (progress.pinned.chosen if progress.pinned else PLAN_NUMBERS.get(progress.chosen_plan or 0))
    if key is None or key not in words.plans_by_key(advice):
        key = words.starred_key(advice)
    if is_kept and progress.pinned and key in progress.pinned.plans:
        progress.pinned.chosen = key
    return key


def _lines(visit: Visit, part: Part, advice: Advice, key: str) -> list[str]:
    say, plan = visit.say, words.plans_by_key(advice)[key]
    shown = words.plan_view(advice, key, visit.catalog, say)
    if part in ("steps", "next_step", "calendar"):
        _suggest_done(visit, plan)
    if part == "withdrawal" and explanations.slowest_withdrawal(plan):
        visit.suggest("all_at_once", Call("update_request", {"changes": {"all_at_once": True}}))
    match part:
        case "steps":
            return explanations.steps(shown, say)
        case "next_step":
            return [explanations.next_step(shown, say)]
        case "calendar":
            return [say("steps.calendar"), explanations.next_step(shown, say)]
        case "calculation":
            return [f"{shown['title']}: {shown['net']}", *shown["calculation"]]
        case "summary":
            return explanations.summary(shown, say)
        case "balances" if advice.flows:  # Where money goes depends on when it comes.
            return explanations.steps(shown, say)
        case "balances":
            return explanations.balances(shown, say)
        case "why":
            return explanations.why(advice, say)
        case "comparison":
            return explanations.comparison(advice, visit.catalog, say)
        case "gain":
            holds_any = any(account.held for account in plan.accounts)
            return [
                explanations.gain(advice, plan, say),
                *(words.account_lines(plan, say) if holds_any else []),
            ]
        case "interest":
            return [f"{shown['title']}: {shown['net']}", explanations.average_interest(advice, plan, say)]
        case _:
            return explanations.withdrawal(advice, plan, say)


def _suggest_done(visit: Visit, plan: WeighedPlan) -> None:
    if visit.progress.pinned and plan.steps:
        visit.suggest("done_first", Call("mark_done", {"steps": 1}))
        visit.suggest("calendar", Call("explain_plan", {"part": "calendar"}))


def _next_opening(visit: Visit) -> str:
    state = visit.state
    opened = [day for day in (state.last_opened_on, *(each.opened_on for each in state.held)) if day]
    if not opened:
        return visit.say("steps.in_general", days=law.OPENING_GAP_DAYS) if state.missing else ""
    allowed = max(next_opening(max(opened), law.OPENING_GAP_DAYS), business_day(visit.today))
    when = visit.say("steps.next_opening", last=max(opened), day=allowed, days=law.OPENING_GAP_DAYS)
    is_still_empty = any(account.limited and not account.amount for account in state.held)
    return f"{visit.say('steps.lift_first')} {when}" if is_still_empty else when


async def mark_done(visit: Visit, steps: int, plan: PlanKey | None = None) -> Paragraph:
    """The saver has done the first `steps` numbered steps (0: none). Plans the rest, to the same end.

    Args:
        plan: Null for the chosen one.
    """
    pinned = pinned_plans(visit, plan)
    lines = words.pinned_steps(pinned, visit.say)
    if not 0 <= steps <= len(lines):
        raise InvalidInput(f"done: the plan has {len(lines)} steps", code="no_such_step")
    # Of a line that stands for a run of transfers, only those whose day has come can be done.
    count = sum(max(1, sum(step.on <= visit.today for step in line.steps)) for line in lines[:steps])
    after = resumed(visit, pinned, min(count, len(pinned.followed.steps)))
    keep(visit, after)
    # The interview was had before the plan was begun.
    visit.progress.skips_questions, visit.progress.has_a_new_deadline = True, False
    key = "due.noted" if steps else "due.noted_none"
    return Paragraph(visit.say(key, count=steps, day=pinned.followed.ends_on), is_verbatim=True)


def pinned_plans(visit: Visit, chosen: str | None = None) -> ShownPlans:
    pinned = visit.progress.pinned
    if pinned is None or chosen not in (None, *pinned.plans):
        raise InvalidInput("no such plan has been shown", code="no_plan")
    return pinned.model_copy(update={"chosen": chosen or pinned.chosen})


def steps_due(visit: Visit) -> int:
    """How many numbered steps have had their day."""
    lines = words.pinned_steps(pinned_plans(visit), visit.say)
    return sum(line.on <= visit.today for line in lines)
