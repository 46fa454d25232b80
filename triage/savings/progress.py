"""A plan pinned to its dates: what is due, and the request to plan again from a later day."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pydantic import BaseModel

from triage.errors import InvalidInput
from triage.savings.edits import Edit, setting
from triage.savings.plans import Advice, Plan, Step
from triage.savings.request import Flow, Held, Saver
from triage.savings.timeline import flow_days


class Pinned(BaseModel):
    """As much of a plan as must be kept until the saver comes back."""

    starts_on: date
    ends_on: date
    steps: tuple[Step, ...]
    limited: tuple[str, ...]  # The new accounts that will still have their transfer limit.


class Due(NamedTuple):
    overdue: tuple[Step, ...]
    today: tuple[Step, ...]
    later: tuple[Step, ...]


def pin(advice: Advice, plan: Plan) -> Pinned:
    limited = (each.product_id for each in plan.new_accounts if not (each.pocket or each.needs_lift))
    return Pinned(
        starts_on=advice.starts_on, ends_on=advice.ends_on, steps=plan.steps, limited=tuple(limited)
    )


def due(pinned: Pinned, today: date, done: int = 0) -> Due:
    """The steps after the first `done`."""
    left = pinned.steps[done:]
    return Due(
        overdue=tuple(step for step in left if step.on < today),
        today=tuple(step for step in left if step.on == today),
        later=tuple(step for step in left if step.on > today),
    )


def resume(saver: Saver, pinned: Pinned, today: date, done: int) -> list[Edit]:
    """The edits that make `saver` today's request, with the same end, after the first `done` steps.

    Flows before today are taken to have happened. Interest paid so far isn't added to the amount.
    """
    if today >= pinned.ends_on:
        raise InvalidInput(f"the plan ended on {pinned.ends_on}", code="plan_is_over")
    if not 0 <= done <= len(pinned.steps):
        raise InvalidInput(f"the plan has {len(pinned.steps)} steps", code="no_such_step")
    steps = pinned.steps[:done]
    if not steps and today < pinned.starts_on:
        return []
    # A step done today may have moved money that came in today.
    moved_today = any(step.on == today for step in steps)
    amount, flows = saver.amount, list[Flow]()
    for flow in saver.flows:
        days = list(flow_days(flow, pinned.ends_on))
        past = [day for day in days if day < today or (day == today and moved_today and flow.amount > 0)]
        amount += flow.amount * len(past)
        flows += _still_to_come(flow, days[len(past) :])
    peak = amount + sum(flow.amount for flow in flows if flow.amount > 0)
    return setting(
        amount=amount,
        months=None,
        ends_on=pinned.ends_on,
        starts_on=saver.starts_on if saver.starts_on and saver.starts_on > today else None,
        all_at_once=saver.all_at_once,
        on_call=min(saver.on_call, peak),
        flows=flows,
        held=_within(amount, _held_after(saver.held, steps, pinned, today)),
        max_accounts=max(saver.max_accounts - sum(step.action == "open" for step in steps), 0),
    )


def _still_to_come(flow: Flow, days: Sequence[date]) -> Iterator[Flow]:
    """A flow on the 31st that next falls on the 28th must not repeat from the 28th."""
    for day in days:
        repeats = flow.monthly and day.day == flow.on.day
        yield Flow(on=day, amount=flow.amount, monthly=repeats)
        if repeats:
            return


def _held_after(held: Sequence[Held], steps: Sequence[Step], pinned: Pinned, today: date) -> list[Held]:
    accounts = {account.product_id or f"held-{number}": account for number, account in enumerate(held, 1)}
    for step in steps:
        if step.action == "open" and step.target:
            limited = step.target in pinned.limited
            accounts[step.target] = Held(
                product_id=step.target, amount=0, opened_on=min(step.on, today), limited=limited
            )
        for place, won in ((step.source, -step.amount), (step.target, step.amount)):
            if place:
                accounts[place] = accounts[place].model_copy(update={"amount": accounts[place].amount + won})
    return list(accounts.values())


def _within(amount: int, held: list[Held]) -> list[Held]:
    """A past outflow came from somewhere, even if no step was marked: from unlimited accounts first."""
    excess = max(sum(account.amount for account in held) - amount, 0)
    taken = {}
    for index in sorted(range(len(held)), key=lambda index: held[index].limited):
        taken[index] = min(excess, held[index].amount)
        excess -= taken[index]
    return [each.model_copy(update={"amount": each.amount - taken[index]}) for index, each in enumerate(held)]
