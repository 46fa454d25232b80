"""Chooses the plan to follow: the one that earns most with only accounts and transfers that are worth it."""

from collections.abc import Sequence
from typing import NamedTuple

from triage.savings.planner import Planner
from triage.savings.plans import Plan

WORTH_AN_ACCOUNT = 2_000  # Won a month.
WORTH_A_TRANSFER = 500  # Won, for each account whose balance it changes.
_SPLIT, _SWITCH = 1, 2


class Star(NamedTuple):
    plan: Plan
    listed: Plan  # The best of the three plans that has no further account that isn't worth it.
    next_account_adds: int | None


def star(planner: Planner, plans: Sequence[Plan], months: float) -> Star:
    bar = WORTH_AN_ACCOUNT * months
    single, split, switch = plans
    best, next_adds = _without_weak_accounts(planner, split, _SPLIT, bar)
    listed = split if best is split and split.net - single.net >= bar else single
    if switch.steps != split.steps and switch.net - best.net >= bar:
        rival, rival_adds = _without_weak_accounts(planner, switch, _SWITCH, bar)
        # Watching for the day a bonus ends is as much bother as an account.
        if rival.net - best.net >= bar * max(len(rival.accounts) - len(best.accounts), 1):
            best, next_adds = rival, rival_adds
            listed = switch if rival is switch else listed
    if len(best.new_accounts) == len(single.new_accounts) and best.net - single.net < bar:
        is_worth_opening = single.net - planner.plans(max_accounts=0)[0].net >= bar
        best = single if is_worth_opening else best
    if not best.new_accounts:
        best = best.model_copy(update={"kind": "single"})
    tidied = planner.without_small_transfers(best, WORTH_A_TRANSFER)
    if len(tidied.accounts) < len(best.accounts):  # One earned less than its own transfers cost.
        next_adds, listed = best.net - tidied.net, single
    return Star(tidied, listed, next_adds)


def with_one_fewer(planner: Planner, plan: Plan) -> tuple[Plan, ...]:
    """The best plans with one new account fewer. After a search that ran out of time, from its own."""
    smaller = planner if plan.proven_best else planner.among_its_own(plan)
    return smaller.plans(len(plan.new_accounts) - 1)


def _without_weak_accounts(planner: Planner, plan: Plan, kind: int, bar: float) -> tuple[Plan, int | None]:
    """An account adds no less than the plan nets over the best plan with one account fewer."""
    adds = None
    while plan.new_accounts:
        fewer = with_one_fewer(planner, plan)[kind]
        if plan.net - fewer.net >= bar:
            break
        plan, adds = fewer, max(plan.net - fewer.net, 0)
    return plan, adds
